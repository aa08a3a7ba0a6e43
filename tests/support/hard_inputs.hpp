// Seeded inputs for the ops that cannot be checked on every one. Most lie where a kernel is
// weakest. So that every compiler draws the same ones, no product may be left for it to fuse with a
// sum, and no call may have two arguments that draw.
#pragma once

#include "random.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

namespace support {

// In [2^low, 2^(high + 1)).
inline double positive_double(random& rng, int low, int high) {
  const double fraction = std::bit_cast<double>(rng.bits64() >> 12 | 0x3ff0000000000000U);
  return std::ldexp(fraction, static_cast<int>(rng.between(low, high)));
}

inline double signed_double(random& rng, int low, int high) {
  const double size = positive_double(rng, low, high);
  return rng.one_in(2) ? size : -size;
}

// x times 1 + a little, where the little is at most 2^(high + 1).
inline double near(random& rng, double x, int high) {
  return std::fma(x, signed_double(rng, -56, high), x);
}

inline double any_double(random& rng) {
  if (!rng.one_in(8)) return std::bit_cast<double>(rng.bits64());
  return rng.pick({0.0, -0.0, HUGE_VAL, -HUGE_VAL, std::nan(""), 1.0, -1.0, 0x1p-1074, -0x1p-1074,
                   0x1p-1022, 0x1.fffffffffffffp1023, std::bit_cast<double>(0x7ff0000000000001U)});
}

// For exp.
inline double hard_exponent(random& rng) {
  constexpr double ln2 = 0x1.62e42fefa39efp-1;
  const auto n = static_cast<double>(rng.between(-1076, 1024));
  // clang-format off
  switch (rng.between(0, 7)) {
    case 0: return any_double(rng);
    case 1: return signed_double(rng, -60, 0);
    case 2: return near(rng, rng.pick({709.782712893384, -708.396418532264, -745.133219101941}), -8);
    case 3: return signed_double(rng, -2, 9);
    default: return std::fma(n + 0.5, ln2, signed_double(rng, -9, -5));  // the polynomial's ends
  }
  // clang-format on
}

// For log and rsqrt.
inline double hard_positive(random& rng) {
  // clang-format off
  switch (rng.between(0, 7)) {
    case 0: return any_double(rng);
    case 1: return positive_double(rng, -1074, -1020);
    case 2: return positive_double(rng, -1022, 1023);
    case 3: return near(rng, rng.pick({1.0, 2.0, 4.0}), -2);
    default: return positive_double(rng, -2, 1);
  }
  // clang-format on
}

// For sin and cos.
inline double hard_angle(random& rng) {
  constexpr double quarter_pi = 0x1.921fb54442d18p-1;
  const double n = std::trunc(signed_double(rng, 0, 40));
  // clang-format off
  switch (rng.between(0, 7)) {
    case 0: return any_double(rng);
    case 1: return signed_double(rng, -40, 3);
    case 2: return signed_double(rng, 18, 1023);
    case 3: return std::fma(2 * n, quarter_pi, n * 0x1.1a62633145c07p-54);  // nearly a zero
    case 4:  // the doubles that come nearest to a multiple of pi / 2, and their multiples
      return rng.pick({0x1.6ac5b262ca1ffp849, 0x1.6ac5b262ca1ffp850, 0x1.6ac5b262ca1ffp854,
                       0x1.6c6cbc45dc8dep5, 0x1.6c6cbc45dc8dep6, 0x1.6c6cbc45dc8dep10});
    default: return std::fma(2 * n + 1, quarter_pi, signed_double(rng, -9, -4));
  }
  // clang-format on
}

// A base and an exponent for pow.
inline std::pair<float, float> hard_power(random& rng) {
  const auto any_float = [&] {
    if (!rng.one_in(4)) return std::bit_cast<float>(rng.bits());
    return rng.pick({0.0f, -0.0f, INFINITY, -INFINITY, NAN, 1.0f, -1.0f, 0.5f, 2.0f, -3.0f});
  };
  const std::int64_t kind = rng.between(0, 7);
  if (kind == 0) return {any_float(), any_float()};
  if (kind == 1) return {rng.with_exponent(-4, 4), static_cast<float>(rng.between(-40, 40))};

  // The logarithm is weakest near sqrt(2) and its inverse, and its error counts most where the
  // result nears either end of the range.
  const double base = [&]() -> double {
    if (kind == 2) return std::abs(rng.with_exponent(-127, 127));
    if (kind == 3) return 1 + rng.with_exponent(-24, -3);
    if (kind == 4) return positive_double(rng, -2, 1);
    const double centre = rng.pick({1.414, 0.707});
    return centre + signed_double(rng, -8, -5);
  }();
  int exponent = 0;
  const double fraction = std::fma(std::frexp(base / 1.414, &exponent), 1.414, 0.0);
  const double s = (fraction - 1) / (fraction + 1);
  const double rough_log2 = std::fma(s, std::fma(s, s, 2.885), exponent);
  const auto goal = static_cast<double>(rng.between(-152000, 130000)) / 1000;
  return {static_cast<float>(base), static_cast<float>(goal / rough_log2)};
}

}  // namespace support
