// sigmoid(x) = 1 / (1 + exp(-x)), computed as logistic.hpp describes. The denominator is kept
// as a high and a low part, and the quotient is corrected by its remainder.
// Worst error: 0.902 ULP, at -0x1.763ceep+2.
#pragma once

#include "../core/config.hpp"
#include "logistic.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct sigmoid_op : op<sigmoid_op> {
  static constexpr bool is_long = true;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    const auto [r, power] =
        reduce_logistic(at_most(at_least(x, -vanishing_exponent), saturating_logit));
    const floats<B> slope = exp_minus_slope(r, raised_one);
    const floats<B> high = lanewise::fma(slope, r, power + raised_one);
    const floats<B> low = exact_fma(slope, r, (raised_one - high) + power);
    const floats<B> inverse = 1 / high;
    const floats<B> loss = fnma(inverse, low, exact_fnma<B>(inverse, high, 1));
    return lanewise::fma(inverse, loss, inverse) * power;
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return times_sigmoid<B>(1, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::sigmoid_op sigmoid{};
}
}  // namespace lanewise
