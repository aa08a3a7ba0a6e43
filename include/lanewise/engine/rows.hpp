// Runs a kernel along contiguous rows of any length.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/native.hpp"
#include "cursor.hpp"
#include "kernel.hpp"
#include "plan.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A call that touches this many bytes is taken to miss the inner caches, and prefetches short rows.
inline constexpr std::int64_t prefetch_threshold = std::int64_t{1} << 20;
// The longest row that counts as short there.
inline constexpr std::int64_t short_row_bytes = std::int64_t{32} << 10;
// A call that touches this many bytes would only flush the last cache, and stores past it.
inline constexpr std::int64_t stream_threshold = std::int64_t{48} << 20;
// Such a call also prefetches within a long row, this many bytes ahead. A smaller one loses by it.
inline constexpr std::int64_t prefetch_distance = 1024;
// From this length on, it pays to align a row's stores.
inline constexpr std::int64_t long_row_blocks = 16;

// Less than a block, through the same kernel as the rest so that its results are the same.
[[gnu::noinline, gnu::flatten]] inline void run_partial_block(const kernel& k, const std::byte* in,
                                                              std::byte* out, std::int64_t count) {
  alignas(64) std::byte staged[2][max_block * max_element_size];
  copy_padded<native>(staged[0], k.block * k.in_size, in, count * k.in_size, k.padding);
  k.run(k.state, {staged[0], staged[1], k.block, 0, false, nullptr});
  copy_from_padded<native>(out, staged[1], count * k.out_size);
}

// Takes turns at eight strands of a long pass. Main memory serves several runs of addresses faster
// than one, as each has its own prefetches and page walks under way.
inline void run_in_strands(const kernel& k, const pass& whole) {
  constexpr std::int64_t strands = 8;
  const std::int64_t turn = turn_of(k.out_size);
  // The strands start two turns apart within a page, or their loads would wait for each other's
  // stores. The last is one turn short, so that each lap begins one turn further on.
  const std::int64_t turns_in_strand = ((whole.count / turn / strands - 2) & -16) + 2;
  pass woven = whole;
  woven.count = (strands * turns_in_strand - 1) * turn;
  woven.leap = (turns_in_strand - 1) * turn;
  k.run(k.state, woven);
  k.run(k.state, {whole.in + woven.count * k.in_size, whole.out + woven.count * k.out_size,
                  whole.count - woven.count, whole.lookahead, whole.stream, nullptr});
}

// The pass may have any count. Its odd ends are whole blocks that overlap the body, unless it is
// in place, where no element may be read after it was written.
[[gnu::noinline]] inline void run_row(const kernel& k, const pass& row) {
  if (row.count < k.block) return run_partial_block(k, row.in, row.out, row.count);
  const auto run_end = [&](std::int64_t first, std::int64_t count) {
    if (row.in == row.out)
      return run_partial_block(k, row.in + first * k.in_size, row.out + first * k.out_size, count);
    first = lesser(first, row.count - k.block);
    k.run(k.state, {row.in + first * k.in_size, row.out + first * k.out_size, k.block,
                    row.lookahead, false, nullptr});
  };

  std::int64_t head = 0;
  bool aligned = false;
  if (row.count >= long_row_blocks * k.block && (k.out_size & (k.out_size - 1)) == 0) {
    const auto alignment = static_cast<std::uintptr_t>(lesser(cache_line, k.block * k.out_size));
    const auto gap = static_cast<std::int64_t>((0 - reinterpret_cast<std::uintptr_t>(row.out)) &
                                               (alignment - 1));
    aligned = (gap & (k.out_size - 1)) == 0;
    head = gap >> __builtin_ctzll(static_cast<unsigned long long>(k.out_size));
    if (head != 0) run_end(0, head);
  }
  const std::int64_t body = (row.count - head) & -k.block;
  const pass middle{row.in + head * k.in_size,
                    row.out + head * k.out_size,
                    body,
                    row.lookahead,
                    row.stream && aligned,
                    nullptr};
  if (middle.stream && body * k.in_size >= prefetch_threshold) {
    run_in_strands(k, middle);
  } else {
    k.run(k.state, middle);
  }
  if (head + body != row.count) run_end(head + body, row.count - head - body);
}

// A row that the caches hold. Inline, so that the commonest cases call the kernel directly.
LANEWISE_FOLDS void run_short_row(const kernel& k, const std::byte* in, std::byte* out,
                                  std::int64_t count) {
  const bool aligned = reinterpret_cast<std::uintptr_t>(out) % std::uintptr_t{cache_line} == 0;
  if ((count & (k.block - 1)) == 0 && (aligned || count < long_row_blocks * k.block)) {
    k.run(k.state, {in, out, count, 0, false, nullptr});
  } else if (count < k.block) {
    run_partial_block(k, in, out, count);
  } else {
    run_row(k, {in, out, count, 0, false, nullptr});
  }
}

// Whether a plan's rows are contiguous, and long enough that their odd ends cost little.
inline bool suits_rows(const plan& p, const kernel& k) {
  const plan::axis& row = p.axes[0];
  return row.step.in == k.in_size && row.step.out == k.out_size &&
         (row.extent == p.elements || row.extent >= 4 * k.block ||
          (row.extent & (k.block - 1)) == 0);
}

template <class B>
void run_rows(const plan& p, const kernel& k, const std::byte* in, std::byte* out, share work) {
  const offsets& next_row = p.axes[1].step;
  const std::int64_t touched = lesser(p.elements, stream_threshold) * (k.in_size + k.out_size);
  const bool uncached = touched >= prefetch_threshold;
  const bool in_main_memory = touched >= stream_threshold;
  const bool stream = can_stream<B> && in_main_memory && in != out;
  // The hardware follows a long row, but cannot guess where the next short one starts.
  const bool short_rows = next_row.in != 0 && p.axes[0].extent * k.in_size <= short_row_bytes;
  const std::int64_t within_row = in_main_memory ? prefetch_distance : 0;
  const std::int64_t lookahead = uncached && short_rows ? next_row.in : within_row;
  cursor walk{p, work.first};
  while (work.count != 0) {
    const rectangle r = walk.take(work.count);
    for (std::int64_t row = 0; row < r.rows; ++row) {
      run_row(k, {in + r.start.in + row * next_row.in, out + r.start.out + row * next_row.out,
                  r.columns, lookahead, stream, nullptr});
    }
    work.count -= r.rows * r.columns;
  }
  if constexpr (can_stream<B>) {
    if (stream) B::finish_streaming();
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
