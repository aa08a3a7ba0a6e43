// Decides which operands a kernel takes where they lie, and which must be staged.
#pragma once

#include <cstdint>

#include "../call/call.hpp"
#include "../core/config.hpp"
#include "kernel.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The operands of a call, without their addresses.
struct operand_list {
  const std::int64_t* sizes;  // of their elements
  int inputs;
  int tensors;
  int count;

  [[nodiscard]] LANEWISE_FOLDS operand_set all() const noexcept { return (1U << count) - 1; }
  [[nodiscard]] LANEWISE_FOLDS operand_set outputs() const noexcept {
    return (1U << tensors) - (1U << inputs);
  }

  // Those whose step is `times` their element's size.
  [[nodiscard]] LANEWISE_FOLDS operand_set stepping_by(const std::int64_t* steps,
                                                       std::int64_t times) const noexcept {
    operand_set found = 0;
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) found |= operand_set{steps[i] == times * sizes[i]} << i;
    return found;
  }
};

struct row_classes {
  sparse_operands sparse;
  operand_set staged;  // all that are neither contiguous nor sparse
  bool by_register;    // for the kernel's loop over single registers, which then stages none
};

// `steps` has each operand's bytes from column to column. With `has_pair`, the second output lies
// between the elements of the first.
LANEWISE_FOLDS row_classes classify_rows(const kernel_traits& k, const operand_list& operands,
                                         const std::int64_t* steps, std::int64_t columns,
                                         bool in_place, bool has_pair = false) noexcept {
  const operand_set others = operands.all() & ~operands.stepping_by(steps, 1);
  const bool is_ragged = (columns & (k.block - 1)) != 0;
  if (others == 0) {
    return {
        {}, 0, is_ragged && columns < k.register_rows && k.by_register->covers(columns, in_place)};
  }
  const operand_set constant = operands.stepping_by(steps, 0);
  const operand_set alternating =
      others == constant ? 0
                         : operands.stepping_by(steps, 2) & (has_pair ? ~0U : ~operands.outputs());
  const auto for_loop = [&](const kernel_traits& loop, bool by_register) -> row_classes {
    const operand_set taken = columns < loop.block ? 0 : alternating & loop.takes.alternating;
    const bool is_by_row = constant == loop.takes_by_row && (taken & ~operands.outputs()) == 0;
    const sparse_operands sparse{is_by_row ? constant : constant & loop.takes.constant, taken};
    return {sparse, others & ~sparse.both(), by_register};
  };
  const row_classes by_block = for_loop(k, false);
  if (columns >= k.register_rows || (by_block.staged == 0 && !is_ragged)) return by_block;
  const row_classes by_register = for_loop(*k.by_register, true);
  return by_register.staged == 0 && k.by_register->covers(columns, in_place) ? by_register
                                                                             : by_block;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
