// Plain integers of up to 32 bits. Encoding truncates and saturates, and NaN becomes 0.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "format.hpp"

namespace lanewise {
namespace detail {

template <class T>
concept narrow_integer = std::same_as<T, std::int8_t> || std::same_as<T, std::uint8_t> ||
                         std::same_as<T, std::int16_t> || std::same_as<T, std::uint16_t> ||
                         (std::signed_integral<T> && sizeof(T) == 4);

// Beyond every 16-bit value, whatever the zero point. The store saturates the rest of the way.
inline constexpr float beyond_16_bits = 0x1p17f;

}  // namespace detail

template <detail::narrow_integer T>
struct plain<T> {
  using storage = T;

  [[nodiscard]] LANEWISE_SHARED float decode(T stored) const { return static_cast<float>(stored); }
  [[nodiscard]] LANEWISE_SHARED T encode(float x) const { return detail::encode_one(*this, x); }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<float, B> decode(const detail::ints<B>& stored) const {
    return convert<float>(stored);
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE detail::ints<B> encode(const lanes<float, B>& x) const {
    return truncate(x);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<double, B> decode_double(
      const detail::ints<B>& stored) const {
    return convert<double>(stored);
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE detail::ints<B> encode_double(const lanes<double, B>& x) const {
    return truncate(x);
  }

 private:
  template <class Real, class B>
  LANEWISE_INLINE static detail::ints<B> truncate(const lanes<Real, B>& x) {
    if constexpr (detail::converts_safely<B>) {
      return convert<std::int32_t>(x);
    } else if constexpr (sizeof(T) < 4) {
      return convert<std::int32_t>(detail::bounded(x, detail::beyond_16_bits));
    } else {
      const auto limited = detail::bounded(x, 0x1p31f);
      return select(limited < 0x1p31f, convert<std::int32_t>(limited), INT32_MAX);
    }
  }
};

}  // namespace lanewise
