// Plain unsigned integers of 32 and 64 bits, which signed lanes hold as bit patterns. The rules are
// those of the other plain integers.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "format.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// The halves are exact, so only their sum can round.
template <class Real, class B>
LANEWISE_INLINE lanes<Real, B> from_unsigned(const ints<B>& n) {
  return lanewise::fma(convert<Real>(shift_right_unsigned(n, 16)), 0x1p16f,
                       convert<Real>(n & 0xffff));
}

// Truncates an x in [0, 2^32).
template <class Real, class B>
LANEWISE_INLINE ints<B> to_unsigned(const lanes<Real, B>& x) {
  const auto is_large = x >= 0x1p31f;
  return convert<std::int32_t>(x - select(is_large, 0x1p31f, 0)) |
         select(is_large, ints<B>{sign_bit}, 0);
}

}  // namespace detail::inline LANEWISE_ISA

template <std::unsigned_integral T>
  requires(sizeof(T) == 4 || sizeof(T) == 8) && (!std::same_as<T, char32_t>) &&
          (!std::same_as<T, wchar_t>)
struct plain<T> {
  using storage = T;

  [[nodiscard]] LANEWISE_SHARED float decode(T stored) const {
    return detail::decode_one(*this, stored);
  }
  [[nodiscard]] LANEWISE_SHARED T encode(float x) const { return detail::encode_one(*this, x); }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<float, B> decode(const detail::ints<B>& stored) const {
    return detail::from_unsigned<float>(stored);
  }

  // As for the signed type: 48 bits are two exact floats, and a longer value first loses 16.
  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<float, B> decode(const detail::wide_ints<B>& stored) const {
    using detail::shift_right_unsigned;
    const auto& [low, high] = stored;
    const auto is_short = high >> 16 == 0;
    const auto trace = detail::lesser_of(low & 0xffff, 1);
    const auto upper = select(is_short, (high << 8) | shift_right_unsigned(low, 24),
                              shift_right_unsigned(high, 8));
    const auto lower = select(is_short, low, (high << 16) | shift_right_unsigned(low, 16) | trace);
    const auto total =
        lanewise::fma(convert<float>(upper), 0x1p24f, convert<float>(lower & 0xffffff));
    return select(is_short, total, total * 0x1p16f);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE auto encode(const lanes<float, B>& x) const {
    return truncate(x);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<double, B> decode_double(
      const detail::ints<B>& stored) const {
    return convert<double>(stored ^ detail::sign_bit) + 0x1p31;
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<double, B> decode_double(
      const detail::wide_ints<B>& stored) const {
    return lanewise::fma(decode_double(stored.high), 0x1p32, decode_double(stored.low));
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE auto encode_double(const lanes<double, B>& x) const {
    return truncate(x);
  }

 private:
  template <class Real, class B>
  LANEWISE_INLINE static detail::stored_lanes<T, B> truncate(const lanes<Real, B>& x) {
    constexpr float end = sizeof(T) == 4 ? 0x1p32f : 0x1p64f;
    const auto limited = detail::greater_of(detail::bounded(x, end), 0);
    const auto all_ones_beyond = select(limited < end, 0, detail::ints<B>{-1});
    if constexpr (sizeof(T) == 4) {
      return detail::to_unsigned(limited) | all_ones_beyond;
    } else {
      const auto high = detail::to_unsigned(limited * 0x1p-32f);
      const auto low = detail::to_unsigned(limited - detail::from_unsigned<Real>(high) * 0x1p32f);
      return {low | all_ones_beyond, high | all_ones_beyond};
    }
  }
};

}  // namespace lanewise
