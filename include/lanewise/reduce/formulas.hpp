// The arithmetic of softmax and the norms around their sums, on lanes of any back end.
// docs/reductions.md states it, and every step is part of the results' bits.
//
// Each of the four ends with rescaled(x, centre, shift, scale), whose last three arguments are the
// statistics of x's row:
//
//                 x             centre           shift               scale
//   softmax       exponential   0                0                   softmax_scale
//   log_softmax   the value     softmax_centre   log_softmax_shift   1
//   rms_norm      the value     0                0                   norm_scale
//   layer_norm    the value     the mean         lost_by_mean        norm_scale
#pragma once

#include <concepts>

#include "../core/config.hpp"
#include "../lanes/functions.hpp"
#include "../lanes/primitives.hpp"
#include "../ops/exp.hpp"
#include "../ops/log.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class V>
LANEWISE_INLINE V rescaled(const V& x, const V& centre, const V& shift, const V& scale) {
  return ((x - centre) - shift) * scale;
}

// A row of only -infinity keeps a centre of 0, and so gets exponentials of 0 and not NaN.
template <class V>
LANEWISE_INLINE V softmax_centre(const V& greatest) {
  constexpr bool is_float = std::same_as<typename V::value_type, float>;
  return select(greatest < -(is_float ? __FLT_MAX__ : __DBL_MAX__), 0, greatest);
}

template <class V>
LANEWISE_INLINE V exponential(const V& x, const V& centre) {
  return lanewise::exp(x - centre);
}

// `total` is the sum of a row's exponentials: at least 1, or 0 for a row of only -infinity.
template <class V>
LANEWISE_INLINE V softmax_scale(const V& total) {
  return 1 / greater_of(total, 1);
}

template <class V>
LANEWISE_INLINE V log_softmax_shift(const V& total) {
  return lanewise::log(greater_of(total, 1));
}

template <class V>
LANEWISE_INLINE V squared_deviation(const V& x, const V& centre) {
  const V deviation = x - centre;
  return deviation * deviation;
}

// Whether a mean is so large beside the deviations from it that its own rounding error would show.
template <class V>
LANEWISE_INLINE auto is_large_mean(const V& centre, const V& mean_square) {
  return centre * centre > 16 * mean_square;
}

// That error is the mean of the deviations.
template <class V>
LANEWISE_INLINE V lost_by_mean(const V& centre, const V& mean_square, const V& mean_deviation) {
  return select(is_large_mean(centre, mean_square), mean_deviation, 0);
}

template <class V>
LANEWISE_INLINE V norm_scale(const V& mean_square, const V& shift, const V& epsilon) {
  return 1 / square_root(greater_of(mean_square - shift * shift, 0) + epsilon);
}

// What a norm does last.
struct weigh_op {
  template <class V>
  LANEWISE_INLINE V operator()(const V& x, const V& weight) const {
    return x * weight;
  }
  template <class V>
  LANEWISE_INLINE V operator()(const V& x, const V& weight, const V& bias) const {
    return x * weight + bias;
  }
};

inline constexpr weigh_op weigh{};

}  // namespace lanewise::detail::inline LANEWISE_ISA
