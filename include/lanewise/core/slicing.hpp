// The two rule sets for slicing, resolved to the indices that each axis keeps.
#pragma once

#include <cstddef>
#include <cstdint>

#include "config.hpp"
#include "layout.hpp"
#include "quantization.hpp"
#include "range.hpp"
#include "shape.hpp"
#include "status.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The indices start, start + step, ..., of which there are count.
struct axis_cut {
  std::int64_t start;
  std::int64_t step;
  std::int64_t count;
};

struct window {
  axis_cut axes[max_rank];

  explicit window(const shape& whole) noexcept : axes{} {
    for (int axis = 0; axis < whole.rank(); ++axis) axes[axis] = {0, 1, whole[axis]};
  }
};

// Arm NN and LiteRT rules.
inline status resolve(const shape& extents, const index_list& begin, const index_list& size,
                      window& result) noexcept {
  if (begin.length() != extents.rank() || size.length() != extents.rank()) {
    return {errc::invalid_slice, "a slice of rank {} was given {} begins and {} sizes",
            extents.rank(), begin.length(), size.length()};
  }
  for (int axis = 0; axis < extents.rank(); ++axis) {
    const std::int64_t first = begin[axis];
    if (first < 0 || first > extents[axis] || size[axis] < -1 ||
        size[axis] > extents[axis] - first) {
      return {errc::out_of_bounds,
              "the slice is out of bounds on axis {}: begin {} and size {}, for extent {}",
              axis,
              first,
              size[axis],
              extents[axis]};
    }
    const std::int64_t count = size[axis] == -1 ? extents[axis] - first : size[axis];
    result.axes[axis] = {count == 0 ? 0 : first, 1, count};
  }
  return {};
}

// NumPy rules, for one axis.
inline status resolve(const shape& extents, int axis, const range& r, window& result) noexcept {
  if (r.step == 0) return {errc::invalid_slice, "the slice has step 0 on axis {}", axis};
  const std::int64_t extent = extents[axis];
  const bool forward = r.step > 0;
  const std::int64_t low = forward ? 0 : -1;
  const std::int64_t high = low + extent;
  const auto place = [&](range::bound b, std::int64_t if_open) {
    if (b.open) return if_open;
    const std::int64_t index = b.value < 0 ? b.value + extent : b.value;
    return index < low ? low : lesser(index, high);
  };
  const std::int64_t start = place(r.start, forward ? low : high);
  const std::int64_t distance = place(r.stop, forward ? high : low) - start;
  if (forward ? distance <= 0 : distance >= 0) {
    result.axes[axis] = {0, 1, 0};
  } else {
    const std::int64_t count = r.step == 1 || r.step == -1  // a division is slow
                                   ? magnitude(distance)
                                   : (distance + (forward ? -1 : 1)) / r.step + 1;
    result.axes[axis] = {start, count == 1 ? 1 : r.step, count};
  }
  return {};
}

// NumPy rules, for the leading axes.
inline status resolve(const shape& extents, const range* ranges, std::size_t count,
                      window& result) noexcept {
  if (count > extents.size()) {
    return {errc::invalid_slice, "a slice of rank {} was given {} ranges", extents.rank(), count};
  }
  for (int axis = 0; axis < static_cast<int>(count); ++axis) {
    if (const status s = resolve(extents, axis, ranges[axis], result); !s.ok()) return s;
  }
  return {};
}

// Narrows a layout to a window, and returns the offset, in elements, of its new first element.
inline std::int64_t cut(layout& l, const window& w) noexcept {
  bool empty = false;
  for (int axis = 0; axis < l.extents.rank(); ++axis) empty |= w.axes[axis].count == 0;
  std::int64_t offset = 0;
  l.elements = empty ? 0 : 1;
  l.dense = true;
  for (int axis = l.extents.rank() - 1; axis >= 0; --axis) {
    const axis_cut& kept = w.axes[axis];
    l.extents[axis] = kept.count;
    if (empty) continue;  // the strides of an empty tensor are not checked for overflow
    offset += kept.start * l.steps[axis];
    l.steps[axis] *= kept.step;
    l.dense &= kept.count == 1 || l.steps[axis] == l.elements;
    l.elements *= kept.count;
  }
  return offset;
}

inline void cut(channel_map& map, const window& w) noexcept {
  if (map.scales == nullptr || map.axis < 0) return;
  const axis_cut& kept = w.axes[map.axis];
  map.scales += kept.start * map.step;
  if (map.zero_points != nullptr) map.zero_points += kept.start * map.step;
  map.step *= kept.step;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
