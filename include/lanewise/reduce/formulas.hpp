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
//
// Infinities are told by their bits, because -ffast-math lets a compiler assume that there are
// none.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/functions.hpp"
#include "../lanes/primitives.hpp"
#include "../ops/exp.hpp"
#include "../ops/log.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The fields of a float or a double, as they lie in its leading 32 bits.
template <class T>
struct real_fields {
  static constexpr bool is_float = std::same_as<T, float>;
  static constexpr int digits = is_float ? 24 : 53;
  static constexpr int exponent_shift = is_float ? 23 : 20;
  static constexpr int bias = is_float ? 127 : 1023;
  static constexpr int infinite = 2 * bias + 1;  // the exponent field of infinities and NaN
  static constexpr T greatest = static_cast<T>(is_float ? __FLT_MAX__ : __DBL_MAX__);
  static constexpr T least_normal = static_cast<T>(is_float ? __FLT_MIN__ : __DBL_MIN__);
};

template <class T, class B>
LANEWISE_INLINE ints<B> leading_bits(const lanes<T, B>& x) {
  if constexpr (std::same_as<T, float>) {
    return bits_of(x);
  } else {
    return high_word(x);
  }
}

template <class T, class B>
LANEWISE_INLINE ints<B> exponent_field(const lanes<T, B>& x) {
  return (leading_bits(x) >> real_fields<T>::exponent_shift) & real_fields<T>::infinite;
}

template <class T, class B>
LANEWISE_INLINE auto is_not_finite(const lanes<T, B>& x) {
  return exponent_field(x) == real_fields<T>::infinite;
}

// Whether x is -infinity, which is how a score is masked.
template <class T, class B>
LANEWISE_INLINE auto is_masked(const lanes<T, B>& x) {
  return leading_bits(x) == -(1 << real_fields<T>::exponent_shift);
}

template <class V>
LANEWISE_INLINE V rescaled(const V& x, const V& centre, const V& shift, const V& scale) {
  return ((x - centre) - shift) * scale;
}

// A row of only -infinity keeps a centre of 0, and so gets exponentials of 0 and not NaN.
template <class V>
LANEWISE_INLINE V softmax_centre(const V& greatest) {
  return select(is_masked(greatest), 0, greatest);
}

// A softmax's beta, as factor * gain. The factor comes before the extreme is subtracted, and is
// exact. It has beta's sign, so that the extreme is always the greatest of x * factor. Where beta
// could bring a difference that overflows back into range, the factor also halves the values.
struct split_beta {
  double factor;
  double gain;

  constexpr explicit split_beta(double beta) noexcept
      : factor{(beta < 0 ? -1 : 1) * (beta > -1 && beta < 1 ? 0.5 : 1)}, gain{beta / factor} {}
};

// What a softmax with a beta takes in the place of x - centre. `x` has been multiplied by the
// factor. A masked value stays so even if the gain is 0.
template <class V>
LANEWISE_INLINE V tempered(const V& x, const V& centre, const V& gain) {
  const V difference = x - centre;
  return select(is_masked(difference), difference, difference * gain);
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

// A norm is done again on x * norm_factor, with scaled_epsilon, if mean_square + epsilon is NaN, so
// large that is_large_mean could overflow, or so small that flushed squares would show in it. In
// float, it is kept from 2^-102 up to 2^123.
template <class T, class B>
LANEWISE_INLINE auto needs_scaling(const lanes<T, B>& mean_square, const lanes<T, B>& epsilon) {
  const ints<B> field = exponent_field(mean_square + epsilon);
  return field <= real_fields<T>::digits || field >= real_fields<T>::infinite - 5;
}

// The power of two that takes the larger of a row's greatest magnitude and sqrt(epsilon) to between
// 2^32 and 2^33, or else the greatest power of two. There, 2^59 squares can be added, and a value
// underflows only if its result does.
template <class T, class B>
LANEWISE_INLINE lanes<T, B> norm_factor(const lanes<T, B>& magnitude, const lanes<T, B>& epsilon) {
  using fields = real_fields<T>;
  const ints<B> size = greater_of(exponent_field(magnitude), exponent_field(square_root(epsilon)));
  const ints<B> bits = (2 * fields::bias - greater_of(size - 32, 0)) << fields::exponent_shift;
  if constexpr (fields::is_float) {
    return from_bits(bits);
  } else {
    return from_words(bits, ints<B>{0});
  }
}

// An epsilon above 0 stays so, or a constant row's layer_norm would be 0 / 0.
template <class V>
LANEWISE_INLINE V scaled_epsilon(const V& epsilon, const V& factor) {
  constexpr auto least = real_fields<typename V::value_type>::least_normal;
  return greater_of(epsilon * factor * factor, lesser_of(epsilon, least));
}

// A mean whose sum is not finite is done again on x * mean_factor, which no sum can overflow.
inline constexpr float mean_factor = 0x1p-64f;

// Undoes that. Rounding must not take the mean of finite values to infinity.
template <class V>
LANEWISE_INLINE V unscaled_mean(const V& mean) {
  constexpr auto limit = real_fields<typename V::value_type>::greatest * mean_factor;
  return select(is_not_finite(mean), mean,
                greater_of(lesser_of(mean, limit), -limit) * (1 / mean_factor));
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
