// What floor_div and mod share: a division that truncates, as C's does, and its exact remainder.
#pragma once

#include <concepts>
#include <cstddef>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The C library's fmod, which is exact on every platform, a lane at a time.
template <class T, class B>
[[gnu::noinline, gnu::cold]] lanes<T, B> remainder_by_lane(const lanes<T, B>& a,
                                                           const lanes<T, B>& b) {
  T left[std::size_t{B::width}];
  T right[std::size_t{B::width}];
  store<T, B>(reinterpret_cast<std::byte*>(left), a);
  store<T, B>(reinterpret_cast<std::byte*>(right), b);
  for (int i = 0; i < B::width; ++i) left[i] = static_cast<T>(__builtin_fmod(left[i], right[i]));
  return load<T, B>(reinterpret_cast<const std::byte*>(left));
}

// a - trunc(a / b) * b, with no rounding. It has the sign of a, unless it is 0.
//
// While the format holds every whole number near the quotient, the rounded quotient truncates to
// the true one or to one more, and either leaves a remainder that the format holds too.
template <class T, class B>
LANEWISE_INLINE lanes<T, B> truncated_remainder(const lanes<T, B>& a, const lanes<T, B>& b) {
  using V = lanes<T, B>;
  constexpr bool is_float = std::same_as<T, float>;
  if constexpr (requires { B::fmod(a.raw.at[0], b.raw.at[0]); }) {
    return per_register<V>([&](int i) { return B::fmod(a.raw.at[i], b.raw.at[i]); });
  } else if constexpr (!is_float && !B::has_fma) {
    return remainder_by_lane(a, b);
  } else {
    const V size = absolute(a);
    const V unit = absolute(b);
    const V count = -round_up(-size / unit);
    const auto is_beyond = select(count < (is_float ? 0x1p23 : 0x1p52), ints<B>{0}, 1);
    V rest;
    if constexpr (B::width > 1) {
      if (B::any_above(is_beyond.raw, 0)) return remainder_by_lane(a, b);
    } else {
      if (is_beyond.raw.at[0] != 0) return remainder_by_lane(a, b);
    }
    if constexpr (is_float) {
      rest = exact_fnma(count, unit, size);
    } else {
      rest = fnma(count, unit, size);
    }
    rest = select(size < unit, size, select(rest < 0, rest + unit, rest));
    return select(a < 0, -rest, rest);
  }
}

// Whether truncating a quotient by b raised it, going by what it left.
template <class V>
LANEWISE_INLINE auto was_raised(const V& rest, const V& b) {
  const V zero = 0;
  return (rest < zero && zero < b) || (zero < rest && b < zero);
}

template <class V>
struct quotient_and_rest {
  V quotient;
  V rest;
};

// The division of exact_ints, rounded down. By 0, the quotient is div's and the rest is 0.
template <class V>
LANEWISE_INLINE quotient_and_rest<V> divide_down_inline(const V& a, const V& b) {
  const V quotient = a / b;
  // Only these two divisors can make the quotient saturate.
  const V rest = select(b == V{0} || b == V{-1}, V{0}, a - quotient * b);
  const auto is_raised = was_raised(rest, b);
  return {select(is_raised, quotient - V{1}, quotient), select(is_raised, rest + b, rest)};
}

// Out of line, so that floor_div and mod share one copy of a long loop. One lane is not flattened,
// for the reason that exact_ints::once_if_long gives.
template <class V>
[[gnu::noinline]] quotient_and_rest<V> divide_down(const V& a, const V& b) {
  return divide_down_inline(a, b);
}
template <class V>
  requires(V::backend::width > 1)
[[gnu::noinline, gnu::flatten]] quotient_and_rest<V> divide_down(const V& a, const V& b) {
  return divide_down_inline(a, b);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
