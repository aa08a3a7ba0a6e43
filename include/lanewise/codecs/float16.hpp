// float16. The forms over lanes serve back ends that have no conversion instruction.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../core/half.hpp"
#include "floating.hpp"
#include "format.hpp"

namespace lanewise {

template <>
struct plain<float16> {
  using storage = float16;

  [[nodiscard]] LANEWISE_SHARED static float decode(float16 stored) {
    return static_cast<float>(stored);
  }
  [[nodiscard]] LANEWISE_SHARED static float16 encode(float x) { return float16{x}; }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static lanes<float, B> decode(const detail::ints<B>& stored) {
    const auto rest = stored & 0x7fff;
    const auto normal =
        (rest << 13) + select(rest < 0x7c00, detail::ints<B>{exponent_gap}, 2 * exponent_gap);
    const auto subnormal = detail::bits_of(convert<float>(rest) * 0x1p-24f);
    return detail::from_bits(select(rest < 0x400, subnormal, normal) | ((stored ^ rest) << 16));
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode(const lanes<float, B>& x) {
    const auto bits = detail::bits_of(x);
    const auto rest = bits & INT32_MAX;
    const auto normal =
        detail::lesser_of((rest + (0xfff - exponent_gap) + ((rest >> 13) & 1)) >> 13, 0x7c00);
    // The last bit of 0.5 is worth the least float16, so the sum does the rounding.
    const auto subnormal = detail::bits_of(detail::from_bits(rest) + 0.5f) - 0x3f000000;
    const auto finite = select(rest < exponent_gap + (1 << 23), subnormal, normal);
    return select(rest > detail::infinity_bits, 0x7e00, finite) | ((bits >> 16) & 0x8000);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode_double(const lanes<double, B>& x) {
    return encode(detail::narrow_to_odd(x));
  }

  // The float lanes of lanes/halves.hpp hold float16 as it is.
  template <detail::has_narrow_lanes B>
  [[nodiscard]] LANEWISE_INLINE static lanes<float, B> decode(const detail::ints<B>& stored) {
    return detail::from_bits(stored);
  }
  template <detail::has_narrow_lanes B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode(const lanes<float, B>& x) {
    return detail::bits_of(x);
  }

 private:
  static constexpr std::int32_t exponent_gap = (127 - 15) << 23;
};

}  // namespace lanewise
