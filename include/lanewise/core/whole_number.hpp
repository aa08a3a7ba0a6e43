// A number that a user gave, as the integer that exact arithmetic takes it for.
#pragma once

#include <concepts>
#include <cstdint>

#include "config.hpp"

namespace lanewise::detail {

// What a 64-bit integer loses when it is converted to double: 0 below 2^53, and for other types.
template <class N>
LANEWISE_SHARED constexpr std::int16_t lost_in_double([[maybe_unused]] N n) noexcept {
  if constexpr (std::integral<N> && sizeof(N) == 8) {
    const auto rounded = static_cast<double>(n);
    // Halved, since the rounded value may lie just outside the type.
    const auto half = static_cast<std::uint64_t>(static_cast<N>(rounded / 2));
    if (rounded >= 0x1p53 || rounded <= -0x1p53) {
      return static_cast<std::int16_t>(static_cast<std::uint64_t>(n) - 2 * half);
    }
  }
  return 0;
}

// The bits of |value|. They order as the magnitudes do, with NaN above infinity, whatever the
// compiler's flags.
LANEWISE_SHARED constexpr std::uint64_t magnitude_bits(double value) noexcept {
  return __builtin_bit_cast(std::uint64_t, value) & INT64_MAX;
}

// Infinities and NaN have no fraction either.
LANEWISE_SHARED constexpr bool has_fraction(double value) noexcept {
  return magnitude_bits(value) < magnitude_bits(0x1p52) &&
         value != static_cast<double>(static_cast<std::int64_t>(value));
}

// 128 bits in two's complement.
struct whole_number {
  std::uint64_t low;
  std::int64_t high;

  template <std::integral N>
  LANEWISE_SHARED static constexpr whole_number of(N n) noexcept {
    return {static_cast<std::uint64_t>(+n), n < N{0} ? -1 : 0};
  }

  // Truncates `value`, saturates it, and adds what lost_in_double found. A NaN counts as the
  // infinity that `nan_is_negative` picks.
  LANEWISE_SHARED static constexpr whole_number of(double value, std::int16_t lost,
                                                   bool nan_is_negative = false) noexcept {
    const std::uint64_t size_bits = magnitude_bits(value);
    const bool negative = size_bits > 0x7ff0000000000000U
                              ? nan_is_negative
                              : __builtin_bit_cast(std::int64_t, value) < 0;
    if (size_bits >= magnitude_bits(0x1p127))
      return negative ? whole_number{0, INT64_MIN} : whole_number{UINT64_MAX, INT64_MAX};
    const auto size = __builtin_bit_cast(double, size_bits);
    auto upper = static_cast<std::int64_t>(size * 0x1p-64);
    auto lower = static_cast<std::uint64_t>(size - static_cast<double>(upper) * 0x1p64);
    if (negative) {
      upper = -upper - (lower != 0 ? 1 : 0);
      lower = 0 - lower;
    }
    const std::uint64_t sum = lower + static_cast<std::uint64_t>(lost);
    return {sum, upper + (sum < lower ? 1 : 0) - (lost < 0 ? 1 : 0)};
  }

  // How many bits it needs, with its sign.
  [[nodiscard]] LANEWISE_SHARED constexpr int bits() const noexcept {
    const auto sign = static_cast<std::uint64_t>(high >> 63);
    const std::uint64_t upper = static_cast<std::uint64_t>(high) ^ sign;
    if (upper != 0) return 129 - __builtin_clzll(upper);
    return low == sign ? 1 : 65 - __builtin_clzll(low ^ sign);
  }
};

}  // namespace lanewise::detail
