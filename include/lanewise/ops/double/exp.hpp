// exp(x) = 2^n * exp(r) in double, where n = round(x / ln 2) and r = x - n ln 2.
// Worst error found: 0.89 ULP.
#pragma once

#include "../../core/config.hpp"
#include "common.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::in_double {

struct exp_kernel {
  using rare_test = magnitude_above<0x40862000>;  // 708: up to here the result is normal

  template <class B>
  LANEWISE_INLINE static doubles<B> common(const doubles<B>& x) {
    const doubles<B> z = shifted(x);
    return near_zero(x, z - shifter) * power_of_two(low_word(z));
  }

  // Scales in two steps, of which only the second can round.
  template <class B>
  LANEWISE_INLINE static doubles<B> rare(const doubles<B>& x) {
    const auto vanishes = x < -746;
    const doubles<B> limited = select(vanishes, 0, lesser_of(x, 710));
    const doubles<B> z = shifted(limited);
    const ints<B> fields = low_word(z) + bias;
    const ints<B> first = fields >> 1;
    return select(
        vanishes, 0,
        near_zero(limited, z - shifter) * power_of_two(first) * power_of_two(fields - first));
  }

 private:
  static constexpr int bias = 1023;
  static constexpr double shifter = integer_shifter + bias;

  // Its low word is the exponent field of 2^n.
  template <class B>
  LANEWISE_INLINE static doubles<B> shifted(const doubles<B>& x) {
    return lanewise::fma(x, 0x1.71547652b82fep0, shifter);
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> power_of_two(const ints<B>& field) {
    return from_words(field << 20, ints<B>{0});
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> near_zero(const doubles<B>& x, const doubles<B>& n) {
    const doubles<B> high = fnma(n, ln2_high, x);
    const doubles<B> r = fnma(n, ln2_low, high);
    const doubles<B> p = polynomial(
        r, 0x1.000000000000ap-1, 0x1.55555555554fep-3, 0x1.55555555506bcp-5, 0x1.1111111126b36p-7,
        0x1.6c16c18477083p-10, 0x1.a01a012fee984p-13, 0x1.a019995efb08bp-16, 0x1.71df18ef7c895p-19,
        0x1.28adfccb1629ep-22, 0x1.ad92e88b53545p-26);
    if constexpr (B::has_fma) {
      return lanewise::fma(lanewise::fma(p, r, 1), r, 1);
    } else {
      // Keeping what 1 + high loses makes up for the rounded products.
      const doubles<B> head = 1 + high;
      return head + (((1 - head) + high) + fnma(n, ln2_low, r * r * p));
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::in_double
