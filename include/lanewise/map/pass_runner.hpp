// Runs a kernel over rows of any length: it pads the tails that the kernel cannot take (see
// each_block), and aligns the stores of long rows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/stack.hpp"
#include "../lanes/memory.hpp"
#include "../move/line_copy.hpp"
#include "kernel.hpp"
#include "row_classes.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A call that touches this many bytes is taken to miss the inner caches.
inline constexpr std::int64_t prefetch_threshold = std::int64_t{1} << 20;

// Aligning a row's stores takes up to two more runs of the kernel, which cost about as much as
// eight blocks of a short op. From this many blocks on, it gains more than that.
inline constexpr std::int64_t long_row_blocks = 64;

template <class B>
struct pass_runner {
  const kernel& k;
  operand_list operands;

  // If the pass asks to stream, only the aligned body of each row does.
  LANEWISE_FOLDS void operator()(const pass& p) const {
    const bool is_whole = k.covers(p.columns, p.in_place) && !p.stream &&
                          (p.columns < long_row_blocks * k.block ||
                           head_of(p, reinterpret_cast<std::uintptr_t>(p.at[operands.inputs]) |
                                          static_cast<std::uintptr_t>(
                                              p.rows == 1 ? 0 : p.pitches[operands.inputs])) == 0);
    if constexpr (B::width > 1) {
      if (!is_whole) return pass_runner{*this}.row_by_row(p);
    }
    k.run(k, p);
  }

 private:
  // The elements from an address of the first output to its next aligned block.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t head_of(const pass& p, std::uintptr_t address) const {
    const std::int64_t step = operands.sizes[operands.inputs] * p.sparse.stride(operands.inputs);
    if ((step & (step - 1)) != 0) return 0;
    const auto alignment = static_cast<std::uintptr_t>(lesser(cache_line, k.block * step));
    return static_cast<std::int64_t>(((0 - address) & (alignment - 1)) >>
                                     __builtin_ctzll(static_cast<unsigned long long>(step)));
  }

  // Sets `at` to a row and a column of a pass.
  [[gnu::noinline]] void locate(const pass& p, std::int64_t row, std::int64_t column,
                                std::byte** at) const {
    for (int i = 0; i < operands.count; ++i) {
      at[i] = p.at[i] + (row == 0 ? 0 : row * p.pitches[i]) +
              column * p.sparse.stride(i) * operands.sizes[i];
    }
  }

  // A row is a head up to an aligned address, a body of whole blocks, and a tail. The head is done
  // as a tail would be.
  [[gnu::noinline]] void row_by_row(const pass& p) const {
    const std::int64_t block = k.block;
    const bool pads = p.in_place || p.columns < block;
    const bool aligns = p.stream || p.columns >= long_row_blocks * block;
    std::byte* at[max_operands];
    for (std::int64_t row = 0; row < p.rows; ++row) {
      const auto run_end = [&](std::int64_t first, std::int64_t length) {
        locate(p, row, pads ? first : lesser(first, p.columns - block), at);
        if (pads) return run_padded(at, length, p.sparse);
        k.run(k, {at, block, 1, nullptr, p.sparse, p.lookaheads});
      };
      const std::byte* const out =
          p.at[operands.inputs] + (row == 0 ? 0 : row * p.pitches[operands.inputs]);
      const std::int64_t head = aligns ? head_of(p, reinterpret_cast<std::uintptr_t>(out)) : 0;
      const std::int64_t body = (p.columns - head) & -block;
      if (head != 0) run_end(0, head);
      if (body != 0) {
        locate(p, row, head, at);
        pass middle{at, body, 1, nullptr, p.sparse, p.lookaheads};
        if constexpr (can_stream<B>) {
          middle.stream = p.stream && outputs_are_aligned(at);
          if (middle.stream && body * operands.sizes[operands.inputs] >= least_stranded_bytes)
            run_strands(middle, at);
        }
        k.run(k, middle);
      }
      if (head + body != p.columns) run_end(head + body, p.columns - head - body);
    }
  }

  [[nodiscard]] bool outputs_are_aligned(std::byte* const* at) const {
    for (int i = operands.inputs; i < operands.tensors; ++i) {
      const std::int64_t alignment = lesser(cache_line, k.block * operands.sizes[i]);
      if ((reinterpret_cast<std::uintptr_t>(at[i]) & static_cast<std::uintptr_t>(alignment - 1)) !=
          0)
        return false;
    }
    return true;
  }

  // A partial tail: it copies `length` elements of each operand into a block on the stack.
  [[gnu::noinline, gnu::flatten]] void run_padded(std::byte* const* at, std::int64_t length,
                                                  sparse_operands sparse) const {
    const std::int64_t* const sizes = operands.sizes;
    const auto bytes_of = [&](int i) {
      return contains(sparse.constant, i) ? 0 : (k.block * sizes[i] + cache_line - 1) & -cache_line;
    };
    std::int64_t total = 0;
    for (int i = 0; i < operands.count; ++i) total += bytes_of(i);
    std::byte* next = LANEWISE_STACK_BYTES(total);
    std::byte* padded[max_operands];
    for (int i = 0; i < operands.count; next += bytes_of(i++)) {
      const std::int64_t stride = sparse.stride(i);
      padded[i] = stride == 0 ? at[i] : next;
      if (stride == 0 || contains(operands.outputs(), i)) continue;
      copy_padded<B>(next, k.block * sizes[i], at[i], length * sizes[i],
                     contains(k.pads_with_ones, i) ? float_padding : 0);
      if (stride == 2) copy_lines<B>(only({next, sizes[i], at[i], 2 * sizes[i], length}), sizes[i]);
      // A dry run checks every lane, so it must see only real values.
      for (std::int64_t j = length; k.dry != nullptr && j < k.block; ++j)
        __builtin_memcpy(next + j * sizes[i], next, static_cast<std::size_t>(sizes[i]));
    }
    k.run(k, {padded, k.block, 1, nullptr, {sparse.constant}});
    for (int i = operands.inputs; i < operands.tensors; ++i) {
      if (contains(sparse.alternating, i)) {
        copy_lines<B>(only({at[i], 2 * sizes[i], padded[i], sizes[i], length}), sizes[i]);
      } else {
        copy_from_padded<B>(at[i], padded[i], length * sizes[i]);
      }
    }
  }

  // Shorter rows leave each strand too few pages to gain.
  static constexpr std::int64_t least_stranded_bytes = std::int64_t{256} << 10;

  // Main memory serves several runs of addresses faster than one, as each has its own prefetches
  // and page walks under way. So most of a long row is cut into strands, which are the rows of many
  // short passes: the first few cache lines of each strand, then the next few, and so on. Several
  // operands are several runs already, and too many would lose again. It leaves the rest of the row
  // in `whole`, whose addresses are `at`.
  void run_strands(pass& whole, std::byte** at) const {
    const std::int64_t strands = operands.count == 2 ? 8 : 2;
    const std::int64_t turn =
        4 * cache_line / lesser<std::int64_t>(operands.sizes[operands.inputs], 4) & -max_block;
    // The strands start two turns apart within a page, or their loads would wait for each other's
    // stores.
    const std::int64_t length = ((((whole.columns - 1) / turn / strands - 2) & -16) + 2) * turn;
    std::int64_t pitches[max_operands];
    for (int i = 0; i < operands.count; ++i)
      pitches[i] = length * whole.sparse.stride(i) * operands.sizes[i];
    const pass lap{at, turn, strands, pitches, whole.sparse, whole.lookaheads, true};
    for (std::int64_t done = 0; done < length; done += turn) {
      k.run(k, lap);
      locate(whole, 0, turn, at);
    }
    locate(whole, 0, (strands - 1) * length, at);
    whole.columns -= strands * length;
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
