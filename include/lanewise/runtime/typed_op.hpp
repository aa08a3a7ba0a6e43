// From an op as a run-time value to the typed interface's function object.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "../ops/list.hpp"
#include "descriptor.hpp"
#include "op_enums.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class Op>
LANEWISE_INLINE Op op_with_parameters([[maybe_unused]] const unary_descriptor& given) {
  if constexpr (Op::parameter_count == 2) {
    return {{}, given.parameters[0], given.parameters[1], given.lost[0], given.lost[1]};
  } else if constexpr (Op::parameter_count == 1) {
    return {{}, given.parameters[0]};
  } else {
    return {};
  }
}

// The function object of any op, at offset 0, so that a kernel for just that op can take it too.
struct erased_op {
  alignas(clamp_op) std::byte object[sizeof(clamp_op)];
  std::int32_t which;  // its unary_op or binary_op

  template <class Op>
  [[nodiscard]] LANEWISE_INLINE Op as() const {
    static_assert(sizeof(Op) <= sizeof(object));
    if constexpr (std::is_empty_v<Op>) {
      return {};
    } else {
      return read_element<Op>(object);
    }
  }
};

// One op of a chain. Its first input is the chain's value so far.
struct chain_link {
  erased_op op;
  std::int8_t inputs;  // 3 for `where`
  std::int8_t right;   // the call's input that is its second, which any third follows; else 0

  // Returns visit(std::type_identity<Op>{}).
  template <class Visit>
  LANEWISE_INLINE auto visit_type(const Visit& visit) const {
    if (inputs == 3) return visit(std::type_identity<where_op>{});
    return inputs == 1 ? visit_op_type(unary_op{op.which}, visit)
                       : visit_op_type(binary_op{op.which}, visit);
  }

  // `given` holds the parameters. The op is a unary_op or a binary_op, by its number of inputs.
  chain_link(std::int32_t which, const unary_descriptor& given, int taken, int next) noexcept
      : op{{}, which},
        inputs{static_cast<std::int8_t>(taken)},
        right{static_cast<std::int8_t>(taken == 1 ? 0 : next)} {
    visit_type([&]<class Op>(std::type_identity<Op>) {
      if constexpr (!std::is_empty_v<Op>) write_element(op.object, op_with_parameters<Op>(given));
    });
  }

  // Returns visit(function object).
  template <class Visit>
  LANEWISE_INLINE auto visit(const Visit& visit) const {
    return visit_type([&]<class Op>(std::type_identity<Op>) { return visit(op.as<Op>()); });
  }

  [[nodiscard]] bool is(binary_op which) const noexcept {
    return inputs == 2 && binary_op{op.which} == which;
  }

  [[nodiscard]] bool gives_mask() const noexcept {
    return visit_type([]<class Op>(std::type_identity<Op>) { return Op::is_test; });
  }

  [[nodiscard]] bool is_bitwise() const noexcept {
    return visit_type([]<class Op>(std::type_identity<Op>) { return integers_only<Op>; });
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
