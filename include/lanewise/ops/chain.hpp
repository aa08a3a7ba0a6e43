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

  [[nodiscard]] constexpr int integer_bits(int bits) const
    requires integer_op<F> && integer_op<G>
  {
    const int between = first.integer_bits(bits);
    return between == 0 ? 0 : second.integer_bits(between);
  }
};

// The bits of the values that go into the last op, or 0 if they are not integers. The last op's
// own result may saturate and truncate, as the output does, unless that is a bool: 0.5 is true.
template <class Op>
constexpr int bits_into_last(const Op& op, int bits, bool writes_bool) {
  return writes_bool && op.integer_bits(bits) == 0 ? 0 : bits;
}
template <class F, class G>
constexpr int bits_into_last(const chain<F, G>& op, int bits, bool writes_bool) {
  const int between = op.first.integer_bits(bits);
  return between == 0 ? 0 : bits_into_last(op.second, between, writes_bool);
}

template <class Op>
inline constexpr bool has_parameters = requires { requires Op::parameter_count != 0; };
template <class F, class G>
inline constexpr bool has_parameters<chain<F, G>> = has_parameters<F> || has_parameters<G>;

// Whether bits_into_last depends on numbers that are known only at run time, whatever the output.
template <class Op>
inline constexpr bool has_parameters_before_last = false;
template <class F, class G>
inline constexpr bool has_parameters_before_last<chain<F, G>> =
    has_parameters<F> || has_parameters_before_last<G>;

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
