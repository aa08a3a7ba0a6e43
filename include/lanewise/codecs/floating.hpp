// float and double.
#pragma once

#include <concepts>

#include "../core/config.hpp"
#include "format.hpp"

namespace lanewise {

template <class T>
  requires std::same_as<T, float> || std::same_as<T, double>
struct plain<T> {
  using storage = T;

  [[nodiscard]] LANEWISE_SHARED float decode(T stored) const { return static_cast<float>(stored); }
  [[nodiscard]] LANEWISE_SHARED T encode(float x) const { return static_cast<T>(x); }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<float, B> decode(const lanes<T, B>& stored) const {
    return convert<float>(stored);
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<T, B> encode(const lanes<float, B>& x) const {
    return convert<T>(x);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<double, B> decode_double(const lanes<T, B>& stored) const {
    return convert<double>(stored);
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<T, B> encode_double(const lanes<double, B>& x) const {
    return convert<T>(x);
  }
};

namespace detail::inline LANEWISE_ISA {

// Narrows with the lowest bit set if anything was lost, so that rounding the result on to a
// shorter format is the same as rounding x once.
template <class B>
LANEWISE_INLINE floats<B> narrow_to_odd(const lanes<double, B>& x) {
  const floats<B> nearest = convert<float>(x);
  const lanes<double, B> back = convert<double>(nearest);
  const ints<B> bits = bits_of(nearest);
  const ints<B> truncated = select(absolute(back) > absolute(x), bits - 1, bits);
  return from_bits(select(back == x, bits, truncated | 1));
}

}  // namespace detail::inline LANEWISE_ISA
}  // namespace lanewise
