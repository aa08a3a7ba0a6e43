// Runs a kernel with some operands staged: each tile of such an input is first moved into a packed
// copy on the stack, and each tile of such an output is moved out of one afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "../call/double_range.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/stack.hpp"
#include "../move/move.hpp"
#include "kernel.hpp"
#include "pass_runner.hpp"
#include "tiling.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A walk that stages its outputs, and stores none of them.
struct dry_run {
  const call* guarded;  // if not null, its results must pass check_double_range
  status found;
};

// The tiles that fit some room on the stack.
//
// With joined rows, the kernel takes `shape.row_multiple` rows as one. An operand whose rows are
// all alike is then staged for only so many, which leaves room for several times more of the
// others. For example, a mean and a scale for 128 pixels of 3 channels take as much room as the
// bytes of 1024 pixels.
struct staged_tiles {
  tile_shape shape;
  std::int64_t alike_elements;  // in the copy of each operand whose rows are alike
  std::int64_t elements;        // in each other copy
};

// The two sizes are those of one element of each staged operand, added up.
inline staged_tiles lay_out_tiles(const tiling& tiles, bool joins, std::int64_t alike_bytes,
                                  std::int64_t other_bytes, std::int64_t block,
                                  std::int64_t room) noexcept {
  constexpr std::int64_t unlimited = 1 << 20;
  // The copies hold whole blocks, and at least one row that is to be joined.
  const std::int64_t unit = block == 1 ? 8 : max_block;
  const std::int64_t least = joins ? (tiles.columns + unit - 1) & -unit : unit;
  // A tile may have so many times the elements of a copy that repeats from row to row, as such a
  // copy is used again. If nothing else is staged, any large number will do.
  std::int64_t times = 1;
  if (alike_bytes > other_bytes && !tiles.has_axes_between()) {
    if (other_bytes == 0) times = 1024;
    if (other_bytes != 0 && room >= 2 * alike_bytes * 3 * max_block)
      times = alike_bytes / other_bytes;
  }
  const std::int64_t bytes = alike_bytes + times * other_bytes;
  const std::int64_t capacity = bytes == 0 ? unlimited : larger(least, room / bytes & -unit);

  // A crosswise operand is read a cache line at a time only if the tile has that many rows.
  const std::int64_t least_height =
      tiles.crosswise && !joins ? lesser(tiles.rows, cache_line / lesser<std::int64_t>(bytes, 4))
                                : 1;
  const std::int64_t widest = larger(capacity / least_height & -block, lesser(2 * block, capacity));
  const std::int64_t width = joins ? tiles.columns : lesser(tiles.columns, widest);
  std::int64_t height = capacity / width;
  // Transposes and shuffles take whole vectors of rows.
  if (height > 16 && height < tiles.rows) height &= height < max_block ? -16 : -max_block;
  // Joined rows should end where a block does.
  const std::int64_t period = max_block / lesser(max_block, width & -width);
  if (joins && height > period && height < tiles.rows) height &= -period;
  return {{width, times * height, block, joins ? height : 1}, capacity, times * capacity};
}

// What a walk remembers of a staged operand.
struct staged_copy {
  std::byte* at;
  // What it holds. An operand that repeats from tile to tile is moved only once.
  const std::byte* source;
  std::int64_t columns;
  std::int64_t rows;
  line_shuffle shuffle;
};

template <class B>
[[gnu::noinline]] void run_staged(kernel k, const operand_list& operands, const tiling& tiles,
                                  std::byte* const* starts, const row_classes& classes, bool joins,
                                  bool in_place, move_function move) {
  const operand_set staged = classes.staged;
  const operand_set alike = joins ? operands.stepping_by(tiles.row_steps, 0) : 0;
  std::int64_t alike_bytes = 0;
  std::int64_t other_bytes = 0;
  for (int i = 0; i < operands.count; ++i) {
    if (contains(staged, i)) (contains(alike, i) ? alike_bytes : other_bytes) += operands.sizes[i];
  }
  // The rest of the room is the kernel's. One that was given less than usual has several stages.
  const std::int64_t own_room = k.room / (k.room == usual_room<B> ? 2 : B::width < 64 ? 3 : 4);
  const auto [shape, alike_elements, elements] =
      lay_out_tiles(tiles, joins, alike_bytes, other_bytes, k.block, own_room);
  const std::int64_t bytes = alike_bytes * alike_elements + other_bytes * elements;
  k.room -= bytes;
  std::byte* next = LANEWISE_STACK_BYTES(bytes);
  auto* const copies = LANEWISE_STACK_ARRAY(staged_copy, operands.count);
  for (int i = 0; i < operands.count; ++i) {
    if (!contains(staged, i)) continue;
    new (&copies[i]) staged_copy;
    copies[i].at = next;
    copies[i].source = nullptr;
    next += (contains(alike, i) ? alike_elements : elements) * operands.sizes[i];
  }

  const pass_runner<B> run{k, operands};
  const std::int64_t row_multiple = shape.row_multiple;
  const bool stays_in_place = in_place && (staged & operands.outputs()) != operands.outputs();
  std::byte* places[max_operands];
  std::int64_t pitches[max_operands];
  tiles.each_tile(
      starts, shape, [&](std::byte* const* at, std::int64_t columns, std::int64_t rows) {
        const std::int64_t joined = lesser(rows, row_multiple);
        for (int i = 0; i < operands.count; ++i) {
          places[i] = at[i];
          pitches[i] = joined * tiles.row_steps[i];
          if (!contains(staged, i)) continue;
          staged_copy& copy = copies[i];
          const std::int64_t size = operands.sizes[i];
          const std::int64_t held = pitches[i] == 0 ? joined : rows;
          places[i] = copy.at;
          if (pitches[i] != 0) pitches[i] = joined * columns * size;
          const bool is_there =
              copy.source == at[i] && copy.columns == columns && copy.rows >= held;
          if (contains(operands.outputs(), i) || is_there) continue;
          copy.source = at[i];
          copy.columns = columns;
          copy.rows = held;
          move({copy.at, at[i], {size, columns * size}, tiles.steps_of(i), columns, held, size},
               copy.shuffle);
        }
        run({places, joined * columns, joined == rows ? 1 : rows / joined, pitches, classes.sparse,
             nullptr, false, stays_in_place});
        for (int i = operands.inputs; i < operands.tensors; ++i) {
          const std::int64_t size = operands.sizes[i];
          if (k.dry != nullptr) {
            if (const call* const c = k.dry->guarded)
              k.dry->found.update(check_double_range(*c, i, places[i], size, columns * rows));
          } else if (contains(staged, i)) {
            move({at[i], places[i], tiles.steps_of(i), {size, columns * size}, columns, rows, size},
                 copies[i].shuffle);
          }
        }
      });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
