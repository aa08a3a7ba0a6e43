// expm1(x) = (2^n - 1) + 2^n r + 2^n (expm1(r) - r), where n = round(x / ln 2) and r = x - n ln 2.
// The first two terms may cancel, so their sum is kept as a high and a low part.
// Worst error: 0.769 ULP, at 0x1.61a188p+6.
#pragma once

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "exp.hpp"
#include "op.hpp"
#include "power_of_two.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct expm1_op : op<expm1_op> {
  static constexpr bool is_long = true;
  using rare_test = exp_kernel<exp_op>::rare_test;

  // For x from -87 to 87. Only from 16 up can 2^n - 1 lose a bit that matters. -0 gives 0.
  template <bool MayBeLarge, class B>
  LANEWISE_INLINE static floats<B> in_range(const floats<B>& x) {
    const auto [n, power] = nearest_power_of_two<0>(x);
    const floats<B> high = exact_fnma<B>(n, ln2, x);
    const floats<B> low = n * -ln2_rest;
    const floats<B> r = high + low;
    const floats<B> cubic =
        lanewise::fma(r * r * r,
                      polynomial(r, 0x1.555554p-3f, 0x1.5554f8p-5f, 0x1.1112dcp-7f, 0x1.6d3a2cp-10f,
                                 0x1.9e6af4p-13f),
                      low);
    const floats<B> curve = exact_fma(r * 0.5f, r, cubic);
    const floats<B> whole = power - 1;
    const floats<B> total = lanewise::fma(power, high, whole);
    floats<B> lost = whole - total;
    if constexpr (MayBeLarge) lost += (power - whole) - 1;
    return total + lanewise::fma(power, curve, lanewise::fma(power, high, lost));
  }

  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x) {
    return with_sign_of(x, in_range<true>(x));
  }

  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    return exp_kernel<exp_op>::rare(x) - 1;
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return patched<expm1_op>(x);
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return platform_math("expm1", [](double v) { return __builtin_expm1(v); }, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::expm1_op expm1{};
}
}  // namespace lanewise
