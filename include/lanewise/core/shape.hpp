// Short lists of indices: shapes, strides, and the bounds of a slice.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "config.hpp"
#include "status.hpp"

namespace lanewise {

inline constexpr int max_rank = 12;

namespace detail {

struct layout;

template <class T>
concept integer = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

template <class R>
concept integer_range =
    integer<std::iter_value_t<decltype(std::ranges::begin(std::declval<R&>()))>>;

// An unsigned value above INT64_MAX becomes INT64_MAX, never a negative number.
template <integer I>
LANEWISE_SHARED constexpr std::int64_t saturate_index(I value) noexcept {
  if constexpr (std::is_unsigned_v<I> && sizeof(I) == 8) {
    if (value > static_cast<I>(INT64_MAX)) return INT64_MAX;
  }
  return static_cast<std::int64_t>(+value);
}

}  // namespace detail

// Up to max_rank integers, from braces or any range. A longer list remembers its length, so that
// whoever receives it can refuse it.
class index_list {
 public:
  // GCC would clear the whole array with x86's `rep stos`, which takes a third of a small call.
  LANEWISE_SHARED constexpr index_list() noexcept : length_{0}, saturated_{false} {
#if !LANEWISE_SMALL_CODE
#pragma GCC unroll 12
#endif
    for (std::int64_t& value : values_) value = 0;
  }

  template <detail::integer... I>
    requires(sizeof...(I) > 0)
  LANEWISE_SHARED constexpr index_list(I... values) noexcept : index_list() {
    (push_back(values), ...);
  }

  template <detail::integer_range R>
    requires(!std::derived_from<std::remove_cvref_t<R>, index_list>)
  LANEWISE_SHARED constexpr index_list(R&& values) : index_list() {
    for (const auto value : values) push_back(value);
  }

  template <detail::integer I>
  LANEWISE_SHARED constexpr void push_back(I value) noexcept {
    if (length_ < max_rank) values_[length_] = detail::saturate_index(value);
    if constexpr (std::is_unsigned_v<I> && sizeof(I) == 8) saturated_ |= value >> 63 != 0;
    if (length_ < INT32_MAX) ++length_;
  }

  [[nodiscard]] LANEWISE_SHARED constexpr int rank() const noexcept {
    return length_ < max_rank ? length_ : max_rank;
  }
  [[nodiscard]] LANEWISE_SHARED constexpr std::size_t size() const noexcept {
    return static_cast<std::size_t>(rank());
  }
  [[nodiscard]] LANEWISE_SHARED constexpr const std::int64_t* begin() const noexcept {
    return values_;
  }
  [[nodiscard]] LANEWISE_SHARED constexpr const std::int64_t* end() const noexcept {
    return values_ + rank();
  }

  template <detail::integer I>
  LANEWISE_SHARED constexpr std::int64_t operator[](I axis) const noexcept {
    return values_[axis];
  }
  template <detail::integer I>
  LANEWISE_SHARED constexpr std::int64_t& operator[](I axis) noexcept {
    return values_[axis];
  }

  // The number of values given, which may be above max_rank.
  [[nodiscard]] LANEWISE_SHARED constexpr int length() const noexcept { return length_; }
  // Whether a value was above INT64_MAX.
  [[nodiscard]] LANEWISE_SHARED constexpr bool saturated() const noexcept { return saturated_; }

  LANEWISE_SHARED friend constexpr bool operator==(const index_list& a,
                                                   const index_list& b) noexcept {
    if (a.length_ != b.length_) return false;
    for (int axis = 0; axis < a.rank(); ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

 private:
  friend struct detail::layout;

  std::int64_t values_[max_rank];
  std::int32_t length_;
  bool saturated_;
};

// Steps between neighbours along each axis, counted in elements.
using strides = index_list;

class shape : public index_list {
 public:
  LANEWISE_SHARED constexpr shape() noexcept = default;

  template <detail::integer... I>
    requires(sizeof...(I) > 0)
  LANEWISE_SHARED constexpr shape(I... extents) noexcept : index_list(extents...) {}

  template <detail::integer_range R>
    requires(!std::same_as<std::remove_cvref_t<R>, shape>)
  LANEWISE_SHARED constexpr shape(R&& extents) : index_list(static_cast<R&&>(extents)) {}

  // The product of the extents; 0 for a shape whose status is an error.
  [[nodiscard]] LANEWISE_SHARED constexpr std::int64_t elements() const noexcept {
    const std::int64_t count = product();
    return count < 0 ? 0 : count;
  }

  LANEWISE_SHARED constexpr lanewise::status status() const noexcept {
    if (product() >= 0) return {};
    if (length() > max_rank) {
      return {errc::invalid_shape, "rank {} is above the limit of {}", length(), max_rank};
    }
    for (int axis = 0; axis < rank(); ++axis) {
      if ((*this)[axis] < 0) {
        return {errc::invalid_shape, "axis {} has the negative extent {}", axis, (*this)[axis]};
      }
    }
    return {errc::overflow, "the element count of a shape of rank {} overflows 64 bits", rank()};
  }

 private:
  // Negative if the shape is not valid.
  [[nodiscard]] LANEWISE_SHARED constexpr std::int64_t product() const noexcept {
    if (length() > max_rank || saturated()) return -1;
    std::int64_t count = 1;
    bool overflows = false;
    bool empty = false;
    for (const std::int64_t extent : *this) {
      if (extent < 0) return -1;
      empty |= extent == 0;
      overflows |= __builtin_mul_overflow(count, extent, &count);
    }
    return overflows && !empty ? -1 : count;
  }
};

namespace detail::inline LANEWISE_ISA {

// Resolves a negative axis as NumPy does.
inline status normalize_axis(std::int64_t axis, int rank, int& result) noexcept {
  if (axis < -rank || axis >= rank) {
    return {errc::out_of_bounds, "axis {} is out of bounds for rank {}", axis, rank};
  }
  result = static_cast<int>(axis < 0 ? axis + rank : axis);
  return {};
}

inline status check_same_shape(const shape& in, const char* in_name, const shape& out,
                               const char* out_name) noexcept {
  if (in.rank() != out.rank()) {
    return {errc::shape_mismatch,
            "shapes differ: the {} has rank {}, the {} rank {}",
            in_name,
            in.rank(),
            out_name,
            out.rank()};
  }
  for (int axis = 0; axis < in.rank(); ++axis) {
    if (in[axis] != out[axis]) {
      return {errc::shape_mismatch,
              "shapes differ on axis {}: the {} has {}, the {} {}",
              axis,
              in_name,
              in[axis],
              out_name,
              out[axis]};
    }
  }
  return {};
}

}  // namespace detail::inline LANEWISE_ISA
}  // namespace lanewise
