// bfloat16, on integer lanes: AVX-512's own conversion would flush subnormals.
#pragma once

#include "../core/config.hpp"
#include "../core/half.hpp"
#include "floating.hpp"
#include "format.hpp"

namespace lanewise {

template <>
struct plain<bfloat16> {
  using storage = bfloat16;

  [[nodiscard]] LANEWISE_SHARED static float decode(bfloat16 stored) {
    return static_cast<float>(stored);
  }
  [[nodiscard]] LANEWISE_SHARED static bfloat16 encode(float x) { return bfloat16{x}; }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static lanes<float, B> decode(const detail::ints<B>& stored) {
    return detail::from_bits(stored << 16);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode(const lanes<float, B>& x) {
    const auto bits = detail::bits_of(x);
    const auto rounded = bits + 0x7fff + ((bits >> 16) & 1);
    return detail::shift_right_unsigned(select(detail::is_nan(x), detail::nan_bits, rounded), 16);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode_double(const lanes<double, B>& x) {
    return encode(detail::narrow_to_odd(x));
  }
};

}  // namespace lanewise
