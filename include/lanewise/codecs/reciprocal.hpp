// Quantizes without dividing. With r the float nearest to 1 / s, one correction of x * r by its
// exact remainder gives the correctly rounded x / s (Brisebarre, Muller and Raina, 2004).
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../core/quantization.hpp"
#include "integer.hpp"
#include "quantized.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Not for doubles, which are divided in double.
template <class T, class B>
concept multiplies_by_reciprocal = sizeof(T) < 4 && B::has_fma && B::width > 1 && !holds_pairs<B>;

template <class T, class B>
class reciprocal_encoder {
 public:
  using storage = T;

  LANEWISE_INLINE explicit reciprocal_encoder(const quantization& q)
      : exact_{q.scale, q.zero_point, q.rounding},
        reciprocal_{(1 / floats<scalar>{q.scale}).raw.at[0]},
        bound_{q.scale * beyond_16_bits},
        tame_{q.scale > 0x1p-60f && q.scale < 0x1p60f} {}

  [[nodiscard]] LANEWISE_INLINE ints<B> encode(const floats<B>& x) const {
    if (!tame_) [[unlikely]] {
      return exact_.encode(x);
    }
    const floats<B> limited = bounded(x, bound_);
    const floats<B> rough = limited * reciprocal_;
    const floats<B> remainder = fnma(rough, exact_.scale, limited);
    return exact_.round_and_add(lanewise::fma(remainder, reciprocal_, rough), exact_.zero_point);
  }

 private:
  quantized_lanes<T, B> exact_;
  float reciprocal_;
  float bound_;
  bool tame_;  // no step overflows, and none that can change the result underflows
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
