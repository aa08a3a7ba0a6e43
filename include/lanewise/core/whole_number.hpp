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

// 128 bits in two's complement.
struct whole_number {
  std::uint64_t low;
  std::int64_t high;

  // Truncates `value`, and adds what lost_in_double found. Beyond 2^64, a value counts as infinite,
  // and a NaN as the infinity that `nan_is_negative` picks.
  LANEWISE_SHARED static constexpr whole_number of(double value, std::int16_t lost,
                                                   bool nan_is_negative) noexcept {
    const auto bits = __builtin_bit_cast(std::uint64_t, value);
    const std::uint64_t size_bits = bits & INT64_MAX;
    const bool negative = size_bits > 0x7ff0000000000000U ? nan_is_negative : bits != size_bits;
    const auto size = __builtin_bit_cast(double, size_bits);
    if (size_bits > __builtin_bit_cast(std::uint64_t, 0x1p64) || (size == 0x1p64 && lost == 0)) {
      return negative ? whole_number{0, INT64_MIN} : whole_number{UINT64_MAX, INT64_MAX};
    }
    const std::uint64_t magnitude = size == 0x1p64 ? 0 : static_cast<std::uint64_t>(size);
    return {(negative ? 0 - magnitude : magnitude) + static_cast<std::uint64_t>(lost),
            negative && magnitude != 0 ? -1 : 0};
  }
};

}  // namespace lanewise::detail
