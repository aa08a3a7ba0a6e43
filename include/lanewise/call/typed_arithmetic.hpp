// The arithmetic of a call whose op and formats are types, so that only the kernels which it may
// need are compiled.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../ops/bitwise.hpp"
#include "../ops/chain.hpp"
#include "../ops/identity.hpp"
#include "../ops/op.hpp"
#include "arithmetic.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class...>
struct type_list {};

// Within a function, Clang 16 cannot evaluate a member's default that reads another member.
template <class Op>
inline constexpr Op default_op{};

template <class... View>
using formats_of = type_list<typename View::format_type...>;

// These give a T for each entry of a pack.
template <class T, std::size_t>
using repeated = T;
template <class V, class>
using lanes_for = V;

// Whether a functor takes lanes X, and gives one or two results of lanes V.
template <class Op, class V, class... X>
concept takes_lanes = functor_on<Op, V, X...> || pair_functor_on<Op, V, X...>;

// Whether it does, and one of its results is a mask.
template <class Op, class V, class... X>
consteval bool gives_a_mask() {
  if constexpr (functor_on<Op, V, X...>) {
    return any_mask<std::remove_cvref_t<std::invoke_result_t<const Op&, const X&...>>>;
  } else if constexpr (pair_functor_on<Op, V, X...>) {
    using pair = std::remove_cvref_t<std::invoke_result_t<const Op&, const X&...>>;
    return any_mask<std::remove_cv_t<decltype(pair::first)>> ||
           any_mask<std::remove_cv_t<decltype(pair::second)>>;
  } else {
    return false;
  }
}

// In and Out are lists of formats. A norm's weights are inputs that the op does not take.
template <class B, class Op, ending End, class In, class Out, class... Weights>
class typed_arithmetic;

template <class B, class Op, ending End, class... In, class... Out, class... Weights>
class typed_arithmetic<B, Op, End, type_list<In...>, type_list<Out...>, Weights...> {
  static constexpr format_facts inputs = ((facts_of<In> | ...) | ... | facts_of<Weights>);
  static constexpr format_facts outputs = (facts_of<Out> | ...);

  // A generic lambda is tried only on lanes that it may get, since others may not compile.
  static constexpr op_facts facts = [] {
    op_facts found{{}, false, true, std::same_as<Op, identity_op>};
    using Floats = real_lanes<B, float>;
    using Doubles = real_lanes<B, double>;
    constexpr bool has_double =
        choose_arithmetic(inputs, outputs, {}, End).kind == lane_kind::doubles;
    if constexpr (inputs.has_wide && inputs.integer_bits == 0) {
      using V = std::conditional_t<has_double, Doubles, Floats>;
      found.gives_mask = gives_a_mask<Op, V, lanes_for<V, In>...>();
    }
    return found;
  }();

  // Only where narrow lanes may be, so that no other call has a second kernel.
  static constexpr bool tries_narrow = B::width > 1 && has_library_ops_only<Op> &&
                                       (inputs.integer_bits != 0 || computes_halves<B>);
  static constexpr narrow_needs narrow_needs_of([[maybe_unused]] const Op& op) {
    if constexpr (tries_narrow) return needs_after(op, narrow_needs_of_inputs(inputs.integer_bits));
    return {};
  }

  static constexpr arithmetic choose(integer_needs needs, narrow_needs narrow) {
    op_facts own = facts;
    own.needs = needs;
    own.narrow = narrow;
    if constexpr (choose_arithmetic(inputs, outputs, facts, End).kind == lane_kind::doubles &&
                  !has_library_ops_only<Op>) {
      using V = real_lanes<B, double>;
      own.takes_doubles = takes_lanes<Op, V, lanes_for<V, In>...>;
    }
    return choose_arithmetic(inputs, outputs, own, End);
  }

 public:
  // With the op's default parameters.
  static constexpr arithmetic usual = [] {
    if constexpr (integer_op<Op>) {
      return choose(needs_after(default_op<Op>, needs_of_inputs(inputs.integer_bits)),
                    narrow_needs_of(default_op<Op>));
    } else if constexpr (tries_narrow && inputs.narrow_lanes == lane_set(narrow_lane::float16)) {
      return choose({}, narrow_needs_of(default_op<Op>));
    } else {
      return choose({}, {});
    }
  }();

  // If those parameters have no integer meaning.
  static constexpr arithmetic inexact = choose({}, {});

  // Whether other parameters may ask for other lanes.
  static constexpr bool varies =
      usual.kind == lane_kind::integers &&
      (End == ending::stored && !outputs.has_bool ? parameters_set_lanes<Op> : has_parameters<Op>);

  // Returns visit.operator()<How>(), which is a status.
  template <class Visit>
  LANEWISE_FOLDS static auto visit([[maybe_unused]] const Op& op, const Visit& visit) {
    if constexpr (varies && integers_only<Op>) {
      const arithmetic wanted =
          choose(needs_after(op, needs_of_inputs(inputs.integer_bits)), narrow_needs_of(op));
      if (wanted.kind != lane_kind::integers) return status{errc::unsupported, bitwise_refusal};
      return visit_arithmetic<usual, in_integers(max_exact_bits)>(wanted, visit);
    } else if constexpr (varies) {
      return visit_arithmetic<usual, in_integers(max_exact_bits), inexact>(
          choose(needs_after(op, needs_of_inputs(inputs.integer_bits)), narrow_needs_of(op)),
          visit);
    } else if constexpr (usual.narrow == narrow_lane::float16 && has_parameters<Op>) {
      return visit_arithmetic<usual, inexact>(choose({}, narrow_needs_of(op)), visit);
    } else {
      return visit.template operator()<usual>();
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
