// Reduces an angle modulo pi / 2, for sin and cos.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// pi / 2 in three parts. All are positive, so that -0 survives the reduction.
inline constexpr float half_pi_high = 0x1.921fb4p0f;
inline constexpr float half_pi_middle = 0x1.4442dp-24f;
inline constexpr float half_pi_low = 0x1.846988p-48f;
inline constexpr float two_over_pi = 0x1.45f306p-1f;

// Up to 2^17, those three parts are enough.
inline constexpr std::int32_t small_angle_bits = 0x48000000;

// The angle quadrant * pi / 2 + (value - excess). Only the quadrant's two low bits count.
template <class B>
struct reduced_angle {
  floats<B> value;
  floats<B> excess;
  ints<B> quadrant;
};

// Reduces x + Turns * pi / 2, for a small angle x.
template <int Turns, class B>
LANEWISE_INLINE reduced_angle<B> reduce_small_angle(const floats<B>& x) {
  constexpr float shifter = integer_shifter + Turns;
  const floats<B> z = lanewise::fma(x, two_over_pi, shifter);
  const floats<B> n = z - shifter;
  const floats<B> first = exact_fnma<B>(n, half_pi_high, x);
  // The product is rounded on its own, which keeps value - first exact when they nearly cancel.
  const floats<B> value = first - n * half_pi_middle;
  const floats<B> excess = exact_fnma<B>(n, -half_pi_middle, value - first);
  return {value, lanewise::fma(n, half_pi_low, excess), bits_of(z)};
}

// The bits of 2 / pi, after a word of zeros.
inline constexpr std::uint32_t two_over_pi_words[] = {
    0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};

// Entry i is the 32 bits of those that start at bit i.
struct two_over_pi_windows {
  static constexpr int size = 200;
  std::int32_t at[size];
};

inline constexpr two_over_pi_windows angle_windows = [] {
  two_over_pi_windows windows{};
  for (int i = 0; i < two_over_pi_windows::size; ++i) {
    const std::uint64_t both =
        std::uint64_t{two_over_pi_words[i / 32]} << 32 | two_over_pi_words[i / 32 + 1];
    windows.at[i] = static_cast<std::int32_t>(both >> (32 - i % 32));
  }
  return windows;
}();

// floor(2 / pi * 2^(place + 32 * Word)) mod 2^32.
template <int Word, class B>
LANEWISE_INLINE ints<B> window_of_two_over_pi(const ints<B>& place) {
  if constexpr (reads_bit_strings<B>) {
    return per_register<ints<B>>(
        [&](int i) { return B::bits_at(two_over_pi_words, place.raw.at[i], Word); });
  } else {
    return gather(angle_windows.at, place + 32 * Word);
  }
}

// Reduces |x| + Turns * pi / 2, for any finite x that is not a small angle (Payne and Hanek).
// With x = m * 2^e, only a window of 96 bits of 2 / pi matters to x * 2 / pi modulo 4. The product
// is taken in fixed point, to 62 bits after the point.
template <int Turns, class B>
LANEWISE_INLINE reduced_angle<B> reduce_large_angle(const floats<B>& x) {
  const ints<B> bits = bits_of(x) & INT32_MAX;
  const ints<B> m = (bits & 0x7fffff) | 0x800000;
  const ints<B> place = greater_of(bits >> 23, small_angle_bits >> 23) - 120;
  const ints<B> middle_word = window_of_two_over_pi<1>(place);
  const ints<B> carry = upper_product<B>(m, window_of_two_over_pi<2>(place), 0);
  const ints<B> low = m * middle_word + carry;
  const ints<B> high = m * window_of_two_over_pi<0>(place) + upper_product(m, middle_word, carry);

  // The signed fraction of a quadrant as three exact floats, then as two.
  const floats<B> a = convert<float>((high << 2) >> 9) * 0x1p-23f;
  const floats<B> b =
      convert<float>(((high & 0x7f) << 17) | shift_right_unsigned(low, 15)) * 0x1p-47f;
  const floats<B> head = a + b;
  const floats<B> tail = lanewise::fma(convert<float>(low & 0x7fff), 0x1p-62f, b - (head - a));

  // The excess is folded back in once, since half_pi_high is not the nearest float.
  const floats<B> rough = head * half_pi_high;
  const floats<B> rest = fnma(tail, half_pi_high,
                              fnma(head, half_pi_middle, exact_fnma<B>(head, half_pi_high, rough)));
  const floats<B> value = rough - rest;
  return {value, rest - (rough - value), ((high + (1 << 29)) >> 30) + Turns};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
