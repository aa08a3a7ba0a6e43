// The order in which the elements of a box are met.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../call/plan.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../move/rectangle.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct tile_shape {
  std::int64_t width;
  std::int64_t height;
  // The last tile of a row takes columns from the one before, rather than have fewer than this.
  std::int64_t least_width;
  // A tile's rows are a multiple of this, or else fewer.
  std::int64_t row_multiple = 1;
};

// How a box is cut into tiles. Two of its axes are each tile's columns and rows. The tiles of one
// band of rows are walked first, with every index of the axes that lie between those two, and only
// then the next band. So short axes cost no more than a loop around a whole band.
class tiling {
 public:
  std::int64_t columns;
  std::int64_t rows;
  // In bytes, for each operand.
  std::int64_t column_steps[max_operands];
  std::int64_t row_steps[max_operands];
  bool crosswise = false;  // an operand is contiguous down the columns, and not along the rows

  tiling(const plan& p, const box& b) noexcept : plan_{p}, box_{b} {
    while (column_axis_ < p.rank - 1 && b.extents[column_axis_] == 1) ++column_axis_;
    if (b.extents[column_axis_] == 1) column_axis_ = 0;
    columns = b.extents[column_axis_];
    choose_rows();
    rows = row_axis_ < 0 ? 1 : b.extents[row_axis_];
    for (int i = 0; i < p.count; ++i) {
      const std::int64_t* const own = p.operands[i].steps;
      column_steps[i] = own[column_axis_];
      row_steps[i] = row_axis_ < 0 ? 0 : own[row_axis_];
    }
  }

  [[nodiscard]] LANEWISE_FOLDS stepping steps_of(int operand) const noexcept {
    return {column_steps[operand], row_steps[operand]};
  }

  // Whether a band has more to it than its rows and columns.
  [[nodiscard]] bool has_axes_between() const noexcept { return row_axis_ > column_axis_ + 1; }

  // Calls visit(at, columns, rows) for each tile, where `at` has its first element in each operand.
  template <class Visit>
  LANEWISE_FOLDS void each_tile(std::byte* const* starts, const tile_shape& shape,
                                const Visit& visit) const {
    // The loops are compiled once for all visitors.
    walk_tiles(
        starts, shape, &visit,
        [](const void* visitor, std::byte* const* at, std::int64_t width, std::int64_t height) {
          (*static_cast<const Visit*>(visitor))(at, width, height);
        });
  }

 private:
  using visit_function = void (*)(const void*, std::byte* const*, std::int64_t, std::int64_t);

  [[gnu::noinline]] void walk_tiles(std::byte* const* starts, const tile_shape& shape,
                                    const void* visitor, visit_function visit) const {
    const auto [width, height, least_width, row_multiple] = shape;
    const int count = plan_.count;
    std::byte* band[max_operands];
    std::byte* at[max_operands];
    for (int i = 0; i < count; ++i) band[i] = starts[i] + box_.offset(plan_, i);
    std::int64_t index[max_rank];
    for (int axis = 0; axis < plan_.rank; ++axis) index[axis] = 0;
    do {
      for (std::int64_t row = 0, band_rows = 0; row < rows; row += band_rows) {
        band_rows = lesser(height, rows - row);
        if (row_multiple != 1 && band_rows > row_multiple) band_rows -= band_rows % row_multiple;
        do {
          for (std::int64_t column = 0, taken = 0; column < columns; column += taken) {
            const std::int64_t left = columns - column;
            taken = left <= width                                       ? left
                    : left - width < least_width && width > least_width ? width - least_width
                                                                        : width;
            for (int i = 0; i < count; ++i)
              at[i] = band[i] + row * row_steps[i] + column * column_steps[i];
            visit(visitor, at, taken, band_rows);
          }
        } while (has_axes_between() && advance(column_axis_ + 1, row_axis_, index, band));
      }
    } while (row_axis_ >= 0 && row_axis_ + 1 < plan_.rank &&
             advance(row_axis_ + 1, plan_.rank, index, band));
  }

  // The rows run along the axis where an otherwise scattered operand is contiguous, if there is
  // one, and else along the first axis that makes a tile worth its overhead.
  void choose_rows() noexcept {
    // A tile costs about as much to start as this many elements of a short op.
    constexpr std::int64_t worthwhile_area = 256;
    std::int64_t area = columns;
    for (int axis = column_axis_ + 1; axis < plan_.rank; ++axis) {
      const std::int64_t extent = box_.extents[axis];
      if (extent == 1) continue;
      if (row_axis_ < 0 || (area < worthwhile_area && extent > box_.extents[row_axis_]))
        row_axis_ = axis;
      area *= extent;
    }
    // Reading crosswise pays on a smaller tile, and all the more if the whole box is small.
    const std::int64_t least_area = worthwhile_area / (area < 4 * worthwhile_area ? 8 : 2);
    for (int i = 0; i < plan_.tensors && !crosswise; ++i) {
      const plan::operand& o = plan_.operands[i];
      if (magnitude(o.steps[column_axis_]) <= o.size) continue;
      for (int axis = column_axis_ + 1; axis < plan_.rank; ++axis) {
        if (magnitude(o.steps[axis]) != o.size || columns * box_.extents[axis] < least_area ||
            box_.extents[axis] == 1) {
          continue;
        }
        row_axis_ = axis;
        crosswise = true;
      }
    }
  }

  // Counts like an odometer on some axes, and says false when it is back at their start.
  [[gnu::noinline]] bool advance(int first, int end, std::int64_t* index,
                                 std::byte** at) const noexcept {
    for (int axis = first; axis < end; ++axis) {
      const bool wraps = ++index[axis] == box_.extents[axis];
      const std::int64_t by = wraps ? 1 - index[axis] : 1;
      for (int i = 0; i < plan_.count; ++i) at[i] += by * plan_.operands[i].steps[axis];
      if (!wraps) return true;
      index[axis] = 0;
    }
    return false;
  }

  const plan& plan_;
  const box& box_;
  int column_axis_ = 0;
  int row_axis_ = -1;  // none in a box of one row
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
