// What every op shares: the ways to call it, and what it does to plain integers.
#pragma once

#include <concepts>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/exact_ints.hpp"
#include "../lanes/functions.hpp"
#include "../lanes/lanes.hpp"
#include "../lanes/primitives.hpp"
#include "../lanes/scalar.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class M>
concept any_mask = std::same_as<M, mask<typename M::value_type, typename M::backend>>;

// What a functor gave, as values V for an encoder or the next op. A mask becomes 0 or 1.
template <class V, class Result>
LANEWISE_INLINE decltype(auto) as_values(const Result& result) {
  if constexpr (std::same_as<Result, V>) {
    return result;
  } else if constexpr (any_mask<Result>) {
    return select(result, V(1), V(0));
  } else {
    return V(result);
  }
}

template <class Result, class V>
concept gives_values = std::convertible_to<Result, V> || any_mask<std::remove_cvref_t<Result>>;

// An op derives from op<Self, Inputs>, and defines `evaluate` for float lanes and for double lanes.
// It may redefine the constants below.
//
// An op with an integer meaning also has `integer_bits(bits)`: how many bits its exact result
// needs, if each input has that many, or 0 if the result is not an integer after all. Its
// `evaluate` must then take exact_ints too. narrow_needs.hpp lists the ops that also run on lanes
// of 8 or 16 bits.
template <class Self, int Inputs = 1>
struct op {
  using self = Self;
  static constexpr int inputs = Inputs;
  // The `double` members that a descriptor fills, in order.
  static constexpr int parameter_count = 0;
  // Whether conversions cost little beside it. Workloads then compile it for float and double only.
  static constexpr bool is_long = false;
  // Whether it is a few instructions although it has no integer meaning, and so keeps up with
  // memory.
  static constexpr bool is_light = false;
  // Whether it gives a mask.
  static constexpr bool is_test = false;
  // Whether its integer result is right, once saturated, on lanes that hold only its inputs.
  static constexpr bool saturates = true;

  // Lanes, or lanes and numbers.
  template <class... X, class V = common_lanes_t<X...>>
    requires(sizeof...(X) == Inputs && std::floating_point<typename V::value_type>)
  LANEWISE_INLINE auto operator()(const X&... x) const {
    const auto& self_op = static_cast<const Self&>(*this);
    if constexpr (Self::is_long && std::is_empty_v<Self> &&
                  requires { V::backend::with_literals(self_op, as_values<V>(x)...); }) {
      // All its numbers are coefficients, and a chain has too many to pass as kernel arguments.
      return V::backend::with_literals(self_op, as_values<V>(x)...);
    } else {
      return self_op.evaluate(as_values<V>(x)...);
    }
  }

  // Numbers are computed as doubles if one is a double, and otherwise as floats.
  template <number... N>
    requires(sizeof...(N) == Inputs)
  LANEWISE_INLINE auto operator()(N... x) const {
    using T = std::conditional_t<(std::same_as<N, double> || ...), double, float>;
    return (*this)(lanes<T, scalar>{x}...).raw.at[0];
  }
};

template <class F>
concept library_op = std::same_as<F, typename F::self> && std::derived_from<F, op<F, F::inputs>>;

template <class F>
inline constexpr bool has_integer_meaning = requires(const F& f) { f.integer_bits(0); };

template <class F>
concept integer_op = library_op<F> && has_integer_meaning<F>;

// For ops whose result is no larger than their inputs.
struct keeps_integers {
  static constexpr int integer_bits(int bits) { return bits; }
};

// A library op, or a user's functor, that takes lanes X and gives lanes V, a mask or a number.
template <class F, class V, class... X>
concept functor_on = requires(const F& f, const X&... x) {
  { f(x...) } -> gives_values<V>;
};

// One that gives a std::pair of those, for two outputs.
template <class F, class V, class... X>
concept pair_functor_on = requires(const F& f, const X&... x) {
  requires gives_values<decltype(f(x...).first), V>;
  requires gives_values<decltype(f(x...).second), V>;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
