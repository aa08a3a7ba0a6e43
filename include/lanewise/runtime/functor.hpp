// A typed op or a user's lambda in a workload, which learns its number of inputs at run time.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../call/call.hpp"
#include "../call/typed_arithmetic.hpp"
#include "../core/config.hpp"
#include "../ops/chain.hpp"
#include "../ops/op.hpp"
#include "descriptor.hpp"
#include "fold_descriptor.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class Op>
concept typed_op = std::is_class_v<Op> && !any_descriptor<Op>;

// The outputs of a functor when it is given so many lanes V: 1 or 2, or 0 if it does not take them.
template <class Op, class V, std::size_t... Index>
consteval int outputs_for(std::index_sequence<Index...>) {
  if constexpr (integers_only<Op>) {
    return sizeof...(Index) == 2 ? 1 : 0;
  } else if constexpr (functor_on<Op, V, repeated<V, Index>...>) {
    return 1;
  } else {
    return pair_functor_on<Op, V, repeated<V, Index>...> ? 2 : 0;
  }
}

// What a job needs to know of a functor.
struct functor_facts {
  const void* op;
  std::int8_t outputs_on_floats[max_inputs];  // for 1 input, for 2, and so on
  std::int8_t outputs_on_doubles[max_inputs];
  bool gives_mask[max_inputs];
  bool only_converts;
  bool is_bitwise;
  integer_needs (*needs_after)(const void* op, integer_needs before);
};

// Floats and Doubles are the back end's lanes types. The result borrows the functor.
template <class Floats, class Doubles, class Op>
functor_facts facts_of_functor(const Op& op) noexcept {
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    constexpr bool takes_floats =
        (... || (outputs_for<Op, Floats>(std::make_index_sequence<Index + 1>{}) != 0));
    static_assert(takes_floats,
                  "lanewise: a functor must take and return lanes: write [](auto v) { ... }");
    constexpr auto gives_mask = []<std::size_t... Input>(std::index_sequence<Input...>) {
      return gives_a_mask<Op, Floats, repeated<Floats, Input>...>();
    };
    return functor_facts{&op,
                         {outputs_for<Op, Floats>(std::make_index_sequence<Index + 1>{})...},
                         {outputs_for<Op, Doubles>(std::make_index_sequence<Index + 1>{})...},
                         {gives_mask(std::make_index_sequence<Index + 1>{})...},
                         std::same_as<Op, identity_op>,
                         integers_only<Op>,
                         [](const void* erased, integer_needs before) {
                           return needs_after(*static_cast<const Op*>(erased), before);
                         }};
  }(std::make_index_sequence<max_inputs>{});
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
