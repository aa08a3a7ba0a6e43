// Shares a fixed arena between the things that a batch of sequences needs, and so decides how many
// sequences a batch has. The arena holds, in this order:
//
//   spare rows     an entry for each sequence: its statistics, or its index
//   total rows     likewise: the totals that wait for a neighbour (see order.hpp), and the latest
//   scratch tile   `span` values of each sequence, if kernels cannot take them where they lie
//
// For example, softmax between float16 [600, 197], in AVX2's arena of 9 KiB, works along. The
// scratch tile has 8 KiB, or 2,048 floats, so a batch is 10 whole sequences. Four spare rows and
// one of totals share the other KiB. With [4, 100000], a batch is one sequence, in pieces of 2,048.
#pragma once

#include <cstdint>

#include "../call/boxes.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "fold.hpp"
#include "order.hpp"
#include "tile_map.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What the tile maps need on the stack: nothing, one kernel's frame, a workload's stages, or staged
// copies. The arena gets the rest of the manual's 16 KiB, or 8 on scalar. With SIMD, even the least
// has a scratch tile for a chunk of doubles.
enum class stack_use : std::uint8_t { plain_across, one_kernel, stages, staging };

template <class B>
constexpr std::int64_t arena_bytes_beside(stack_use below) {
  // A column for each stack_use. The rows are without SIMD, with it, and with AVX-512, whose
  // kernels have larger frames.
  constexpr std::int64_t bytes[3][4] = {
      {2560, 2560, 2240, 1280}, {11776, 9216, 7168, 5120}, {11264, 8192, 7168, 5120}};
  const int row = B::width == 1 ? 0 : B::width < 64 ? 1 : 2;
  return bytes[row][static_cast<int>(below)];
}

inline constexpr std::int64_t least_arena_bytes = 1280;

// A batch that is read again should still be in the L1 cache, beside its results.
inline constexpr std::int64_t cached_batch_bytes = 16384;
// Across, a row of totals has to stay there while a leaf of rows streams through.
inline constexpr std::int64_t longest_total_row = 2560;
// Across, a batch that is cut down to fit the cache must still be several blocks wide.
inline constexpr std::int64_t longest_cached_column = 32;

struct batch_needs {
  fold_traits traits;
  std::int64_t length;  // of a sequence
  std::int64_t line;    // the sequences that are neighbours
  std::int64_t spare_rows;
  bool has_indices;  // in a spare row, of 4 bytes each
  bool needs_scratch;
  bool is_read_again;
  bool crosswise;
};

struct batch_layout {
  std::int64_t widest = 0;  // sequences in a batch; 0 if not even the least batch fits
  std::int64_t span = 0;    // 0 without a scratch tile
  std::int64_t spare_pitch = 0;
  std::int64_t total_pitch = 0;
  std::int64_t scratch_pitch = 0;
  std::int64_t scratch_offset = 0;
};

constexpr int bit_width(std::int64_t n) {
  return n == 0 ? 0 : 64 - __builtin_clzll(static_cast<unsigned long long>(n));
}

// A chunk of so many rows is folded across as 2^levels leaves. See batch::fold_across_in_order.
constexpr int leaf_levels(std::int64_t rows) {
  return bit_width(rows > accumulators ? accumulators - 1 : (rows - 1) / leaf_rows);
}

constexpr std::int64_t entry_bytes(const batch_needs& n) {
  return n.has_indices && n.traits.total < 4 ? 4 : n.traits.total;
}

constexpr batch_layout lay_out_along(const batch_needs& n, std::int64_t arena_bytes) {
  const fold_traits& t = n.traits;
  // Kept for statistics and waiting totals: 1 KiB serves any length, and 192 bytes 2^28 values.
  const std::int64_t row_bytes = arena_bytes < 4096 ? 192 : 1024;
  const std::int64_t scratch_bytes = n.needs_scratch ? arena_bytes - row_bytes : 0;
  const std::int64_t capacity = scratch_bytes / t.value;
  if (n.needs_scratch && t.is_ordered && capacity < lesser(n.length, chunk_length)) return {};

  batch_layout l;
  l.scratch_offset = arena_bytes - scratch_bytes;
  std::int64_t total_rows = 1;
  if (n.needs_scratch) {
    // A piece is a power of two of chunks, so that its total is a whole branch of their tree.
    const std::int64_t shared =
        larger(lesser(chunk_length, capacity),
               capacity / (n.crosswise ? lesser(n.line, crosswise_rows) : 1));
    l.span = n.length <= shared ? larger(n.length, t.narrowest)
                                : std::int64_t{1} << (bit_width(shared) - 1);
    l.scratch_pitch = l.span * t.value;
    if (l.span < n.length) total_rows += t.is_ordered ? bit_width((n.length - 1) / l.span) : 1;
  }

  // Statistics are computed on whole registers, so their rows are padded. Of the totals, only the
  // first row feeds them, so the others may lie closer.
  const std::int64_t unit = t.block == 1 ? 8 : cache_line;
  l.spare_pitch = l.total_pitch = l.scratch_offset / (n.spare_rows + total_rows) & -unit;
  if (l.spare_pitch == 0) {
    l.spare_pitch = unit;
    l.total_pitch = (l.scratch_offset - n.spare_rows * unit) / total_rows & -8;
  }
  l.widest = l.total_pitch / entry_bytes(n);
  if (n.needs_scratch) {
    l.widest = lesser(l.widest, capacity / l.span);
  } else if (n.is_read_again) {
    const std::int64_t cached = cached_batch_bytes / t.value / n.length;
    l.widest = lesser(l.widest, cached == 0 ? 1 : cached);
  }
  return l;
}

constexpr batch_layout lay_out_across(const batch_needs& n, std::int64_t arena_bytes) {
  const fold_traits& t = n.traits;
  std::int64_t rows = n.spare_rows + 1;
  if (t.is_ordered) {
    rows += leaf_levels(lesser(n.length, chunk_length)) + bit_width((n.length - 1) / chunk_length);
  }
  const std::int64_t room = arena_bytes - cache_line;  // see pad_totals
  const auto fitting = [&](std::int64_t span) {
    return room / (rows * entry_bytes(n) + span * t.value);
  };

  // Fewer sequences are worth it if their values then need fetching only once, or stay cached.
  const bool is_short = n.length <= longest_cached_column;
  std::int64_t widest = fitting(n.needs_scratch ? lesser(n.length, leaf_rows) : 0);
  if (n.needs_scratch && (is_short || n.is_read_again) && fitting(n.length) >= t.block) {
    widest = fitting(n.length);
  } else if (is_short && n.is_read_again) {
    widest = lesser(widest, cached_batch_bytes / (n.length * t.value));
  }
  widest = lesser(lesser(widest, n.line + t.block - 1), longest_total_row / t.total) & -t.block;
  if (widest == 0) return {};

  const std::int64_t pitch = widest * entry_bytes(n);
  const std::int64_t span = n.needs_scratch ? (room - rows * pitch) / (widest * t.value) : 0;
  return {widest, span, pitch, pitch, widest * t.value, rows * pitch};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
