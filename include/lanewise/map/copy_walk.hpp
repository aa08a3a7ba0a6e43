// Carries out a copy, bit for bit, as rectangles that go straight from its input to its output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../call/plan.hpp"
#include "../call/small_call.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../move/move.hpp"
#include "line_walk.hpp"
#include "tiling.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Tiles matter only where the same cache lines are met again, as in a transpose.
inline tile_shape copy_tile(const tiling& tiles, std::int64_t size) noexcept {
  constexpr std::int64_t l1_bytes = 16 << 10;   // of each side
  constexpr std::int64_t l2_bytes = 128 << 10;  // enough for splitting or merging a few channels
  constexpr std::int64_t least_width = 32;      // a vector of bytes
  std::int64_t width = tiles.columns;
  std::int64_t height = tiles.rows;
  const std::int64_t area =
      1 + ((tiles.crosswise && lesser(width, height) <= 4 ? l2_bytes : l1_bytes) - 1) / size;
  if (tiles.crosswise) {
    const std::int64_t side = size == 1 ? 128 : 64;
    if (height > side) height = larger(side, area / lesser(width, side) & -side);
    if (width > side) width = larger(side, area / height & -side);
  } else if (tiles.has_axes_between()) {
    height = 1 + area / 4 / width;
  }
  return {width, height, least_width};
}

// Copies operand 0 to operand 1.
[[gnu::noinline]] inline void copy_share(const plan& p, std::byte* const* starts, share work,
                                         move_function move) {
  // A contiguous row up to this long may count as one element, which leaves two more axes to a
  // rectangle.
  constexpr std::int64_t longest_element = 256;
  if (starts[0] == starts[1]) return;  // the overlap check lets this through only in place
  line_shuffle shuffle;
  while (work.count != 0) {
    box b = take_box(p, work);
    std::int64_t size = p.operands[0].size;
    if (p.rank > 2 && b.extents[1] < few_columns && size * b.extents[0] <= longest_element &&
        p.operands[0].steps[0] == size && p.operands[1].steps[0] == size) {
      size *= b.extents[0];
      b.extents[0] = 1;
    }
    const tiling tiles{p, b};
    tiles.each_tile(
        starts, copy_tile(tiles, size),
        [&](std::byte* const* at, std::int64_t columns, std::int64_t rows) {
          move({at[1], at[0], tiles.steps_of(1), tiles.steps_of(0), columns, rows, size}, shuffle);
        });
  }
}

template <class B, size_set Sizes = all_sizes>
LANEWISE_FOLDS void run_copy(const plan& p, std::byte* const* starts, share work) {
  if constexpr (small_code) return copy_by_lines(p, starts, work);
  copy_share(p, starts, work, &move_rectangle<B, Sizes>);
}

// Copies a small call if its addresses suit, and says whether it did. It changes `starts` if so.
template <class B, size_set Sizes, int Capacity>
LANEWISE_FOLDS bool copy_small(const small_call<Capacity>& small, std::byte** starts) {
  // Among more planes than rows, a plan finds larger rectangles.
  constexpr std::int64_t few_planes = 8;
  const auto [columns, rows, planes] = small.extents;
  bool in_place = false;
  if ((rows != 1 && columns * rows * planes > small_call_elements) ||
      planes > larger(rows, few_planes) || !small.suits(starts, 1, 2, in_place)) {
    return false;
  }
  if (in_place) return true;
  const std::int64_t size = small.sizes[0];
  const auto& [across, down, between] = small.steps;
  if (across[0] == size && (columns >= few_columns || rows < least_shuffled_rows)) {
    copy_lines<B>({{starts[1], between[1], starts[0], between[0], planes},
                   {nullptr, down[1], nullptr, down[0], rows}},
                  columns * size);
    return true;
  }
  if constexpr (B::width > 1 && (Sizes & (Sizes - 1)) == 0 && Sizes != 0) {
    using S = channel_shuffles_for<B, Sizes>;
    if (across[0] == 0 && rows == 1 && columns >= S::per_vector) {
      spread_row<S>(starts[1], columns * size, starts[0]);
      return true;
    }
  }
  line_shuffle shuffle;
  const stepping to_step{size, down[1]};
  const stepping from_step{across[0], down[0]};
  small.each_plane(starts, 2, [&](std::byte* const* at) {
    move_rectangle<B, Sizes>(
        {at[1], at[0], to_step, from_step, small.columns(), small.extents[1], size}, shuffle);
  });
  return true;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
