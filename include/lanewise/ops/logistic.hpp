// What sigmoid, silu and gelu_tanh share. With n = round(x / ln 2) and r = x - n ln 2,
//   sigmoid(x) = 2^n / (2^n + exp(-r)),
// which overflows on neither side. Both sides of the quotient are raised by 2^headroom.
#pragma once

#include "../core/config.hpp"
#include "exp.hpp"
#include "op.hpp"
#include "power_of_two.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr float raised_one = 1 / undo_headroom;

template <class B>
struct logistic_argument {
  floats<B> r;
  floats<B> power;  // 2^(n + headroom)
};

// From here up, sigmoid rounds to 1.
inline constexpr float saturating_logit = 18;

// For x from -vanishing_exponent to saturating_logit.
template <class B>
LANEWISE_INLINE logistic_argument<B> reduce_logistic(const floats<B>& x) {
  const auto [n, power] = nearest_power_of_two<headroom>(x);
  return {fnma(n, ln2_rest, exact_fnma<B>(n, ln2, x)), power};
}

// The 1 in exp(-r) = 1 + r * slope is added last, as it would swallow a 2^n below 2^-23.
template <class B>
LANEWISE_INLINE floats<B> logistic_denominator(const floats<B>& power, const floats<B>& r) {
  return exact_fma(exp_minus_slope(r, raised_one), r, power) + raised_one;
}

// factor * sigmoid(x) on doubles. Where exp(x) vanishes, so does the result, whatever the factor.
template <class B>
LANEWISE_INLINE lanes<double, B> times_sigmoid(const lanes<double, B>& factor,
                                               const lanes<double, B>& x) {
  const lanes<double, B> t = exp_op::evaluate(-absolute(x));
  return select(x < 0, greater_of(factor, -1e3) * t, factor) / (1 + t);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
