// Plain signed 64-bit integers, on pairs of 32-bit lanes. The rules are those of the narrower
// integers.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "format.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <class Mask, class B>
LANEWISE_INLINE wide_ints<B> select_wide(const Mask& condition, const wide_ints<B>& a,
                                         const wide_ints<B>& b) {
  return {select(condition, a.low, b.low), select(condition, a.high, b.high)};
}

// Wraps: the least value stays itself.
template <class B>
LANEWISE_INLINE wide_ints<B> negate_wide(const wide_ints<B>& x) {
  return {-x.low, select(x.low == 0, -x.high, x.high ^ -1)};
}

}  // namespace detail::inline LANEWISE_ISA

template <detail::wide_integer T>
  requires std::signed_integral<T>
struct plain<T> {
  using storage = T;

  [[nodiscard]] LANEWISE_SHARED float decode(T stored) const {
    return detail::decode_one(*this, stored);
  }
  [[nodiscard]] LANEWISE_SHARED T encode(float x) const { return detail::encode_one(*this, x); }

  // 48 bits are two exact floats, whose sum rounds once. A longer value first loses 16 bits, and
  // keeps a trace of them in its lowest bit, far below where it is rounded.
  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<float, B> decode(const detail::wide_ints<B>& stored) const {
    const auto& [low, high] = stored;
    const auto is_short = (high << 16) >> 16 == high;
    const auto trace = detail::lesser_of(low & 0xffff, 1);
    const auto upper =
        select(is_short, (high << 8) | detail::shift_right_unsigned(low, 24), high >> 8);
    const auto lower =
        select(is_short, low, (high << 16) | detail::shift_right_unsigned(low, 16) | trace);
    const auto total =
        lanewise::fma(convert<float>(upper), 0x1p24f, convert<float>(lower & 0xffffff));
    return select(is_short, total, total * 0x1p16f);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE detail::wide_ints<B> encode(const lanes<float, B>& x) const {
    return truncate(x);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<double, B> decode_double(
      const detail::wide_ints<B>& stored) const {
    const auto low = convert<double>(stored.low);
    return convert<double>(stored.high) * 0x1p32 + select(low < 0, low + 0x1p32, low);
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE detail::wide_ints<B> encode_double(
      const lanes<double, B>& x) const {
    return truncate(x);
  }

 private:
  // Peels digits off the magnitude; every step is exact.
  template <class Real, class B>
  LANEWISE_INLINE static detail::wide_ints<B> truncate(const lanes<Real, B>& x) {
    const auto limited = detail::bounded(x, 0x1p63f);
    const auto size = detail::absolute(limited);
    const auto high = convert<std::int32_t>(size * 0x1p-32f);
    const auto rest = size - convert<Real>(high) * 0x1p32f;
    const auto middle = convert<std::int32_t>(rest * 0x1p-16f);
    const auto low = convert<std::int32_t>(rest - convert<Real>(middle) * 0x1p16f);
    const detail::wide_ints<B> whole{(middle << 16) | low, high};
    const auto sign = select(limited < 0, detail::ints<B>{-1}, 0);
    return detail::select_wide(size < 0x1p63f,
                               detail::select_wide(limited < 0, detail::negate_wide(whole), whole),
                               detail::wide_ints<B>{sign ^ -1, sign ^ INT32_MAX});
  }
};

}  // namespace lanewise
