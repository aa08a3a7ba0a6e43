// From an op as a run-time value to the typed interface's function object.
#pragma once

#include <concepts>
#include <type_traits>

#include "../core/config.hpp"
#include "../ops/list.hpp"
#include "descriptor.hpp"
#include "unary_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class Op>
LANEWISE_INLINE Op op_with_parameters([[maybe_unused]] const unary_descriptor& given) {
  if constexpr (std::same_as<Op, clamp_op>) {
    return {{}, given.parameters[0], given.parameters[1], given.lost[0], given.lost[1]};
  } else if constexpr (Op::parameter_count == 2) {
    return {{}, given.parameters[0], given.parameters[1]};
  } else if constexpr (Op::parameter_count == 1) {
    return {{}, given.parameters[0]};
  } else {
    return {};
  }
}

// Returns visit(function object).
template <class Visit>
LANEWISE_INLINE auto visit_op(const unary_descriptor& given, const Visit& visit) {
  return visit_op_type(given.op, [&]<class Op>(std::type_identity<Op>) {
    return visit(op_with_parameters<Op>(given));
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
