// gelu(x) = x / 2 * (1 + erf(x / sqrt 2)) = max(x, 0) - a / 2 * erfc(a / sqrt 2), where a = |x|.
// The second form cancels nowhere. In it,
//   erfc(a / sqrt 2) = exp(-a^2 / 2) / (1 + a + a * m),
// where m is a rational function of a, so small that its own roundings hardly show. Those of a^2
// and of the divisor would, so each has a low part, and the quotient is corrected by its remainder.
// Worst error: 1.498 ULP, at -0x1.d93e9p+0.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"
#include "power_of_two.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct gelu_op : op<gelu_op> {
  static constexpr bool is_long = true;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    const floats<B> a = at_most(absolute(x), 14.84f);  // where a^2 / 2 is vanishing_exponent
    const floats<B> p =
        polynomial(a, -0x1.8c7c86p4f, -0x1.3b5eeep2f, 0x1.55961ap1f, 0x1.827e02p0f, 0x1.0360c8p-2f);
    const floats<B> q =
        polynomial(a, 0x1.ea6be4p6f, 0x1.ad035p6f, 0x1.66162p5f, 0x1.3cf0aep3f, 1.0f);
    const floats<B> m = p / q;

    // exp(-a^2 / 2) = 2^n * exp(-r) = 2^n * (1 - drop)
    const floats<B> half = a * 0.5f;
    const floats<B> half_square = half * a;
    const auto [n, power] = nearest_power_of_two<headroom, -1>(half_square);
    const floats<B> r =
        exact_fma<B>(n, ln2, half_square) - fnma(n, ln2_rest, exact_fnma(half, a, half_square));
    const floats<B> scaled = a * power;

    const floats<B> divisor = lanewise::fma(a, m, a + 1);
    const floats<B> inverse = 1 / divisor;
    const floats<B> divisor_low = exact_fma(a, m, (1 - divisor) + a);
    const floats<B> drop = fnma(r * r, exp_minus_bend(r), r);
    const floats<B> ratio = scaled * inverse;
    const floats<B> rough = fnma(ratio, drop, ratio);
    const floats<B> rest = exact_fnma(scaled, drop, exact_fnma(rough, divisor, scaled));
    const floats<B> tail = lanewise::fma(fnma(rough, divisor_low, rest), inverse, rough);
    return exact_fnma<B>(tail, undo_headroom / 2, at_least(x, -0.0f));
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    const lanes<double, B> limited = greater_of(x, -40);
    return limited * 0.5 *
           platform_math(
               "erfc", [](double v) { return __builtin_erfc(v); }, limited * -0.7071067811865476);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::gelu_op gelu{};
}
}  // namespace lanewise
