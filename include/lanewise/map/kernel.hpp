// A call's inner loop with its types erased, so that the loops around it are compiled once.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr std::int64_t max_block = 64;
inline constexpr std::int64_t max_element_size = 16;

// A set of operands, with one bit for each.
using operand_set = std::uint32_t;

LANEWISE_FOLDS constexpr bool contains(operand_set set, int operand) noexcept {
  return (set >> operand & 1U) != 0;
}

// The inputs whose rows are not contiguous, but which a kernel can still read where they lie.
struct sparse_inputs {
  operand_set constant = 0;     // one element stands for a whole row
  operand_set alternating = 0;  // every second element, as one channel of two

  [[nodiscard]] LANEWISE_FOLDS operand_set both() const noexcept { return constant | alternating; }

  // From one column of an operand to the next, in elements.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t stride(int operand) const noexcept {
    return contains(constant, operand) ? 0 : contains(alternating, operand) ? 2 : 1;
  }
};

// One run of a kernel, over rows of contiguous elements. The arrays have an entry for each operand.
//
// A row has at least one block. If it ends in less than a block, the kernel moves that last block
// back to overlap the one before, so such rows cannot be in place.
struct pass {
  std::byte* const* at;
  std::int64_t columns;
  std::int64_t rows = 1;
  const std::int64_t* pitches = nullptr;  // bytes from row to row
  sparse_inputs sparse{};
  // If not null, each input is prefetched this many bytes further on.
  const std::int64_t* lookaheads = nullptr;
  bool stream = false;  // bypass the cache; only for whole blocks of aligned outputs
};

// Whether a pass may have rows of this length.
LANEWISE_FOLDS bool covers_row(std::int64_t block, std::int64_t columns, bool in_place) noexcept {
  return columns >= block && (!in_place || (columns & (block - 1)) == 0);
}

struct dry_run;

struct kernel {
  void (*run)(const kernel&, const pass&);
  const void* op;
  const void* const* formats;  // one for each tensor; see format_address
  std::int64_t block;          // elements that it takes at once: a power of two, up to max_block
  sparse_inputs takes;         // inputs that may be so in a pass
  operand_set pads_with_ones;  // inputs whose partial blocks are filled with float_padding, not 0
  // If not null, the same with a block of one register, for short rows that `block` does not
  // divide.
  void (*run_by_register)(const kernel&, const pass&) = nullptr;
  std::int64_t register_block = 0;
  dry_run* dry = nullptr;  // if not null, it checks the results, and none is stored

  // Whether that one is quicker for rows of this length.
  [[nodiscard]] LANEWISE_FOLDS bool prefers_registers(std::int64_t columns) const noexcept {
    return run_by_register != nullptr && columns >= register_block && columns < 8 * block &&
           (columns & (block - 1)) != 0;
  }
  [[nodiscard]] LANEWISE_FOLDS kernel by_register() const noexcept {
    return {run_by_register, op, formats, register_block, {takes.constant}, pads_with_ones};
  }
};

// As a float of any size, these bytes are near 1, where no op takes its rare path.
inline constexpr std::uint8_t float_padding = 0x3f;

// Calls step(column) for each block of a pass, and next_row() between the rows.
template <std::int64_t Block, class Step, class NextRow>
LANEWISE_INLINE void each_block(const pass& p, const Step& step, const NextRow& next_row) {
  const std::int64_t last = p.columns - Block;
  for (std::int64_t rows = p.rows, column = 0;;) {
    do {
      step(column);
      column += Block;
    } while (column <= last);
    if (Block > 1 && column != last + Block) {
      column = last;
    } else if (--rows != 0) {
      next_row();
      column = 0;
    } else {
      return;
    }
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
