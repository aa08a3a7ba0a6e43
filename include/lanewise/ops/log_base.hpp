// What log2 and log10 share. With x = 2^e * (1 + f) and f from -0.33 to 0.35, the logarithm is
//   e * of_two + f * slope + f * bend(f),
// where of_two is the logarithm of 2. The first two terms may cancel, so their sum is kept as a
// high and a low part.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Any logarithm of a zero, a negative number, an infinity or a NaN.
template <class B>
LANEWISE_INLINE floats<B> log_of_special(const floats<B>& x) {
  const ints<B> bits = bits_of(x);
  return from_bits(
      select((bits & INT32_MAX) == 0, sign_bit | infinity_bits, select(bits < 0, nan_bits, bits)));
}

// Base has slope, bend(f), and of_two_high and of_two_low, the first exact when multiplied by e.
template <class Base>
struct log_base_kernel {
  using rare_test = not_positive_normal;

  // The logarithm of x / 2^lower.
  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x, int lower = 0) {
    const ints<B> field = (bits_of(x) - __builtin_bit_cast(std::int32_t, 0.671875f)) & -(1 << 23);
    const floats<B> f = from_bits(bits_of(x) - field) - 1;
    const floats<B> e = convert<float>((field >> 23) - lower);
    floats<B> whole = e;
    if constexpr (Base::of_two_low != 0) whole *= Base::of_two_high;
    const floats<B> total = lanewise::fma(f, Base::slope, whole);
    floats<B> lost = exact_fma<B>(f, Base::slope, whole - total);
    if constexpr (Base::of_two_low != 0) lost = lanewise::fma(e, Base::of_two_low, lost);
    return total + exact_fma(f, Base::bend(f), lost);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    const ints<B> bits = bits_of(x);
    const floats<B> raised = convert<float>(bits);  // x * 2^149, if x is subnormal
    return select(bits > 0 && bits < infinity_bits, common(raised, 149), log_of_special(x));
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
