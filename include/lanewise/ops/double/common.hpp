// What the kernels for double share. They reach a double's bits as two 32-bit words.
#pragma once

#include <cstdint>

#include "../../core/config.hpp"
#include "../../lanes/patch.hpp"
#include "../../lanes/primitives.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::in_double {

inline constexpr std::int32_t infinity_word = 0x7ff00000;
inline constexpr std::int32_t nan_word = 0x7ff80000;

// Adding this to a double below 2^51 rounds it to an integer, left in the low word of the sum.
inline constexpr double integer_shifter = 0x1.8p52;

inline constexpr double ln2_high = 0x1.62e42fefa38p-1;  // exact when multiplied by an exponent
inline constexpr double ln2_low = 0x1.ef35793c7673p-45;

// As the tests of rare floats in lanes/patch.hpp, on the high word.
template <std::int32_t LimitWord>
struct magnitude_above {
  static constexpr std::int32_t limit = LimitWord;

  template <class B>
  LANEWISE_INLINE static ints<B> key(const doubles<B>& x) {
    return high_word(x) & INT32_MAX;
  }
};

struct not_positive_normal {
  static constexpr std::int32_t limit = -0x00200001;

  template <class B>
  LANEWISE_INLINE static ints<B> key(const doubles<B>& x) {
    return high_word(x) + infinity_word;
  }
};

template <class B>
LANEWISE_INLINE auto is_zero(const doubles<B>& x) {
  return ((high_word(x) & INT32_MAX) | low_word(x)) == 0;
}

template <class B>
LANEWISE_INLINE auto is_positive_infinity(const doubles<B>& x) {
  return ((high_word(x) ^ infinity_word) | low_word(x)) == 0;
}

// x * 2^1074 for a subnormal x, with no arithmetic on x, which may be slow or flush it.
template <class B>
LANEWISE_INLINE doubles<B> raised(const doubles<B>& x) {
  return from_words((high_word(x) & 0xfffff) | 0x43300000, low_word(x)) - 0x1p52;
}

// c - a * b for a product that is close to c, as if rounded once. Without a fused multiply-add, the
// factors are split into halves of 26 and 27 bits, and only the least of the four products rounds.
template <class B>
LANEWISE_INLINE doubles<B> residual(const doubles<B>& a, const doubles<B>& b, const doubles<B>& c) {
  if constexpr (B::has_fma) {
    return fnma(a, b, c);
  } else {
    const doubles<B> a_high = from_words(high_word(a), low_word(a) & -(1 << 27));
    const doubles<B> b_high = from_words(high_word(b), low_word(b) & -(1 << 27));
    const doubles<B> a_low = a - a_high;
    const doubles<B> b_low = b - b_high;
    return c - a_high * b_high - a_high * b_low - a_low * b_high - a_low * b_low;
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA::in_double
