// float8_e8m0, the scale of OCP's MX formats. Code c is 2^(c - 127), and 255 is NaN: there is no
// sign, zero or infinity. As in ONNX's Cast by default, encoding rounds up and saturates, so that
// no value divided by its block's scale is larger than was meant.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../core/half.hpp"
#include "floating.hpp"
#include "format.hpp"

namespace lanewise {
namespace detail {

struct e8m0_encoding {
  using bits_type = std::uint8_t;

  static constexpr std::int32_t nan_code = 0xff;
  static constexpr std::int32_t least_bits = 1 << 22;  // 2^-127 is a subnormal float32
  static constexpr std::int32_t greatest_bits = (nan_code - 1) << 23;
  static constexpr std::int32_t fraction_bits = (1 << 23) - 1;

  LANEWISE_SHARED static constexpr std::uint32_t narrow(std::uint32_t bits) noexcept {
    if ((bits & 0x7fffffffU) > 0x7f800000U) return nan_code;
    if (static_cast<std::int32_t>(bits) <= least_bits) return 0;
    return bits > greatest_bits ? nan_code - 1 : (bits + fraction_bits) >> 23;
  }

  LANEWISE_SHARED static constexpr std::uint32_t widen(std::uint32_t bits) noexcept {
    return bits == nan_code ? 0x7fc00000U : bits == 0 ? std::uint32_t{least_bits} : bits << 23;
  }
};

}  // namespace detail

using float8_e8m0 = detail::short_float<detail::e8m0_encoding>;

template <>
struct plain<float8_e8m0> {
  using storage = float8_e8m0;

  [[nodiscard]] LANEWISE_SHARED static float decode(storage stored) {
    return static_cast<float>(stored);
  }
  [[nodiscard]] LANEWISE_SHARED static storage encode(float x) { return storage{x}; }

  // The first and the last code are those that need the top bit of the fraction.
  template <class B>
  [[nodiscard]] LANEWISE_INLINE static lanes<float, B> decode(const detail::ints<B>& stored) {
    const auto power = stored << 23;
    return detail::from_bits(select(((stored + 1) & 0xfe) == 0, power | code::least_bits, power));
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode(const lanes<float, B>& x) {
    const auto bits = detail::bits_of(x);
    const auto raised = (detail::lesser_of(bits, code::greatest_bits) + code::fraction_bits) >> 23;
    return select((bits & INT32_MAX) > detail::infinity_bits, code::nan_code,
                  select(bits > code::least_bits, raised, 0));
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode_double(const lanes<double, B>& x) {
    return encode(detail::narrow_to_odd(x));
  }

 private:
  using code = detail::e8m0_encoding;
};

}  // namespace lanewise
