// sin and cos with one polynomial, after reducing modulo pi to a single float.
#pragma once

#include "../../core/config.hpp"
#include "../../lanes/patch.hpp"
#include "../angle.hpp"
#include "../sin.hpp"
#include "fast_op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <int Turns>
struct fast_sine {
  template <class B>
  static constexpr bool suits = B::has_fma;

  using rare_test = typename sine_op<Turns>::rare_test;

  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x) {
    constexpr float inverse_pi = two_over_pi / 2;
    const floats<B> z = Turns == 0 ? lanewise::fma(x, inverse_pi, integer_shifter)
                                   : lanewise::fma(x, inverse_pi, 0.5f) + integer_shifter;
    const floats<B> whole = z - integer_shifter;
    const floats<B> n = Turns == 0 ? whole : whole - 0.5f;
    const floats<B> r =
        fnma(n, 2 * half_pi_low, fnma(n, 2 * half_pi_middle, fnma(n, 2 * half_pi_high, x)));
    const floats<B> s = r * r;
    const floats<B> p =
        polynomial(s, -0x1.55554cp-3f, 0x1.110edp-7f, -0x1.9f6df4p-13f, 0x1.5d9318p-19f);
    // Adding 0 makes the cube of -0 positive, so that the sum is -0.
    const floats<B> y = lanewise::fma(lanewise::fma(r, s, 0), p, r);
    return from_bits(bits_of(y) ^ (bits_of(z) << 31));
  }

  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    return sine_op<Turns>::rare(x);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return patched<fast_sine>(x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

namespace fast::inline LANEWISE_ISA {
inline constexpr detail::fast_op<detail::fast_sine<0>, detail::sine_op<0>> sin{};
inline constexpr detail::fast_op<detail::fast_sine<1>, detail::sine_op<1>> cos{};
}  // namespace fast::inline LANEWISE_ISA
}  // namespace lanewise
