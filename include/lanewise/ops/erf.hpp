// For a = |x| below a split, erf(a) is an odd polynomial. From there up it is
// 1 - erfc(split) * 2^y, where y is a polynomial in a - split, taken as a whole n and a rest r.
// Worst error: 0.936 ULP, at 0x1.dfa9ccp-1.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct erf_op : op<erf_op> {
  static constexpr bool is_long = true;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    constexpr float split = 0.9375f;
    const floats<B> a = at_most(absolute(x), 4);
    const floats<B> v = a - split;
    const floats<B> p = polynomial(v, -0x1.d3f47ap1f, -0x1.346be4p0f, -0x1.04907ap-4f,
                                   0x1.f228a2p-7f, -0x1.6e1608p-9f, 0x1.268214p-12f);
    constexpr float shifter = integer_shifter + 127;
    const floats<B> z = lanewise::fma(v, p, shifter);
    const floats<B> r = exact_fma(v, p, shifter - z);
    const floats<B> small = exact_fma(
        careful_polynomial(a * a, 0x1.06eba8p-3f, -0x1.81274p-2f, 0x1.ce2d64p-4f, -0x1.b8012p-6f,
                           0x1.544aa8p-8f, -0x1.a6126cp-11f, 0x1.4f8e44p-14f),
        a, a);
    const floats<B> tail = polynomial(r, 0x1.7aab98p-3f, 0x1.06796p-3f, 0x1.6bdc2ap-5f,
                                      0x1.504f84p-7f, 0x1.d4d04ep-10f, 0x1.00a1c4p-12f);
    return with_sign_of(x, select(a < split, small, fnma(tail, from_bits(bits_of(z) << 23), 1)));
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return platform_math("erf", [](double v) { return __builtin_erf(v); }, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::erf_op erf{};
}
}  // namespace lanewise
