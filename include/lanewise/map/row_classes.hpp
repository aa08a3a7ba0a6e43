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
  const operand_set constant = others == 0 ? 0 : operands.stepping_by(steps, 0);
  const bool fits = (others & ~(constant & k.takes.constant)) == 0 ||
                    (others == constant && constant == k.takes_by_row);
  if (columns < k.register_rows && (!fits || (columns & (k.block - 1)) != 0) &&
      (others & ~(constant & k.by_register->takes.constant)) == 0 &&
      k.by_register->covers(columns, in_place)) {
    return {{constant}, 0, true};
  }
  if (fits) return {{constant}, 0, false};
  const operand_set may_alternate = k.takes.alternating & (has_pair ? ~0U : ~operands.outputs());
  const sparse_operands sparse{
      constant & k.takes.constant,
      columns < k.block ? 0 : operands.stepping_by(steps, 2) & may_alternate};
  return {sparse, others & ~sparse.both(), false};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
