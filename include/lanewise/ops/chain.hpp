// f | g: f, then g, with no encoding between them. Only f may take several inputs.
#pragma once

#include <concepts>
#include <type_traits>

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A chain takes as many inputs as its first functor does, so it has its own operator().
template <class F, class G>
struct chain : op<chain<F, G>> {
  F first;
  G second;

  template <class... X, class V = common_lanes_t<X...>>
    requires requires(const F& f, const G& g, const V& v, const X&... x) {
      { f(as_values<V>(x)...) } -> gives_values<V>;
      g(v);
    }
  LANEWISE_INLINE auto operator()(const X&... x) const {
    const auto result = second(as_values<V>(first(as_values<V>(x)...)));
    if constexpr (number<decltype(result)>) {
      return V(result);
    } else {
      return result;
    }
  }

  template <number... N>
  LANEWISE_INLINE auto operator()(N... x) const {
    using T = std::conditional_t<(std::same_as<N, double> || ...), double, float>;
    return (*this)(lanes<T, scalar>{x}...).raw.at[0];
  }

  template <int Limbs, class B, class... Others>
  [[nodiscard]] LANEWISE_INLINE auto evaluate(const exact_ints<Limbs, B>& x,
                                              const Others&... others) const {
    return second.evaluate(as_values<exact_ints<Limbs, B>>(first.evaluate(x, others...)));
  }
};

template <class F, class G>
inline constexpr bool has_integer_meaning<chain<F, G>> = integer_op<F> && integer_op<G>;

// What some ops ask of exact integer arithmetic, in bits of two's complement.
struct integer_needs {
  int result = 0;  // of their exact result; 0 if that may be no integer
  int lanes = 0;   // to give it truncated and saturated, as an output would; 0 if none can
};

constexpr integer_needs needs_of_inputs(int bits) { return {bits, bits}; }

// With one more op. For example, two int8 inputs need {8, 8}, their sum {9, 8} as `add` saturates,
// and its negation {10, 9}.
template <class Op>
constexpr integer_needs needs_after([[maybe_unused]] const Op& op, integer_needs before) {
  if constexpr (integer_op<Op>) {
    if (before.result == 0) return {};
    const int result = op.integer_bits(before.result);
    return {result, Op::saturates ? before.result : result};
  } else {
    return {};
  }
}

template <class F, class G>
constexpr integer_needs needs_after(const chain<F, G>& op, integer_needs before) {
  return needs_after(op.second, needs_after(op.first, before));
}

// Whether integer_needs::result depends on numbers that are known only at run time.
template <class Op>
inline constexpr bool has_parameters = requires { requires Op::parameter_count != 0; };
template <class F, class G>
inline constexpr bool has_parameters<chain<F, G>> = has_parameters<F> || has_parameters<G>;

// Whether integer_needs::lanes does.
template <class Op>
inline constexpr bool parameters_set_lanes = requires { requires !Op::saturates; };
template <class F, class G>
inline constexpr bool parameters_set_lanes<chain<F, G>> =
    has_parameters<F> || parameters_set_lanes<G>;

template <class F>
inline constexpr bool has_library_ops_only = library_op<F>;
template <class F, class G>
inline constexpr bool has_library_ops_only<chain<F, G>> =
    has_library_ops_only<F> && has_library_ops_only<G>;

template <class F, class G>
  requires(library_op<F> || library_op<G>) && std::is_class_v<F> && std::is_class_v<G>
constexpr chain<F, G> operator|(F first, G second) {
  return {{}, static_cast<F&&>(first), static_cast<G&&>(second)};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
