// The two-byte floats, and what they share with the one-byte floats. Both round to nearest with
// ties to even, keep subnormals, and overflow to infinity. The conversions here work on integers,
// so no floating-point setting can change them.
#pragma once

#include <concepts>
#include <cstdint>

#include "config.hpp"

namespace lanewise {
namespace detail {

LANEWISE_SHARED constexpr std::uint32_t shift_right_to_even(std::uint32_t bits,
                                                            std::uint32_t count) noexcept {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1U)) >> count;
}

// The bits of the float32 at or just below significand * 2^exponent, with the lowest one set if
// anything was lost. Rounding that on to a shorter format is the same as rounding the value once.
LANEWISE_SHARED constexpr std::uint32_t odd_float_bits(std::uint64_t significand,
                                                       int exponent) noexcept {
  if (significand == 0) return 0;
  const int spare = __builtin_clzll(significand);
  const std::uint64_t digits = significand << spare;
  const int field = exponent + 63 - spare + 127;
  if (field > 254) return 0x7f7fffffU;
  const int dropped = field > 0 ? 40 : 41 - field;
  if (dropped > 63) return 1;
  const auto kept = static_cast<std::uint32_t>(digits >> dropped);
  const std::uint32_t trace = digits << (64 - dropped) != 0 ? 1 : 0;
  return (static_cast<std::uint32_t>(field > 0 ? field - 1 : 0) << 23) + (kept | trace);
}

template <class Number>
concept wider_than_float = std::same_as<Number, double> || std::same_as<Number, long double> ||
                           (std::integral<Number> && sizeof(Number) >= 4 && sizeof(Number) <= 8);

template <wider_than_float Number>
LANEWISE_SHARED constexpr std::uint32_t odd_float_bits(Number value) noexcept {
  if constexpr (std::integral<Number>) {
    const auto bits = static_cast<std::uint64_t>(value);
    const bool is_negative = std::signed_integral<Number> && bits >> 63 != 0;
    return is_negative ? odd_float_bits(0 - bits, 0) | 0x80000000U : odd_float_bits(bits, 0);
  } else {
    const auto nearest = static_cast<double>(value);
    const auto bits = __builtin_bit_cast(std::uint64_t, nearest);
    const auto sign = static_cast<std::uint32_t>(bits >> 63 << 31);
    const auto field = static_cast<int>(bits >> 52 & 0x7ffU);
    const std::uint64_t fraction = bits << 12 >> 12;
    if (field == 0) return sign;
    if (field == 0x7ff) return sign | (fraction == 0 ? 0x7f800000U : 0x7fc00000U);
    // One more bit says on which side of its nearest double a long double lies.
    std::uint64_t significand = (fraction | std::uint64_t{1} << 52) << 1;
    if (value != nearest) significand += (value > nearest) == (sign == 0) ? 1 : UINT64_MAX;
    return sign | odd_float_bits(significand, field - 1076);
  }
}

// IEEE 754 binary16.
struct float16_encoding {
  using bits_type = std::uint16_t;

  LANEWISE_SHARED static constexpr std::uint32_t narrow(std::uint32_t bits) noexcept {
    const std::uint32_t sign = bits >> 16 & 0x8000U;
    const std::uint32_t rest = bits & 0x7fffffffU;
    if (rest > 0x7f800000U) return sign | 0x7e00U | (rest >> 13 & 0x3ffU);
    if (rest >= 0x47800000U) return sign | 0x7c00U;
    if (rest >= 0x38800000U) return sign | shift_right_to_even(rest - 0x38000000U, 13);
    if (rest < 0x33000000U) return sign;
    return sign | shift_right_to_even((rest & 0x7fffffU) | 0x800000U, 126 - (rest >> 23));
  }

  LANEWISE_SHARED static constexpr std::uint32_t widen(std::uint32_t bits) noexcept {
    const std::uint32_t sign = (bits & 0x8000U) << 16;
    const std::uint32_t rest = bits & 0x7fffU;
    if (rest >= 0x7c00U) return sign | 0x7f800000U | rest << 13;
    if (rest >= 0x400U) return sign | ((rest << 13) + 0x38000000U);
    if (rest == 0) return sign;
    const auto shift = static_cast<std::uint32_t>(__builtin_clz(rest) - 8);
    return sign | ((rest << shift) + ((125 - shift) << 23));
  }
};

// The upper half of a float32.
struct bfloat16_encoding {
  using bits_type = std::uint16_t;

  LANEWISE_SHARED static constexpr std::uint32_t narrow(std::uint32_t bits) noexcept {
    if ((bits & 0x7fffffffU) > 0x7f800000U) return bits >> 16 | 0x40U;
    return shift_right_to_even(bits, 16);
  }

  LANEWISE_SHARED static constexpr std::uint32_t widen(std::uint32_t bits) noexcept {
    return bits << 16;
  }
};

// A float of fewer than 32 bits. Its Encoding narrows and widens the bits of a float32.
template <class Encoding>
class short_float {
 public:
  using bits_type = typename Encoding::bits_type;

  short_float() = default;

  LANEWISE_SHARED constexpr explicit short_float(float value) noexcept
      : bits_{static_cast<bits_type>(Encoding::narrow(__builtin_bit_cast(std::uint32_t, value)))} {}

  // Rounds once, where a trip through float would round twice.
  template <wider_than_float Number>
  LANEWISE_SHARED constexpr explicit short_float(Number value) noexcept
      : bits_{static_cast<bits_type>(Encoding::narrow(odd_float_bits(value)))} {}

  LANEWISE_SHARED constexpr explicit operator float() const noexcept {
    return __builtin_bit_cast(float, Encoding::widen(bits_));
  }

  LANEWISE_SHARED static constexpr short_float from_bits(bits_type pattern) noexcept {
    short_float result{};
    result.bits_ = pattern;
    return result;
  }

  [[nodiscard]] LANEWISE_SHARED constexpr bits_type bits() const noexcept { return bits_; }

 private:
  bits_type bits_;
};

}  // namespace detail

using float16 = detail::short_float<detail::float16_encoding>;
using bfloat16 = detail::short_float<detail::bfloat16_encoding>;

}  // namespace lanewise
