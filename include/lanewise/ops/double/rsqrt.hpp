// 1 / sqrt(x) in double: the steps for float, and then a Newton step with an exact residual. A
// square root and a division would round twice, and be slower.
// Worst error found: 0.50 ULP.
#pragma once

#include "../../core/config.hpp"
#include "common.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::in_double {

struct rsqrt_kernel {
  using rare_test = not_positive_normal;

  template <class B>
  LANEWISE_INLINE static doubles<B> common(const doubles<B>& x) {
    const doubles<B> seed = from_words(0x5fe16580 - (high_word(x) >> 1), ints<B>{0});
    const doubles<B> rough = seed * fnma(x * seed, seed, 0x1.e3f084p0);
    const doubles<B> gap = fnma(x * rough, rough, 1);
    const doubles<B> y = lanewise::fma(rough * gap, polynomial(gap, 0.5, 0.375, 0.3125), rough);

    const doubles<B> root = x * y;
    const doubles<B> e = lanewise::fma(residual(x, y, root), y, residual(root, y, doubles<B>{1}));
    return lanewise::fma(y * 0.5, e, y);
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> rare(const doubles<B>& x) {
    const ints<B> high = high_word(x);
    const ints<B> special = select(is_zero(x), high | infinity_word,
                                   select(is_positive_infinity(x), 0, ints<B>{nan_word}));
    return select(high >= 0 && high < infinity_word && !is_zero(x), common(raised(x)) * 0x1p537,
                  from_words(special, ints<B>{0}));
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::in_double
