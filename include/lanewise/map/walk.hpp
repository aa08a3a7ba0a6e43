// Carries out a plan on the CPU. The typed interface and workloads both end here.
//
// Each box is walked in tiles of rows and columns. A kernel reads and writes an operand where it
// lies if its rows are contiguous, constant or alternating. Any other operand is staged: moved
// into, or out of, a packed copy of the tile on the stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../call/double_range.hpp"
#include "../call/plan.hpp"
#include "../codecs/per_axis.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/part.hpp"
#include "../move/move.hpp"
#include "kernel.hpp"
#include "row_runner.hpp"
#include "tiling.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A walk that stages its outputs, and checks them with check_double_range instead of storing them.
struct dry_run {
  const call& tensors;
  status found;
};

// What a walk remembers of a staged operand.
struct staging {
  std::byte* tile;
  // What the tile holds. An operand that repeats from tile to tile is moved only once.
  const std::byte* source;
  std::int64_t columns;
  std::int64_t rows;
  line_shuffle shuffle;
};

// A walk's memory. Its caller knows the operands' number and sizes, and keeps it on the stack.
struct workspace {
  staging* stagings;   // one for each operand
  std::byte* scratch;  // see row_runner
  // For the tiles: max_block elements of each operand, and with SIMD, three times that.
  std::byte* arena;
  std::int64_t arena_bytes;
  move_function move;
};

// Runs a kernel over one box, all of whose operands it can take where they lie.
template <class B>
void run_directly(const row_runner<B>& run, const plan& p, const tiling& tiles,
                  std::byte* const* starts, sparse_inputs sparse) {
  const operand_set constants = sparse.constant;
  std::int64_t pitches[max_operands];
  std::int64_t lookaheads[max_operands];
  std::int64_t element_bytes = 0;
  for (int i = 0; i < p.count; ++i) {
    pitches[i] = tiles.steps[i].row;
    if (!contains(constants, i) && (pitches[i] != 0 || tiles.rows == 1))
      element_bytes += run.sizes[i];
  }
  const std::int64_t touched = lesser(p.elements, stream_threshold) * element_bytes;
  bool prefetches = false;
  for (int i = 0; i < p.inputs && can_stream<B> && touched >= prefetch_threshold; ++i) {
    // The hardware follows a long row, but cannot guess where the next short one starts.
    const std::int64_t row_bytes = tiles.columns * run.sizes[i];
    const bool jumps = pitches[i] != 0 && pitches[i] != row_bytes && row_bytes <= short_row_bytes;
    lookaheads[i] = jumps ? pitches[i] : prefetch_distance;
    prefetches |= touched >= stream_threshold || (jumps && !contains(constants, i));
  }
  const bool stream = can_stream<B> && touched >= stream_threshold && !run.in_place &&
                      tiles.columns >= long_row_blocks * run.k.block;
  // Tiles matter only where the same cache lines are met again.
  const std::int64_t height = tiles.has_axes_between() ? 1 + 2048 / tiles.columns : tiles.rows;
  tiles.each_tile(
      starts, {tiles.crosswise ? 4096 : tiles.columns, height, run.k.block},
      [&](std::byte* const* at, std::int64_t columns, std::int64_t rows) {
        run({at, columns, rows, pitches, sparse, prefetches ? lookaheads : nullptr, stream});
      });
  if constexpr (can_stream<B>) {
    if (stream) B::finish_streaming();
  }
}

// The same with the kernel's loop for short rows. Its own frame keeps that of staged calls small.
template <class B>
[[gnu::noinline]] void run_by_register(const row_runner<B>& run, const plan& p, const tiling& tiles,
                                       std::byte* const* starts, sparse_inputs sparse) {
  const kernel narrow = run.k.by_register();
  run_directly<B>({narrow, run.sizes, p.count, p.inputs, p.tensors, run.in_place, run.scratch}, p,
                  tiles, starts, sparse);
}

// Shares a workspace's arena among the staged operands, and says what tiles it has room for.
//
// In a `flat` tile, the kernel takes `row_multiple` rows as one. An operand whose rows are all
// alike is staged for only so many, which leaves room for several times more of the others. For
// example, a mean and a scale for 128 pixels of 3 channels take as much room as the bytes of 1024
// pixels.
inline tile_shape lay_out_tiles(const plan& p, const tiling& tiles, operand_set staged, bool flat,
                                std::int64_t block, const workspace& memory) {
  const auto is_alike = [&](int i) { return flat && tiles.steps[i].row == 0; };
  std::int64_t alike_bytes = 0;
  std::int64_t other_bytes = 0;
  for (int i = 0; i < p.count; ++i)
    (is_alike(i) ? alike_bytes : other_bytes) += contains(staged, i) ? p.operands[i].size : 0;
  const std::int64_t bytes = alike_bytes + other_bytes;
  std::int64_t times = 1;
  if (alike_bytes > other_bytes && !tiles.has_axes_between() &&
      memory.arena_bytes >= (alike_bytes + (other_bytes == 0 ? 0 : alike_bytes)) * 3 * max_block) {
    times = other_bytes == 0 ? 1024 : alike_bytes / other_bytes;
  }
  const std::int64_t capacity =
      bytes == 0 ? INT32_MAX
                 : memory.arena_bytes / (alike_bytes + times * other_bytes) & -max_block;
  std::byte* next = memory.arena;
  for (int i = 0; i < p.count; ++i) {
    if (!contains(staged, i)) continue;
    memory.stagings[i].tile = next;
    memory.stagings[i].source = nullptr;
    next += (is_alike(i) ? 1 : times) * capacity * p.operands[i].size;
  }

  // A crosswise operand is read a cache line at a time only if the tile has that many rows.
  const std::int64_t least_height =
      tiles.crosswise && !flat ? lesser(tiles.rows, cache_line / lesser<std::int64_t>(bytes, 4))
                               : 1;
  const std::int64_t widest =
      capacity / least_height < 2 * block ? 2 * block : capacity / least_height & -block;
  const std::int64_t width = flat ? tiles.columns : lesser(tiles.columns, widest);
  std::int64_t height = capacity / width;
  if (height > 16 && height < tiles.rows) height &= height < max_block ? -16 : -max_block;
  // Joined rows should end where a block does.
  const std::int64_t unit = max_block / lesser(max_block, width & -width);
  if (flat && height > unit && height < tiles.rows) height &= -unit;
  return {width, times * height, block, flat ? height : 1};
}

// Runs a kernel over one box, with some operands staged.
template <class B>
[[gnu::noinline]] void run_staged(const row_runner<B>& run, const plan& p, const tiling& tiles,
                                  std::byte* const* starts, sparse_inputs sparse,
                                  operand_set staged, bool flat, const workspace& memory) {
  const tile_shape shape = lay_out_tiles(p, tiles, staged, flat, run.k.block, memory);
  std::byte* places[max_operands];
  std::int64_t pitches[max_operands];
  tiles.each_tile(
      starts, shape, [&](std::byte* const* at, std::int64_t columns, std::int64_t rows) {
        const std::int64_t joined = lesser(rows, shape.row_multiple);
        for (int i = 0; i < p.count; ++i) {
          places[i] = at[i];
          pitches[i] = joined * tiles.steps[i].row;
          if (!contains(staged, i)) continue;
          staging& s = memory.stagings[i];
          const std::int64_t size = run.sizes[i];
          const std::int64_t held = pitches[i] == 0 ? joined : rows;
          places[i] = s.tile;
          if (pitches[i] != 0) pitches[i] = joined * columns * size;
          if (p.is_output(i) || (s.source == at[i] && s.columns == columns && s.rows >= held))
            continue;
          s.source = at[i];
          s.columns = columns;
          s.rows = held;
          memory.move({s.tile, at[i], {size, columns * size}, tiles.steps[i], columns, held, size},
                      s.shuffle);
        }
        run({places, joined * columns, joined == rows ? 1 : rows / joined, pitches, sparse});
        for (int i = p.inputs; i < p.tensors; ++i) {
          if (!contains(staged, i)) continue;
          const std::int64_t size = run.sizes[i];
          if (dry_run* const dry = run.k.dry) {
            dry->found.update(check_double_range(dry->tensors, i, places[i], size, columns * rows));
            continue;
          }
          memory.move(
              {at[i], places[i], tiles.steps[i], {size, columns * size}, columns, rows, size},
              memory.stagings[i].shuffle);
        }
      });
}

// Classes each operand's rows, and so decides which are staged.
template <class B>
void run_box(const row_runner<B>& run, const plan& p, const box& b, std::byte* const* starts,
             const workspace& memory) {
  const tiling tiles{p, b};
  const std::int64_t block = run.k.block;
  // What the kernel can take in place: row by row, and with all the rows of a tile as one.
  operand_set contiguous = 0;
  operand_set constant = 0;
  operand_set alternating = 0;
  operand_set packed = 0;
  operand_set same_rows = 0;
  for (int i = 0; i < p.count; ++i) {
    const stepping& step = tiles.steps[i];
    contiguous |= operand_set{step.column == run.sizes[i]} << i;
    constant |= operand_set{step.column == 0} << i;
    alternating |= operand_set{step.column == 2 * run.sizes[i]} << i;
    packed |= operand_set{step.row == tiles.columns * run.sizes[i]} << i;
    same_rows |= operand_set{step.row == 0} << i;
  }
  if (run.k.dry != nullptr) contiguous &= ~((1U << p.tensors) - (1U << p.inputs));
  constant &= run.k.takes.constant;
  alternating &= tiles.columns < block ? 0 : run.k.takes.alternating;
  const operand_set all = (1U << p.count) - 1;
  const operand_set by_rows = contiguous | constant | alternating;
  const operand_set as_one = (contiguous & packed) | (constant & same_rows);

  // Short rows that are no whole number of blocks waste part of each, or cannot run at all. Taking
  // them as one mends that, and costs nothing if it stages only operands that repeat.
  const bool is_ragged =
      tiles.columns < lesser(4 * block, 3 * max_block) && (tiles.columns & (block - 1)) != 0;
  const bool flat =
      is_ragged && tiles.rows > 1 &&
      (3 * tiles.columns < 4 * block || run.in_place || (by_rows & ~as_one & ~same_rows) == 0);
  const sparse_inputs sparse{constant, alternating};
  if (widens_by_register<B> && (contiguous | constant) == all &&
      run.k.prefers_registers(tiles.columns) &&
      covers_row(run.k.register_block, tiles.columns, run.in_place)) {
    return run_by_register(run, p, tiles, starts, sparse);
  }
  if (flat || by_rows != all) {
    run_staged(run, p, tiles, starts, flat ? sparse_inputs{constant & same_rows} : sparse,
               all & ~(flat ? as_one : by_rows), flat, memory);
  } else {
    run_directly(run, p, tiles, starts, sparse);
  }
}

template <class B>
[[gnu::noinline]] void run_share(const plan& p, const kernel& k, std::byte* const* starts,
                                 share work, const workspace& memory) {
  std::int64_t sizes[max_operands];
  for (int i = 0; i < p.count; ++i) sizes[i] = p.operands[i].size;
  const bool in_place = is_in_place(starts, p.inputs, p.tensors);
  const row_runner<B> run{k, sizes, p.count, p.inputs, p.tensors, in_place, memory.scratch};
  while (work.count != 0) run_box(run, p, take_box(p, work), starts, memory);
}

// What a walk is compiled for, which sets its stack and the ways of moving that it can reach.
struct walk_limits {
  int operands;
  std::int64_t element_bytes;  // of all operands together
  size_set sizes;
  bool has_large_table = false;  // the caller has 2 KiB of results on the stack already

  [[nodiscard]] bool admit(const plan& p) const noexcept {
    return p.count <= operands && p.element_bytes() <= element_bytes;
  }
};

// For tensors of these formats. Each that is quantized per axis brings two operands of 4 bytes.
template <class... Format>
consteval walk_limits limits_for(bool has_large_table = false) {
  constexpr int others = 2 * (per_axis_format<Format> + ...);
  return {int{sizeof...(Format)} + others,
          (std::int64_t{sizeof(typename Format::storage)} + ...) + 4 * std::int64_t{others},
          (size_set_of(sizeof(typename Format::storage)) | ...) | (others == 0 ? 0U : 4U),
          has_large_table};
}

// `starts` has the address of each operand's element whose indices are all 0.
template <class B, walk_limits Limits>
[[gnu::noinline]] void run_kernel(const plan& p, const kernel& k, std::byte* const* starts,
                                  share work) {
  constexpr std::int64_t scratch = scratch_bytes<B>(Limits.element_bytes);
  constexpr std::int64_t least =
      scratch + (B::width == 1 ? 1 : 3) * max_block * Limits.element_bytes;
  constexpr std::int64_t usual = B::width == 1 || Limits.has_large_table ? 2048 : 4096;
  staging stagings[std::size_t{Limits.operands}];
  alignas(64) std::byte bytes[std::size_t{least < usual ? usual : least}];
  run_share<B>(p, k, starts, work,
               {stagings, bytes, bytes + scratch, std::int64_t{sizeof(bytes)} - scratch,
                &move_rectangle<B, Limits.sizes>});
}

using walk_function = void (*)(const plan&, const kernel&, std::byte* const* starts, share);

// The checks of call/double_range.hpp, for one share of an elementwise call.
[[gnu::noinline]] inline status check_guarded(const call& c, const plan& p, kernel k,
                                              std::byte* const* starts, share work,
                                              walk_function walk) {
  dry_run dry{c, check_inputs_in_double(c, p, starts, work)};
  k.dry = &dry;
  if (dry.found.ok() && has_64_bit_output(c)) walk(p, k, starts, work);
  return dry.found;
}

// For types that are known only at run time. Most calls are within the first limits, which take
// less stack.
inline constexpr walk_limits usual_limits{6, 24, all_sizes};
inline constexpr walk_limits widest_limits{max_operands, 12 * std::int64_t{max_tensors}, all_sizes};

template <class B>
walk_function walk_for(const plan& p) noexcept {
  return usual_limits.admit(p) ? &run_kernel<B, usual_limits> : &run_kernel<B, widest_limits>;
}

// Copies operand 0 to operand 1, bit for bit.
[[gnu::noinline]] inline void copy_share(const plan& p, std::byte* const* starts, share work,
                                         move_function move) {
  if (starts[0] == starts[1]) return;  // the overlap check lets this through only in place
  line_shuffle shuffle;
  while (work.count != 0) {
    box b = take_box(p, work);
    // A short contiguous row counts as one element, which leaves two more axes to a rectangle.
    std::int64_t size = p.operands[0].size;
    if (p.rank > 2 && b.extents[1] < few_columns && size * b.extents[0] <= 256 &&
        p.operands[0].steps[0] == size && p.operands[1].steps[0] == size) {
      size *= b.extents[0];
      b.extents[0] = 1;
    }
    const tiling tiles{p, b};
    std::int64_t width = tiles.columns;
    std::int64_t height = tiles.rows;
    // Tiles matter only where the same cache lines are met again.
    const std::int64_t area =
        1 + (tiles.crosswise && lesser(width, height) <= 4 ? 131071 : 16383) / size;
    if (tiles.crosswise) {
      const std::int64_t side = size == 1 ? 128 : 64;
      if (height > side)
        height = area / lesser(width, side) < side ? side : area / lesser(width, side) & -side;
      if (width > side) width = area / height < side ? side : area / height & -side;
    } else if (tiles.has_axes_between()) {
      height = 1 + area / 4 / width;
    }
    tiles.each_tile(starts, {width, height, 32},
                    [&](std::byte* const* at, std::int64_t columns, std::int64_t rows) {
                      move({at[1], at[0], tiles.steps[1], tiles.steps[0], columns, rows, size},
                           shuffle);
                    });
  }
}

template <class B, size_set Sizes = all_sizes>
LANEWISE_FOLDS void run_copy(const plan& p, std::byte* const* starts, share work) {
  copy_share(p, starts, work, &move_rectangle<B, Sizes>);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
