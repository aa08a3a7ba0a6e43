// Runs a kernel along contiguous rows of any length, in place or not.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../call/plan.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../lanes/memory.hpp"
#include "../move/line_copy.hpp"
#include "kernel.hpp"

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

// For a call that has passed check_overlaps.
LANEWISE_FOLDS bool is_in_place(std::byte* const* starts, int inputs, int tensors) noexcept {
  bool found = false;
  for (int i = 0; i < inputs; ++i)
    found |= starts[i] == starts[inputs] || starts[i] == starts[tensors - 1];
  return found;
}

// What a row_runner needs for operands whose elements together have so many bytes.
template <class B>
constexpr std::int64_t scratch_bytes(std::int64_t element_bytes) {
  return B::width == 1 ? 0 : max_block * element_bytes;
}

// A kernel, and what must be known of its operands to cut rows into whole blocks.
template <class B>
struct row_runner {
  const kernel& k;
  const std::int64_t* sizes;  // of each operand's elements
  int count;
  int inputs;
  int tensors;
  bool in_place;
  std::byte* scratch;  // a block of each operand, aligned to a cache line

  // The pass may have any number of columns. If it asks to stream, only the aligned body does.
  LANEWISE_FOLDS void operator()(const pass& p) const {
    takes_whole(p) ? k.run(k, p) : row_by_row(p);
  }

  // Whether the kernel can run a pass by itself, with no scratch.
  [[nodiscard]] LANEWISE_FOLDS bool takes_whole(const pass& p) const {
    const std::int64_t block = k.block;
    bool whole = !p.stream && covers_row(block, p.columns, in_place);
    if (p.columns >= long_row_blocks * block) {
      whole &= head_of(reinterpret_cast<std::uintptr_t>(p.at[inputs]) |
                       static_cast<std::uintptr_t>(p.rows == 1 ? 0 : p.pitches[inputs])) == 0;
    }
    return whole;
  }

 private:
  // The elements from an address of the first output to its next aligned block.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t head_of(std::uintptr_t address) const {
    const std::int64_t size = sizes[inputs];
    if ((size & (size - 1)) != 0) return 0;
    const auto alignment = static_cast<std::uintptr_t>(lesser(cache_line, k.block * size));
    return static_cast<std::int64_t>(((0 - address) & (alignment - 1)) >>
                                     __builtin_ctzll(static_cast<unsigned long long>(size)));
  }

  // Sets `at` to a row and a column of a pass.
  [[gnu::noinline]] void locate(const pass& p, std::int64_t row, std::int64_t column,
                                std::byte** at) const {
    for (int i = 0; i < count; ++i) {
      at[i] =
          p.at[i] + (row == 0 ? 0 : row * p.pitches[i]) + column * p.sparse.stride(i) * sizes[i];
    }
  }

  // A row is a head up to an aligned address, a body of whole blocks, and a tail. The two ends are
  // whole blocks that overlap the body, unless it is in place, where no element may be read after
  // it was written.
  [[gnu::noinline]] void row_by_row(const pass& p) const {
    const std::int64_t block = k.block;
    std::byte* at[max_operands];
    for (std::int64_t row = 0; row < p.rows; ++row) {
      const auto run_end = [&](std::int64_t first, std::int64_t length) {
        const bool pads = in_place || p.columns < block;
        locate(p, row, pads ? first : lesser(first, p.columns - block), at);
        if (pads) return run_padded(at, length, p.sparse);
        k.run(k, {at, block, 1, nullptr, p.sparse, p.lookaheads});
      };
      const bool is_long = p.columns >= long_row_blocks * block;
      const std::byte* const out = p.at[inputs] + (row == 0 ? 0 : row * p.pitches[inputs]);
      const std::int64_t head = is_long ? head_of(reinterpret_cast<std::uintptr_t>(out)) : 0;
      const std::int64_t body = (p.columns - head) & -block;
      if (head != 0) run_end(0, head);
      if (body != 0) {
        locate(p, row, head, at);
        pass middle{at, body, 1, nullptr, p.sparse, p.lookaheads};
        if constexpr (can_stream<B>) {
          middle.stream = p.stream && is_long && outputs_are_aligned(at);
          if (middle.stream && body * sizes[inputs] >= prefetch_threshold / 4)
            run_strands(middle, at);
        }
        k.run(k, middle);
      }
      if (head + body != p.columns) run_end(head + body, p.columns - head - body);
    }
  }

  [[nodiscard]] bool outputs_are_aligned(std::byte* const* at) const {
    for (int i = inputs; i < tensors; ++i) {
      const auto alignment = static_cast<std::uintptr_t>(lesser(cache_line, k.block * sizes[i]));
      if ((reinterpret_cast<std::uintptr_t>(at[i]) & (alignment - 1)) != 0) return false;
    }
    return true;
  }

  // Less than a block, through the same kernel as the rest so that its results are the same.
  [[gnu::noinline, gnu::flatten]] void run_padded(std::byte* const* at, std::int64_t length,
                                                  sparse_inputs sparse) const {
    std::byte* padded[max_operands];
    std::byte* next = scratch;
    for (int i = 0; i < count; next += max_block * sizes[i++]) {
      const std::int64_t stride = sparse.stride(i);
      padded[i] = stride == 0 ? at[i] : next;
      if (stride == 0 || (i >= inputs && i < tensors)) continue;
      copy_padded<B>(next, k.block * sizes[i], at[i], length * sizes[i],
                     contains(k.pads_with_ones, i) ? float_padding : 0);
      if (stride == 2) copy_lines<B>(only({next, sizes[i], at[i], 2 * sizes[i], length}), sizes[i]);
    }
    k.run(k, {padded, k.block, 1, nullptr, {sparse.constant}});
    for (int i = inputs; i < tensors; ++i) copy_from_padded<B>(at[i], padded[i], length * sizes[i]);
  }

  // Main memory serves several runs of addresses faster than one, as each has its own prefetches
  // and page walks under way. So most of a long row is cut into strands, which are the rows of many
  // short passes: the first few cache lines of each strand, then the next few, and so on. Several
  // operands are several runs already, and too many would lose again. It leaves the rest of the row
  // in `whole`, whose addresses are `at`.
  void run_strands(pass& whole, std::byte** at) const {
    const std::int64_t strands = count == 2 ? 8 : 2;
    const std::int64_t turn = 256 / lesser<std::int64_t>(sizes[inputs], 4) & -max_block;
    // The strands start two turns apart within a page, or their loads would wait for each other's
    // stores.
    const std::int64_t length = ((((whole.columns - 1) / turn / strands - 2) & -16) + 2) * turn;
    std::int64_t pitches[max_operands];
    for (int i = 0; i < count; ++i) pitches[i] = length * whole.sparse.stride(i) * sizes[i];
    const pass lap{at, turn, strands, pitches, whole.sparse, whole.lookaheads, true};
    for (std::int64_t done = 0; done < length; done += turn) {
      k.run(k, lap);
      locate(whole, 0, turn, at);
    }
    locate(whole, 0, (strands - 1) * length, at);
    whole.columns -= strands * length;
  }
};

// The scratch is on the stack only for as long as it is needed.
template <class B, std::int64_t ElementBytes>
[[gnu::noinline]] void run_with_scratch(row_runner<B> runner, const pass& p) {
  alignas(64) std::byte scratch[std::size_t{scratch_bytes<B>(ElementBytes) + 1}];
  runner.scratch = scratch;
  runner(p);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
