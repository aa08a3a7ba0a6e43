// A kernel is a call's inner loop. Its types are erased, so that the loops around it are compiled
// once, and not for each op and set of formats.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/call.hpp"
#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr std::int64_t max_block = 64;
inline constexpr std::int64_t max_element_size = 16;

// The stack that a walk and its kernel may use for buffers. It leaves room for a long op's own
// frame within 16 KiB. A chip without SIMD gains little from long tiles, and often has less.
template <class B>
inline constexpr std::int64_t usual_room = B::width == 1 ? 3072 : 8192;

// The operands whose rows are not contiguous, but which a kernel can still take where they lie.
struct sparse_operands {
  operand_set constant = 0;     // one element stands for a whole row
  operand_set alternating = 0;  // every second element, as one channel of two

  [[nodiscard]] LANEWISE_FOLDS constexpr operand_set both() const noexcept {
    return constant | alternating;
  }

  // From one column of an operand to the next, in elements.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t stride(int operand) const noexcept {
    return contains(constant, operand) ? 0 : contains(alternating, operand) ? 2 : 1;
  }
};

// One run of a kernel, over rows that it `covers`. The arrays have an entry for each operand.
struct pass {
  std::byte* const* at;
  std::int64_t columns;
  std::int64_t rows = 1;
  const std::int64_t* pitches = nullptr;  // bytes from row to row
  sparse_operands sparse{};
  // If not null, each input is prefetched this many bytes further on.
  const std::int64_t* lookaheads = nullptr;
  bool stream = false;    // bypass the cache; only for whole blocks of aligned outputs
  bool in_place = false;  // an output is an input, so no element may be met twice
};

struct kernel;
struct dry_run;

// What a kernel's loop can take. It follows from types alone.
struct kernel_traits {
  std::int64_t block;  // elements that it takes at once: a power of two, up to max_block
  // The inputs that may be constant or alternating. Two outputs may alternate only as a pair, the
  // second between the elements of the first.
  sparse_operands takes{};
  // The inputs that it also takes as one number for each row, if all of them are constant and no
  // other input is sparse.
  operand_set takes_by_row = 0;
  operand_set pads_with_ones = 0;  // inputs to pad with float_padding, and not with 0
  bool takes_partial = false;      // it loads and stores part of a block itself
  bool streams = false;  // on every CPU, it gains by storing past the cache in a large call

  // If not null, a loop whose block is one register. It is the quicker one for rows below
  // `register_rows` that are no whole number of blocks.
  void (*run_by_register)(const kernel&, const pass&) = nullptr;
  const kernel_traits* by_register = nullptr;
  std::int64_t register_rows = 0;

  // Whether it can take a row of this length without the help of pass_runner.
  [[nodiscard]] LANEWISE_FOLDS bool covers(std::int64_t columns, bool in_place) const noexcept {
    return takes_partial || (columns >= block && (!in_place || (columns & (block - 1)) == 0));
  }
};

struct kernel : kernel_traits {
  void (*run)(const kernel&, const pass&);
  const void* op;
  const void* const* formats;  // one for each tensor; see format_address
  std::int64_t room;           // see usual_room
  dry_run* dry = nullptr;      // if not null, it checks the results, and none is stored

  LANEWISE_FOLDS void use_registers() noexcept {
    run = run_by_register;
    static_cast<kernel_traits&>(*this) = *by_register;
  }
};

// As a float of any size, these bytes are near 1, where no op takes its rare path.
inline constexpr std::uint8_t float_padding = 0x3f;

// The loop of every kernel. step(column) does one block, seek(column) is told of a step that does
// not follow the one before, and next_row() of a new row.
//
// What is left of a row after its whole blocks is its tail, of which there are two kinds. Both go
// through the same arithmetic as the rest, so a result never depends on its position.
//   Overlapping: one more whole block ends with the row. With blocks of 32, a row of 70 is done as
//     0 to 31, 32 to 63, and 38 to 69. That takes a row of at least a block, which is not in place.
//   Partial: only the tail's own elements are loaded and stored, and the other lanes hold padding.
//     partial(column, n) does that, if the kernel has it, and else pass_runner::run_padded.
template <std::int64_t Block, class Step, class Seek, class NextRow, class Partial = std::nullptr_t>
LANEWISE_INLINE void each_block(const pass& p, const Step& step, const Seek& seek,
                                const NextRow& next_row, const Partial& partial = {}) {
  const std::int64_t columns = p.columns;
  const std::int64_t last = columns - Block;
  std::int64_t rows = p.rows;
  if constexpr (requires { partial(0, 0); }) {
    if (last < 0 || (p.in_place && (columns & (Block - 1)) != 0)) [[unlikely]] {
      for (;; next_row()) {
#pragma GCC unroll 1
        for (std::int64_t at = 0; at < columns; at += Block) partial(at, columns - at);
        if (--rows == 0) return;
      }
    }
  }
  // One copy of the step serves the tail too, as it may be long.
  for (std::int64_t left = last;;) {
#ifdef __clang__
#pragma nounroll
#endif
    do {
      step(last - left);
      left -= Block;
#if defined(__aarch64__) && defined(__clang__)
      __asm__("" : "+r"(left));  // or Clang would keep the old value too, and compare that
#endif
    } while (left >= 0);
    if (Block > 1 && left != -Block) {
      seek(last);
      left = 0;
    } else if (--rows != 0) {
      next_row();
      left = last;
    } else {
      return;
    }
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
