// The one-byte floats. Both round to nearest with ties to even and keep subnormals and NaN. A value
// beyond the greatest finite one, infinity included, saturates to it, as in ONNX's Cast by default.
#pragma once

#include <cstdint>

#include "config.hpp"
#include "half.hpp"

namespace lanewise {
namespace detail {

// Codes up to Greatest are finite. Above it, a code with a fraction of 0 is infinity, and any other
// is NaN.
template <int FractionBits, int Bias, int Greatest>
struct float8_encoding {
  using bits_type = std::uint8_t;

  static constexpr int greatest_code = Greatest;
  static constexpr int nan_code = 0x7f;

  // A normal float32 has the bits (code << dropped_bits) + exponent_gap.
  static constexpr int dropped_bits = 23 - FractionBits;
  static constexpr int exponent_gap = (127 - Bias) << 23;
  static constexpr int least_normal_bits = exponent_gap + (1 << 23);
  static constexpr int greatest_bits = (Greatest << dropped_bits) + exponent_gap;

  LANEWISE_SHARED static constexpr std::uint32_t narrow(std::uint32_t bits) noexcept {
    const std::uint32_t sign = bits >> 24 & 0x80U;
    const std::uint32_t rest = bits & 0x7fffffffU;
    if (rest > 0x7f800000U) return sign | nan_code;
    if (rest > greatest_bits) return sign | greatest_code;
    if (rest >= least_normal_bits) {
      return sign | shift_right_to_even(rest - exponent_gap, dropped_bits);
    }
    const std::uint32_t count = dropped_bits + (least_normal_bits >> 23) - (rest >> 23);
    return count > 24 ? sign : sign | shift_right_to_even((rest & 0x7fffffU) | 0x800000U, count);
  }

  LANEWISE_SHARED static constexpr std::uint32_t widen(std::uint32_t bits) noexcept {
    const std::uint32_t sign = (bits & 0x80U) << 24;
    const std::uint32_t rest = (bits & 0x7fU) << dropped_bits;
    if (rest > greatest_code << dropped_bits) return sign | 0x7f800000U | rest;
    if (rest >= 0x800000U) return sign | (rest + exponent_gap);
    if (rest == 0) return sign;
    const auto shift = static_cast<std::uint32_t>(__builtin_clz(rest) - 8);
    return sign | ((rest << shift) + exponent_gap - (shift << 23));
  }
};

}  // namespace detail

// ONNX's E4M3FN: up to 448, with no infinity.
using float8_e4m3 = detail::short_float<detail::float8_encoding<3, 7, 0x7e>>;
// The upper half of a float16: up to 57,344.
using float8_e5m2 = detail::short_float<detail::float8_encoding<2, 15, 0x7b>>;

}  // namespace lanewise
