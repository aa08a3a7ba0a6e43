// The pieces of an exponential, for the ops that have one inside them.
#pragma once

#include "../core/config.hpp"
#include "exp.hpp"
#include "op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// ln 2 - ln2. With an exact product, x - n * ln2 is exact too, and this hardly changes it.
inline constexpr float ln2_rest = -0x1.05c61p-29f;

// An op whose tail runs into the subnormals carries 2^(n + headroom), which is still normal there,
// and divides by 2^headroom last. So it needs no branch, and rounds to a subnormal only once.
inline constexpr int headroom = 32;
inline constexpr float undo_headroom = 0x1p-32f;

// At minus this, 2^(n + headroom) has an exponent field of 0, and so is 0. Limiting an input there
// gives the limit at -infinity with no product that underflows, which is slow on some chips.
inline constexpr float vanishing_exponent = 110.2f;

template <class B>
struct power_of_two {
  floats<B> n;
  floats<B> power;  // 2^(n + Raise)
};

// n = round(Sign * x / ln 2), for n + Raise from -127 to 127.
template <int Raise, int Sign = 1, class B>
LANEWISE_INLINE power_of_two<B> nearest_power_of_two(const floats<B>& x) {
  constexpr float shifter = integer_shifter + 127 + Raise;
  const floats<B> z = lanewise::fma(x, Sign * inverse_ln2, shifter);
  return {z - shifter, from_bits(bits_of(z) << 23)};
}

// exp(-r) = 1 - r + r^2 * bend, for r up to ln 2 / 2 in size. This gives bend * scale.
template <class B>
LANEWISE_INLINE floats<B> exp_minus_bend(const floats<B>& r, float scale = 1) {
  return polynomial(r, 0x1.fffffcp-2f * scale, -0x1.555492p-3f * scale, 0x1.5558aap-5f * scale,
                    -0x1.12396cp-7f * scale, 0x1.6a523p-10f * scale);
}

// exp(-r) = 1 + r * slope. This gives slope * scale.
template <class B>
LANEWISE_INLINE floats<B> exp_minus_slope(const floats<B>& r, float scale = 1) {
  return exact_fma<B>(exp_minus_bend(r, scale), r, -scale);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
