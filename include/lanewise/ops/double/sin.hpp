// sin(x) in double: the sine or the cosine of x reduced modulo pi / 2, with the quadrant's sign.
// Worst error found: 0.88 ULP.
#pragma once

#include <cstdint>

#include "../../core/config.hpp"
#include "angle.hpp"
#include "common.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::in_double {

template <class B>
LANEWISE_INLINE doubles<B> sine_of(const reduced_angle<B>& angle) {
  const doubles<B>& r = angle.value;
  const doubles<B> cross = r * angle.excess;
  // With a fused multiply-add, the square can take in the excess without a second rounding.
  const doubles<B> s = B::has_fma ? lanewise::fma(r, r, cross * -2) : r * r;

  const doubles<B> odd =
      polynomial(s, -0x1.5555555555548p-3, 0x1.111111110f75dp-7, -0x1.a01a019bf222ep-13,
                 0x1.71de355f05599p-19, -0x1.ae5e5471f54e4p-26, 0x1.5d8e3511cc1aap-33);
  const doubles<B> excess = B::has_fma ? angle.excess : fnma(r * 0.5, cross, angle.excess);
  const doubles<B> sine = r - fnma(r * s, odd, excess);

  const doubles<B> even =
      polynomial(s, 0x1.555555555554bp-5, -0x1.6c16c16c15016p-10, 0x1.a01a019c8f3eep-16,
                 -0x1.27e4f7f19d4b2p-22, 0x1.1ee9dbd0d86a6p-29, -0x1.8fa681e38524p-37);
  const doubles<B> cosine = [&] {
    if constexpr (B::has_fma) {
      return lanewise::fma(lanewise::fma(even, s, -0.5), s, 1);
    } else {
      const doubles<B> half = s * 0.5;
      const doubles<B> head = 1 - half;
      return head + (((1 - head) - half) + (s * s * even + cross));
    }
  }();

  const doubles<B> chosen = select((angle.quadrant & 1) == 0, sine, cosine);
  return chosen * from_words(((angle.quadrant << 30) & sign_bit) | 0x3ff00000, ints<B>{0});
}

// sin(x + Turns * pi / 2), for Turns 0 or 1.
template <int Turns, bool Fused>
struct sine_kernel {
  using rare_test = magnitude_above<small_angle_word<Fused>>;

  template <class B>
  LANEWISE_INLINE static doubles<B> common(const doubles<B>& x) {
    return sine_of(reduce_small_angle<Turns>(x));
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> rare(const doubles<B>& x) {
    return select(rare_test::key(x) < infinity_word, sine_of(reduce_large_angle<Turns>(x)),
                  from_words(ints<B>{nan_word}, ints<B>{0}));
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::in_double
