// exp with one term fewer, or with a table of 2^(i / 32) and a quadratic where registers hold one.
#pragma once

#include "../../core/config.hpp"
#include "../exp.hpp"
#include "fast_op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct fast_exp {
  template <class B>
  static constexpr bool suits = true;

  alignas(64) static constexpr float powers[32] = {
      0x1.000000p+0f, 0x1.059b0ep+0f, 0x1.0b5586p+0f, 0x1.11301ep+0f, 0x1.172b84p+0f,
      0x1.1d4874p+0f, 0x1.2387a6p+0f, 0x1.29e9e0p+0f, 0x1.306fe0p+0f, 0x1.371a74p+0f,
      0x1.3dea64p+0f, 0x1.44e086p+0f, 0x1.4bfdaep+0f, 0x1.5342b6p+0f, 0x1.5ab07ep+0f,
      0x1.6247ecp+0f, 0x1.6a09e6p+0f, 0x1.71f75ep+0f, 0x1.7a1148p+0f, 0x1.82589ap+0f,
      0x1.8ace54p+0f, 0x1.93737cp+0f, 0x1.9c4918p+0f, 0x1.a5503cp+0f, 0x1.ae89fap+0f,
      0x1.b7f770p+0f, 0x1.c199bep+0f, 0x1.cb720ep+0f, 0x1.d5818ep+0f, 0x1.dfc974p+0f,
      0x1.ea4afap+0f, 0x1.f50766p+0f};

  template <class B>
  LANEWISE_INLINE static floats<B> reduced(const floats<B>& x, const floats<B>& n) {
    return fnma(n, ln2_low, fnma(n, ln2_high, x));
  }

  template <class B>
  LANEWISE_INLINE static floats<B> near_zero(const floats<B>& x, const floats<B>& n) {
    return polynomial(reduced(x, n), 1.0f, 0x1.fffff6p-1f, 0x1.fffdc6p-2f, 0x1.555a8p-3f,
                      0x1.573a2p-5f, 0x1.0f9fbp-7f);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    if constexpr (B::has_exponent_ops) {
      constexpr float shifter = integer_shifter / 32;
      const floats<B> z = lanewise::fma(x, inverse_ln2, shifter);
      const floats<B> n = z - shifter;
      const floats<B> r = reduced(x, n);
      const floats<B> power = look_up(powers, bits_of(z));
      const floats<B> p =
          lanewise::fma(power * r, polynomial(r, 0x1.0000f6p0f, 0x1.fffffep-2f), power);
      return scale_by(capped(p, 4), n);  // the cap serves as in exp_kernel
    } else {
      return exp_kernel<fast_exp>::evaluate(x);
    }
  }
};

}  // namespace detail::inline LANEWISE_ISA

namespace fast::inline LANEWISE_ISA {
inline constexpr detail::fast_op<detail::fast_exp, detail::exp_op> exp{};
}
}  // namespace lanewise
