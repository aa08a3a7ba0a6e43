// exp2(x) = 2^n * 2^r, where n = round(x) and r = x - n.
// Worst error: 0.879 ULP, at -0x1.f9fc6ap+6.
#pragma once

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct exp2_op : op<exp2_op> {
  static constexpr bool is_long = true;
  using rare_test = magnitude_above<0x42fa0000>;  // 125: up to here the result is normal

  template <class B>
  LANEWISE_INLINE static floats<B> near_zero(const floats<B>& r) {
    return exact_fma<B>(polynomial(r, 0x1.62e43p-1f, 0x1.ebfbdcp-3f, 0x1.c6af7cp-5f, 0x1.3b2dep-7f,
                                   0x1.5f083p-10f, 0x1.416b5cp-13f),
                        r, 1);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x) {
    const floats<B> z = x + integer_shifter;
    return from_bits(bits_of(near_zero(x - (z - integer_shifter))) + (bits_of(z) << 23));
  }

  // Moves x by 64 into the common range, and scales the result back.
  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    const auto is_low = x < 0;
    const floats<B> moved = common(bounded(x, 151) + select(is_low, 64, -64));
    // The factor of 0 spares a product that underflows, which is slow on some chips.
    return moved * select(is_low, select(x < -151, 0, 0x1p-64f), select(is_nan(x), x, 0x1p64f));
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    if constexpr (B::has_exponent_ops) {
      // Where x is so large that r is wrong, the cap lets n alone decide the result.
      const floats<B> n = (x + integer_shifter) - integer_shifter;
      return scale_by(capped(near_zero(x - n), 2), n);
    } else {
      return patched<exp2_op>(x);
    }
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return platform_math("exp2", [](double v) { return __builtin_exp2(v); }, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::exp2_op exp2{};
}
}  // namespace lanewise
