// gelu_tanh(x) = x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))) = x * sigmoid(v), where
// v = x * (linear + cubic * x^2). In the tail v reaches -106 and any error in it is the result's
// relative error, so it is kept as a high and a low part.
// Worst error: 1.987 ULP, at -0x1.fe8756p-10.
#pragma once

#include "../core/config.hpp"
#include "logistic.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct gelu_tanh_op : op<gelu_tanh_op> {
  static constexpr bool is_long = true;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    constexpr float linear_high = 0x1.9884p0f;  // so short that subtracting the factor is exact
    constexpr float linear_low = 0x1.4cf50ep-18f;
    constexpr float cubic_high = 0x1.2444f2p-4f;
    constexpr float cubic_low = 0x1.49b16ap-29f;
    // At the lower limit v is -vanishing_exponent. From the upper one on, the result is x.
    const floats<B> limited = at_most(at_least(x, -10.915f), 5.2f);

    const floats<B> square = limited * limited;
    const floats<B> factor = lanewise::fma(square, cubic_high, linear_high);
    floats<B> factor_low = exact_fma<B>(square, cubic_high, linear_high - factor);
    factor_low = fnma(exact_fnma(limited, limited, square), cubic_high, factor_low);
    factor_low += lanewise::fma(square, cubic_low, linear_low);

    const floats<B> v = limited * factor;
    const auto [n, power] = nearest_power_of_two<headroom>(v);
    const floats<B> excess =
        fnma(limited, factor_low, lanewise::fma(n, ln2_rest, exact_fnma(limited, factor, v)));
    const floats<B> r = exact_fnma<B>(n, ln2, v) - excess;
    return select(x > 5.2f, x, limited * power / logistic_denominator(power, r));
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return times_sigmoid(x, x * lanewise::fma(x * x, 0.07135481627260025, 1.5957691216057308));
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::gelu_tanh_op gelu_tanh{};
}
}  // namespace lanewise
