// log(x) = e ln 2 + log(1 + f) in double, where x = 2^e * (1 + f) and 1 + f is within a factor of
// sqrt(2) of 1. With s = f / (2 + f), log(1 + f) = 2 atanh(s) = 2 s + s R(s^2). Since
// 2 s = f - f^2 / 2 + s f^2 / 2, the rounded quotient enters only the small terms.
// Worst error found: 0.75 ULP.
#pragma once

#include "../../core/config.hpp"
#include "common.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::in_double {

struct log_kernel {
  using rare_test = not_positive_normal;

  template <class B>
  LANEWISE_INLINE static doubles<B> common(const doubles<B>& x) {
    return of_scaled<0>(x);
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> rare(const doubles<B>& x) {
    const ints<B> high = high_word(x);
    const ints<B> special = select(is_zero(x), sign_bit | infinity_word,
                                   select(is_positive_infinity(x), high, nan_word));
    return select(high >= 0 && high < infinity_word && !is_zero(x), of_scaled<1074>(raised(x)),
                  from_words(special, ints<B>{0}));
  }

 private:
  // log(x / 2^Scale), for a positive normal x.
  template <int Scale, class B>
  LANEWISE_INLINE static doubles<B> of_scaled(const doubles<B>& x) {
    const ints<B> high = high_word(x);
    const ints<B> field = (high - 0x3fe6a09e) & -(1 << 20);  // the high word of sqrt(1 / 2)
    const doubles<B> m = from_words(high - field, low_word(x));
    const doubles<B> e = convert<double>((field >> 20) - Scale);
    const doubles<B> f = m - 1;
    const doubles<B> s = f / (m + 1);
    const doubles<B> z = s * s;
    const doubles<B> p = polynomial(z, 0x1.5555555555592p-1, 0x1.999999997ff2bp-2,
                                    0x1.24924941e082ap-2, 0x1.c71c52148103dp-3, 0x1.74663d045e55p-3,
                                    0x1.39a1e2da1a237p-3, 0x1.2f041b9804a66p-3);
    const doubles<B> half = f * 0.5;
    const doubles<B> small = lanewise::fma(s, lanewise::fma(half, f, z * p), e * ln2_low);
    return lanewise::fma(e, ln2_high, f + fnma(half, f, small));
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::in_double
