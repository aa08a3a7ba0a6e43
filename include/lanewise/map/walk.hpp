// Carries out an elementwise plan on the CPU. The typed interface and workloads both end here.
// Each box of the plan is walked in tiles of rows and columns, which are the passes of a kernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../call/double_range.hpp"
#include "../call/plan.hpp"
#include "../codecs/per_axis.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../move/move.hpp"
#include "kernel.hpp"
#include "line_walk.hpp"
#include "pass_runner.hpp"
#include "row_classes.hpp"
#include "staging.hpp"
#include "tiling.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The hardware follows a longer row than this by itself, but cannot guess where the next short one
// starts. So calls beyond prefetch_threshold prefetch it.
inline constexpr std::int64_t short_row_bytes = std::int64_t{32} << 10;
// A call that touches this many bytes would only flush the last cache, and may store past it.
inline constexpr std::int64_t stream_threshold = std::int64_t{48} << 20;
// Such a call also prefetches within a long row, this many bytes ahead. A smaller one loses by it.
inline constexpr std::int64_t prefetch_distance = 1024;
// Shorter rows do not stream: their ends, which go through the cache, would be much of them.
inline constexpr std::int64_t streamed_row_blocks = 16;

// Runs a kernel over one box, all of whose operands it can take where they lie.
template <class B>
[[gnu::noinline]] void run_directly(const kernel& k, const operand_list& operands,
                                    const tiling& tiles, std::byte* const* starts,
                                    sparse_operands sparse, bool in_place, std::int64_t elements) {
  std::int64_t lookaheads[max_operands];
  bool prefetches = false;
  bool stream = false;
  if constexpr (can_stream<B>) {
    std::int64_t element_bytes = 0;
    for (int i = 0; i < operands.count; ++i) {
      if (!contains(sparse.constant, i) && (tiles.row_steps[i] != 0 || tiles.rows == 1))
        element_bytes += operands.sizes[i];
    }
    const std::int64_t touched = lesser(elements, stream_threshold) * element_bytes;
    const bool is_huge = touched >= stream_threshold && (k.streams || B::streams_slow_kernels());
    for (int i = 0; i < operands.inputs && touched >= prefetch_threshold; ++i) {
      const std::int64_t pitch = tiles.row_steps[i];
      const std::int64_t row_bytes = tiles.columns * operands.sizes[i];
      const bool jumps = pitch != 0 && pitch != row_bytes && row_bytes <= short_row_bytes;
      lookaheads[i] = jumps ? pitch : prefetch_distance;
      prefetches |= is_huge || (jumps && !contains(sparse.constant, i));
    }
    stream = is_huge && !in_place && (sparse.alternating & operands.outputs()) == 0 &&
             tiles.columns >= streamed_row_blocks * k.block;
  }
  // Tiles matter only where the same cache lines are met again, and then should fit the L1 cache.
  constexpr std::int64_t band_elements = 2048;
  const tile_shape shape{tiles.crosswise ? 2 * band_elements : tiles.columns,
                         tiles.has_axes_between() ? 1 + band_elements / tiles.columns : tiles.rows,
                         k.block};
  const pass_runner<B> run{k, operands};
  tiles.each_tile(starts, shape,
                  [&](std::byte* const* at, std::int64_t columns, std::int64_t rows) {
                    run({at, columns, rows, tiles.row_steps, sparse,
                         prefetches ? lookaheads : nullptr, stream, in_place});
                  });
  if constexpr (can_stream<B>) {
    if (stream) B::finish_streaming();
  }
}

// Whether to take a tile's rows as one long row, which then has one tail and not one for each. That
// needs operands without gaps, and so may stage more of them.
//   is_free: only operands that repeat would be staged for it, and those once.
//   pads: each row's tail would be a partial one.
constexpr bool joins_rows(std::int64_t columns, std::int64_t block, bool is_free, bool pads) {
  // Beyond this, a tail adds under a quarter to its row, or the tiles would hold too few rows.
  const bool is_short = columns < lesser(4 * block, 3 * max_block);
  // In a row under 4/3 of a block, an overlapping tail mostly repeats work, which costs more than
  // staging.
  const bool is_mostly_tail = 3 * columns < 4 * block;
  return is_short && (columns & (block - 1)) != 0 && (is_free || pads || is_mostly_tail);
}

// Whether the second of two outputs lies between the elements of the first.
inline bool has_output_pair(const plan& p, std::byte* const* starts) noexcept {
  if (p.tensors != p.inputs + 2) return false;
  const plan::operand& first = p.operands[p.inputs];
  const plan::operand& second = p.operands[p.inputs + 1];
  bool found = starts[p.inputs + 1] + second.origin == starts[p.inputs] + first.origin + first.size;
  for (int axis = 0; axis < p.rank; ++axis) found &= first.steps[axis] == second.steps[axis];
  return found;
}

template <class B>
void run_box(kernel k, const operand_list& operands, const plan& p, const box& b,
             std::byte* const* starts, bool in_place, move_function move) {
  const tiling tiles{p, b};
  // Many rows of less than a register are better joined than each a partial tail.
  if (k.dry != nullptr ||
      (k.register_rows != 0 && tiles.rows > 1 && tiles.columns < k.by_register->block))
    k.register_rows = 0;
  row_classes classes = classify_rows(k, operands, tiles.column_steps, tiles.columns, in_place,
                                      k.dry == nullptr && has_output_pair(p, starts));
  const operand_set unstored = k.dry == nullptr ? 0 : operands.outputs();

  if (B::width > 1 && tiles.rows > 1) {
    const operand_set repeating = operands.stepping_by(tiles.row_steps, 0);
    const operand_set uniform = classes.sparse.constant & repeating & k.takes.constant;
    const operand_set packed = operands.stepping_by(tiles.column_steps, 1) &
                               operands.stepping_by(tiles.row_steps, tiles.columns);
    const operand_set staged = (operands.all() & ~packed & ~uniform) | unstored;
    const bool is_free = (staged & ~classes.staged & ~repeating) == 0;
    if ((is_free || !classes.by_register) &&
        joins_rows(tiles.columns, k.block, is_free, in_place)) {
      return run_staged<B>(k, operands, tiles, starts, {{uniform}, staged, false}, true, in_place,
                           move);
    }
  }
  if (classes.by_register) k.use_registers();
  classes.staged |= unstored;
  if (classes.staged != 0)
    return run_staged<B>(k, operands, tiles, starts, classes, false, in_place, move);
  run_directly<B>(k, operands, tiles, starts, classes.sparse, in_place, p.elements);
}

template <class B>
[[gnu::noinline]] void run_share(const plan& p, const kernel& k, std::byte* const* starts,
                                 share work, move_function move) {
  std::int64_t sizes[max_operands];
  for (int i = 0; i < p.count; ++i) sizes[i] = p.operands[i].size;
  // The overlap check has passed, so tensors that start together are in place.
  bool in_place = false;
  for (int i = 0; i < p.inputs; ++i)
    in_place |= starts[i] == starts[p.inputs] || starts[i] == starts[p.tensors - 1];
  const operand_list operands{sizes, p.inputs, p.tensors, p.count};
  while (work.count != 0) run_box<B>(k, operands, p, take_box(p, work), starts, in_place, move);
}

// The sizes of the operands of tensors with these formats.
template <class... Format>
inline constexpr size_set sizes_of =
    (... | (size_set_of(sizeof(typename Format::storage)) | (per_axis_format<Format> ? 4U : 0U)));

// `starts` has the address of each operand's element whose indices are all 0.
template <class B, size_set Sizes = all_sizes>
void run_kernel(const plan& p, const kernel& k, std::byte* const* starts, share work) {
  run_share<B>(p, k, starts, work, &move_rectangle<B, Sizes>);
}

using walk_function = void (*)(const plan&, const kernel&, std::byte* const* starts, share);

// The walk for a kernel of pipeline.hpp on B, which is never a dry run.
template <class B, size_set Sizes>
consteval walk_function walk_for_pipeline() {
  if constexpr (small_code && B::width == 1) return &run_lines;
  return &run_kernel<B, Sizes>;
}

// The checks of call/double_range.hpp, for one share of an elementwise call.
[[gnu::noinline]] inline status check_guarded(const call& c, const plan& p, kernel k,
                                              std::byte* const* starts, share work,
                                              walk_function walk) {
  dry_run dry{&c, check_inputs_in_double(c, p, starts, work)};
  k.dry = &dry;
  if (dry.found.ok() && has_64_bit_output(c)) walk(p, k, starts, work);
  return dry.found;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
