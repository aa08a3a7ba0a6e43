// The two-byte floats. Both round to nearest with ties to even, keep subnormals, and overflow to
// infinity. The conversions here work on integers, so no floating-point setting can change them.
#pragma once

#include <cstdint>

#include "config.hpp"

namespace lanewise {
namespace detail {

LANEWISE_SHARED constexpr std::uint32_t shift_right_to_even(std::uint32_t bits,
                                                            std::uint32_t count) noexcept {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1U)) >> count;
}

// IEEE 754 binary16.
struct float16_encoding {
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
  LANEWISE_SHARED static constexpr std::uint32_t narrow(std::uint32_t bits) noexcept {
    if ((bits & 0x7fffffffU) > 0x7f800000U) return bits >> 16 | 0x40U;
    return shift_right_to_even(bits, 16);
  }

  LANEWISE_SHARED static constexpr std::uint32_t widen(std::uint32_t bits) noexcept {
    return bits << 16;
  }
};

template <class Encoding>
class half {
 public:
  half() = default;

  LANEWISE_SHARED constexpr explicit half(float value) noexcept
      : bits_{static_cast<std::uint16_t>(
            Encoding::narrow(__builtin_bit_cast(std::uint32_t, value)))} {}

  LANEWISE_SHARED constexpr explicit operator float() const noexcept {
    return __builtin_bit_cast(float, Encoding::widen(bits_));
  }

  LANEWISE_SHARED static constexpr half from_bits(std::uint16_t pattern) noexcept {
    half result{};
    result.bits_ = pattern;
    return result;
  }

  [[nodiscard]] LANEWISE_SHARED constexpr std::uint16_t bits() const noexcept { return bits_; }

 private:
  std::uint16_t bits_;
};

}  // namespace detail

using float16 = detail::half<detail::float16_encoding>;
using bfloat16 = detail::half<detail::bfloat16_encoding>;

}  // namespace lanewise
