// Where a tensor's elements lie, whatever their type.
#pragma once

#include <cstddef>
#include <cstdint>

#include "config.hpp"
#include "shape.hpp"
#include "status.hpp"

namespace lanewise::detail {

// Low enough that the offsets of two tensors can be added without overflow.
inline constexpr std::int64_t max_span_bytes =
    PTRDIFF_MAX < INT64_MAX ? PTRDIFF_MAX : INT64_MAX / 4;

inline namespace LANEWISE_ISA {

// A template only so that it can be written before the layout that calls it.
template <class Layout>
[[gnu::cold, gnu::noinline]] void refuse_dense(Layout& l, std::size_t element_size) noexcept {
  status cause = l.extents.status();
  if (cause.ok()) {
    cause = {errc::overflow, "{} elements of {} bytes overflow the address space", l.elements,
             element_size};
  }
  l = Layout{cause};
}

}  // namespace LANEWISE_ISA

// A checked shape and strides. One that was described wrongly keeps its error, and has shape {0}.
struct layout {
  shape extents;
  strides steps;
  std::int64_t elements;
  bool dense;  // row-major without gaps
  status error;

  LANEWISE_SHARED explicit layout(const status& cause) noexcept
      : extents{0}, steps{1}, elements{0}, dense{true}, error{cause} {}

  // Dense and row-major.
  LANEWISE_SHARED layout(const shape& dense_extents, std::size_t element_size) noexcept
      : elements{1}, dense{true} {
    // Entry by entry, which folds away where the rank is known.
    extents.length_ = steps.length_ = dense_extents.length();
    extents.saturated_ = dense_extents.saturated();
    bool valid = dense_extents.length() <= max_rank && !dense_extents.saturated();
    bool overflows = false;
    bool empty = false;
    for (int axis = dense_extents.rank() - 1; axis >= 0; --axis) {
      const std::int64_t extent = extents[axis] = dense_extents[axis];
      steps[axis] = overflows ? 0 : elements;
      valid &= extent >= 0;
      empty |= extent == 0;
      overflows |= __builtin_mul_overflow(elements, extent, &elements);
    }
    overflows |= elements > max_span_bytes / static_cast<std::int64_t>(element_size);
    if (!valid || (overflows && !empty)) refuse_dense(*this, element_size);
  }

  // For extents and steps that are known to be valid.
  LANEWISE_SHARED layout(const shape& valid_extents, const strides& valid_steps) noexcept
      : extents{valid_extents}, steps{valid_steps}, elements{extents.elements()}, dense{true} {
    std::int64_t step = 1;
    for (int axis = extents.rank() - 1; axis >= 0 && elements != 0; --axis) {
      dense &= extents[axis] == 1 || steps[axis] == step;
      step *= extents[axis];
    }
  }

  // Removes an axis that is not empty.
  LANEWISE_SHARED void erase(int dropped) noexcept {
    steps.length_ = --extents.length_;
    for (int axis = dropped; axis < extents.rank() && axis + 1 < max_rank; ++axis) {
      extents[axis] = extents[axis + 1];
      steps[axis] = steps[axis + 1];
    }
    if (elements == 0) return;
    elements = 1;
    dense = true;
    for (int axis = extents.length_ - 1; axis >= 0; elements *= extents[axis--])
      dense &= extents[axis] == 1 || steps[axis] == elements;
  }
};

inline namespace LANEWISE_ISA {

template <class T>
LANEWISE_INLINE constexpr T lesser(T a, T b) noexcept {
  return b < a ? b : a;
}

template <class T>
LANEWISE_INLINE constexpr T larger(T a, T b) noexcept {
  return a < b ? b : a;
}

LANEWISE_INLINE constexpr std::int64_t magnitude(std::int64_t n) noexcept { return n < 0 ? -n : n; }

inline layout strided_layout(const shape& extents, const strides& steps,
                             std::size_t element_size) noexcept {
  if (const status s = extents.status(); !s.ok()) return layout{s};
  if (steps.length() != extents.rank()) {
    return layout{{errc::invalid_shape, "{} strides were given for a shape of rank {}",
                   steps.length(), extents.rank()}};
  }
  std::int64_t room = max_span_bytes / static_cast<std::int64_t>(element_size) - 1;
  const bool empty = extents.elements() == 0;
  for (int axis = 0; axis < extents.rank() && !empty; ++axis) {
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(extents[axis] - 1, steps[axis], &reach) || reach > room ||
        reach < -room) {
      return layout{{errc::overflow, "the offset overflows on axis {}, of extent {} and stride {}",
                     axis, extents[axis], steps[axis]}};
    }
    room -= magnitude(reach);
  }
  return {extents, steps};
}

// The offsets, in elements, of the lowest and the highest element of a layout that is not empty.
struct offset_range {
  std::int64_t low;
  std::int64_t high;
};

inline offset_range offsets_of(const layout& l) noexcept {
  offset_range range{0, 0};
  for (int axis = 0; axis < l.extents.rank(); ++axis) {
    const std::int64_t reach = (l.extents[axis] - 1) * l.steps[axis];
    (reach < 0 ? range.low : range.high) += reach;
  }
  return range;
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise::detail
