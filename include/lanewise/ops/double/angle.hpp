// Reduces an angle in double modulo pi / 2, for sin and cos. No double lies nearer than 2^-61 to a
// multiple of pi / 2, so the reduction must be right to about 2^-120.
#pragma once

#include <cstdint>

#include "../../core/config.hpp"
#include "common.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::in_double {

// pi / 2 in three parts. All are positive, so that -0 survives the reduction.
inline constexpr double half_pi_high = 0x1.921fb54442d18p0;
inline constexpr double half_pi_middle = 0x1.1a62633145c06p-54;
inline constexpr double half_pi_low = 0x1.c1cd129024e08p-107;

// The high word of the greatest small angle: 2^30, or 2^20 without a fused multiply-add.
template <bool Fused>
inline constexpr std::int32_t small_angle_word = (1023 + (Fused ? 30 : 20)) << 20;

// The angle quadrant * pi / 2 + (value - excess). Only the quadrant's two low bits count.
template <class B>
struct reduced_angle {
  doubles<B> value;
  doubles<B> excess;
  ints<B> quadrant;
};

// Reduces x + Turns * pi / 2, for a small angle x.
template <int Turns, class B>
LANEWISE_INLINE reduced_angle<B> reduce_small_angle(const doubles<B>& x) {
  constexpr double shifter = integer_shifter + Turns;
  const doubles<B> z = lanewise::fma(x, 0x1.45f306dc9c883p-1, shifter);
  const doubles<B> n = z - shifter;
  if constexpr (B::has_fma) {
    const doubles<B> first = fnma(n, half_pi_high, x);
    // The product is rounded on its own, which keeps value - first exact when they nearly cancel.
    const doubles<B> value = first - n * half_pi_middle;
    const doubles<B> excess = lanewise::fma(n, half_pi_middle, value - first);
    return {value, lanewise::fma(n, half_pi_low, excess), low_word(z)};
  } else {
    // Three parts of 33 bits, whose products are exact, and the rest.
    const doubles<B> first = x - n * 0x1.921fb544p0;
    const doubles<B> middle = n * 0x1.0b4611a6p-34;
    const doubles<B> low = n * 0x1.3198a2ep-69;
    const doubles<B> second = first - middle;
    const doubles<B> value = second - low;
    const doubles<B> excess = ((second - first) + middle) + ((value - second) + low);
    return {value, excess + n * 0x1.b839a252049c1p-104, low_word(z)};
  }
}

inline constexpr int least_large_field = small_angle_word<false> >> 20;

// Entry i is the digit of 2 / pi * 2^(i - 34) just after the point, in base 2^26 with digits from
// -2^25 to 2^25. The next digit is entry i + 26.
struct two_over_pi_digits {
  static constexpr int size = 2048 - least_large_field + 6 * 26;
  std::int32_t at[size]{};

  constexpr two_over_pi_digits() {
    const std::uint64_t words[] = {
        0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599,
        0x3c439041, 0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c,
        0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639,
        0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f,
        0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7,
        0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046};
    for (int i = 0; i < size; ++i) {
      const int bit = i + 30;
      const auto window = static_cast<std::int32_t>(
          (words[bit / 32] << 32 | words[bit / 32 + 1]) << bit % 32 >> 37);  // 27 bits
      at[i] = ((window + 1) >> 1) - (window & (1 << 26));
    }
  }
};

// A template, so that only a file that uses the table takes the time to compute it.
template <class Digits>
inline constexpr Digits angle_digits{};

template <class B>
LANEWISE_INLINE doubles<B> nearest_integer(const doubles<B>& x) {
  return (x + integer_shifter) - integer_shifter;
}

// Reduces x + Turns * pi / 2, for any finite x from 2^20 on (Payne and Hanek). With x = m * 2^e,
// only seven digits of 2 / pi matter to x * 2 / pi modulo 4. They are multiplied by the two digits
// of m as on paper; each column's sum is an integer below 2^53, and so exact.
template <int Turns, class B, class Digits = two_over_pi_digits>
LANEWISE_INLINE reduced_angle<B> reduce_large_angle(const doubles<B>& x) {
  const ints<B> high = high_word(x);
  const ints<B> index = greater_of(((high >> 20) & 0x7ff) - least_large_field, 0);
  const doubles<B> m = from_words((high & (sign_bit | 0xfffff)) | 0x43300000, low_word(x));
  const doubles<B> m_high = nearest_integer(m * 0x1p-26);
  const doubles<B> m_low = fnma(m_high, 0x1p26, m);

  const auto digit = [&](int place) {
    return convert<double>(gather(angle_digits<Digits>.at, index + 26 * place));
  };
  doubles<B> previous = digit(0);
  const auto column = [&](int place, double weight) {
    const doubles<B> next = digit(place);
    const doubles<B> total = lanewise::fma(m_high, next, m_low * previous);
    previous = next;
    return total * weight;
  };

  // Whole turns are dropped from the first column. Two columns then still add up exactly.
  const doubles<B> turns = column(1, 0x1p-26);
  const doubles<B> quadrants = (turns - nearest_integer(turns)) * 4 + column(2, 0x1p-50);
  const doubles<B> z = quadrants + (integer_shifter + Turns);
  doubles<B> head = quadrants - (z - (integer_shifter + Turns));
  doubles<B> tail = 0;
  const auto add = [&](const doubles<B>& term) {
    const doubles<B> total = head + term;
    tail += term - (total - head);
    head = total;
  };
  add(column(3, 0x1p-76));
  add(column(4, 0x1p-102));
  add(column(5, 0x1p-128));
  tail += column(6, 0x1p-154);

  const doubles<B> rough = head * half_pi_high;
  const doubles<B> rest =
      fnma(tail, half_pi_high,
           fnma(head, half_pi_middle, residual(head, doubles<B>{half_pi_high}, rough)));
  const doubles<B> value = rough - rest;
  return {value, rest - (rough - value), low_word(z)};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA::in_double
