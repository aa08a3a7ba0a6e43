// What every op shares: the ways to call it, and what it does to plain integers.
#pragma once

#include <concepts>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/functions.hpp"
#include "../lanes/lanes.hpp"
#include "../lanes/primitives.hpp"
#include "../lanes/scalar.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// An op derives from op<Self> and defines evaluate() for float lanes and for double lanes.
template <class Self>
struct op {
  template <std::floating_point T, class B>
  LANEWISE_INLINE lanes<T, B> operator()(const lanes<T, B>& x) const {
    return static_cast<const Self&>(*this).evaluate(x);
  }

  // A double is computed as a double, and any other number as a float.
  template <number N>
  LANEWISE_INLINE auto operator()(N x) const {
    using T = std::conditional_t<std::same_as<N, double>, double, float>;
    return (*this)(lanes<T, scalar>{x}).raw.at[0];
  }
};

template <class F>
concept library_op = std::derived_from<F, op<F>>;

// A library op, or a user's functor that takes lanes V and gives lanes V or a number.
template <class F, class V>
concept functor_on = requires(const F& f, const V& x) {
  { f(x) } -> std::convertible_to<V>;
};

// An op that is exact on integers can only change their sign, and so can a chain of such ops.
struct sign_rule {
  bool strip;  // first take the magnitude
  bool flip;   // then negate

  [[nodiscard]] constexpr sign_rule then(sign_rule next) const {
    return next.strip ? next : sign_rule{strip, flip != next.flip};
  }
};

template <class F>
concept exact_on_integers = library_op<F> && requires { sign_rule{F::on_integers}; };

}  // namespace lanewise::detail::inline LANEWISE_ISA
