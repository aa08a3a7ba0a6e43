// The functions on lanes that only the library's kernels use.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "functions.hpp"
#include "lanes.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr std::int32_t sign_bit = INT32_MIN;
inline constexpr std::int32_t infinity_bits = 0x7f800000;
inline constexpr std::int32_t nan_bits = 0x7fc00000;

// Adding this to a float below 2^22 rounds it to an integer, left in the low bits of the sum.
inline constexpr float integer_shifter = 0x1.8p23f;

template <class B>
LANEWISE_INLINE ints<B> bits_of(const floats<B>& x) {
  return lanewise::bit_cast<std::int32_t>(x);
}

template <class B>
LANEWISE_INLINE floats<B> from_bits(const ints<B>& bits) {
  return lanewise::bit_cast<float>(bits);
}

// The upper and the lower 32 bits of a double, and the reverse.
template <class B>
LANEWISE_INLINE ints<B> high_word(const doubles<B>& x) {
  return per_register<ints<B>>([&](int i) { return B::high_word(x.raw.at[i]); });
}

template <class B>
LANEWISE_INLINE ints<B> low_word(const doubles<B>& x) {
  return per_register<ints<B>>([&](int i) { return B::low_word(x.raw.at[i]); });
}

template <class B>
LANEWISE_INLINE doubles<B> from_words(const ints<B>& high, const ints<B>& low) {
  return per_register<doubles<B>>(
      [&](int i) { return B::from_words(high.raw.at[i], low.raw.at[i]); });
}

template <class B>
LANEWISE_INLINE ints<B> shift_right_unsigned(const ints<B>& a, int count) {
  return per_register<ints<B>>([&](int i) { return B::shift_right_unsigned(a.raw.at[i], count); });
}

template <class T, class B>
LANEWISE_INLINE lanes<T, B> absolute(const lanes<T, B>& x) {
  return per_register<lanes<T, B>>([&](int i) { return B::abs(x.raw.at[i]); });
}

template <class T, class B>
LANEWISE_INLINE lanes<T, B> square_root(const lanes<T, B>& x) {
  return per_register<lanes<T, B>>([&](int i) { return B::sqrt(x.raw.at[i]); });
}

template <class T, class B>
LANEWISE_INLINE lanes<T, B> round_up(const lanes<T, B>& x) {
  return per_register<lanes<T, B>>([&](int i) { return B::ceil(x.raw.at[i]); });
}

template <class T, class B>
LANEWISE_INLINE auto is_nan(const lanes<T, B>& x) {
  if constexpr (LANEWISE_FLAG(__FINITE_MATH_ONLY__) == 1) {
    return (bits_of(convert<float>(x)) & INT32_MAX) > infinity_bits;
  } else {
    return x != x;  // NOLINT(misc-redundant-expression)
  }
}

// False only if no lane is above the limit. A back end that records its steps cannot tell.
template <class B>
LANEWISE_INLINE bool may_be_above([[maybe_unused]] const ints<B>& x,
                                  [[maybe_unused]] std::int32_t limit) {
  if constexpr (B::width > 1) return B::any_above(x.raw, limit);
  if constexpr (std::integral<register_of<std::int32_t, B>>) return x.raw.at[0] > limit;
  return true;
}

// c - a * b, rounded as lw::fma is.
template <class A, class B, class C, class V = common_lanes_t<A, B, C>>
LANEWISE_INLINE V fnma(const A& a, const B& b, const C& c) {
  const V x = a;
  const V y = b;
  const V z = c;
  return per_register<V>(
      [&](int i) { return V::backend::fnma(x.raw.at[i], y.raw.at[i], z.raw.at[i]); });
}

// c - a * b with the product exact, even on a back end that has to go through float64 for it.
template <class B>
LANEWISE_INLINE floats<B> exact_fnma(const floats<B>& a, const floats<B>& b, const floats<B>& c) {
  if constexpr (B::has_fma) {
    return fnma(a, b, c);
  } else {
    return per_register<floats<B>>(
        [&](int i) { return B::exact_fnma(a.raw.at[i], b.raw.at[i], c.raw.at[i]); });
  }
}

// a * b + c, likewise.
template <class B>
LANEWISE_INLINE floats<B> exact_fma(const floats<B>& a, const floats<B>& b, const floats<B>& c) {
  if constexpr (B::has_fma) {
    return lanewise::fma(a, b, c);
  } else {
    return exact_fnma(-a, b, c);
  }
}

// c0 + x * (c1 + x * (c2 + ...))
template <class B, class T, class... Higher>
LANEWISE_INLINE lanes<T, B> polynomial(const lanes<T, B>& x, std::type_identity_t<T> c0,
                                       Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return c0;
  } else {
    return lanewise::fma(polynomial(x, higher...), x, c0);
  }
}

// The same, with exact products in the last two steps, whose roundings matter most.
template <class B, class... Higher>
LANEWISE_INLINE floats<B> careful_polynomial(const floats<B>& x, float c0, float c1,
                                             Higher... higher) {
  return exact_fma<B>(exact_fma<B>(polynomial(x, higher...), x, c1), x, c0);
}

// floor((a * b + carry) / 2^32), with all three read as unsigned. Without a multiplication to 64
// bits it goes by halves of 16, so that 32-bit lanes hold every step.
template <class B>
LANEWISE_INLINE ints<B> upper_product(const ints<B>& a, const ints<B>& b, const ints<B>& carry) {
  if constexpr (has_upper_product<B>) {
    return per_register<ints<B>>(
        [&](int i) { return B::upper_product(a.raw.at[i], b.raw.at[i], carry.raw.at[i]); });
  } else {
    const auto upper = [](const ints<B>& x) { return shift_right_unsigned(x, 16); };
    const ints<B> least = (a & 0xffff) * (b & 0xffff) + (carry & 0xffff);
    const ints<B> first = upper(a) * (b & 0xffff) + upper(least) + upper(carry);
    const ints<B> second = (a & 0xffff) * upper(b) + (first & 0xffff);
    return upper(a) * upper(b) + upper(first) + upper(second);
  }
}

// table[index], for a table with static storage. Slow on some back ends: keep it to rare lanes.
template <class B, std::size_t Size>
LANEWISE_INLINE ints<B> gather(const std::int32_t (&table)[Size], const ints<B>& index) {
  return per_register<ints<B>>([&](int i) { return B::gather(table, index.raw.at[i]); });
}

// NaN becomes 0, and the rest is limited to [-bound, bound].
template <class T, class B>
LANEWISE_INLINE lanes<T, B> bounded(const lanes<T, B>& x, float bound) {
  if constexpr (has_bounded<B, T>) {
    return per_register<lanes<T, B>>([&](int i) { return B::bounded(x.raw.at[i], bound); });
  } else {
    return greater_of(lesser_of(select(is_nan(x), 0, x), bound), -bound);
  }
}

// lesser_of and greater_of for a bound that is a number. NaN stays NaN. A tie of zeros may keep
// either sign, except in at_least(x, -0.0f), which keeps that of x.
template <class B>
LANEWISE_INLINE floats<B> at_most(const floats<B>& x, float bound) {
  if constexpr (has_extremes<B>) {
    return per_register<floats<B>>([&](int i) { return B::minimum(x.raw.at[i], B::splat(bound)); });
  } else {
    return lesser_of(x, bound);
  }
}

template <class B>
LANEWISE_INLINE floats<B> at_least(const floats<B>& x, float bound) {
  if constexpr (has_extremes<B>) {
    return per_register<floats<B>>([&](int i) { return B::maximum(x.raw.at[i], B::splat(bound)); });
  } else {
    return greater_of(x, bound);
  }
}

// y, made negative if x is.
template <class B>
LANEWISE_INLINE floats<B> with_sign_of(const floats<B>& x, const floats<B>& y) {
  return from_bits((bits_of(x) & sign_bit) | bits_of(y));
}

// The lesser of the two, and the cap if x is a quiet NaN.
template <class B>
LANEWISE_INLINE floats<B> capped(const floats<B>& x, float cap) {
  if constexpr (has_capped<B>) {
    return per_register<floats<B>>([&](int i) { return B::capped(x.raw.at[i], cap); });
  } else {
    return lesser_of(cap, x);
  }
}

// Leaves each double lane to the platform's math library: a CPU calls `function`, and an OpenCL
// device its built-in `name`. The bits may differ between platforms. For example:
//   platform_math("tanh", [](double v) { return __builtin_tanh(v); }, x)
template <class Function, class B, std::same_as<lanes<double, B>>... More>
LANEWISE_INLINE lanes<double, B> platform_math(const char* name, const Function& function,
                                               const lanes<double, B>& x, const More&... more) {
  return per_register<lanes<double, B>>(
      [&](int i) { return B::platform_math(name, function, x.raw.at[i], more.raw.at[i]...); });
}

// The rest serves only back ends that say they have it.

// B::estimate_bits > 0: 1 / sqrt(x) to that many bits. They differ from chip to chip. Unless
// B::estimates_subnormals, a subnormal x counts as 0.
template <class B>
LANEWISE_INLINE floats<B> rsqrt_estimate(const floats<B>& x) {
  return per_register<floats<B>>([&](int i) { return B::rsqrt_estimate(x.raw.at[i]); });
}

// B::has_exponent_ops: x * 2^floor(n), rounded once, for any n.
template <class B>
LANEWISE_INLINE floats<B> scale_by(const floats<B>& x, const floats<B>& n) {
  return per_register<floats<B>>([&](int i) { return B::scale_by(x.raw.at[i], n.raw.at[i]); });
}

// B::has_exponent_ops: floor(log2 |x|), for subnormals, 0 and infinity too.
template <class B>
LANEWISE_INLINE floats<B> exponent_of(const floats<B>& x) {
  return per_register<floats<B>>([&](int i) { return B::exponent_of(x.raw.at[i]); });
}

// B::has_exponent_ops: x scaled by a power of two into [0.75, 1.5) if Centred, else into [1, 2).
// Zero and infinity give 1, and a negative x gives NaN.
template <bool Centred, class B>
LANEWISE_INLINE floats<B> mantissa_of(const floats<B>& x) {
  return per_register<floats<B>>(
      [&](int i) { return B::template mantissa_of<Centred>(x.raw.at[i]); });
}

// B::has_exponent_ops: table[index % 32], from registers.
template <class B>
LANEWISE_INLINE floats<B> look_up(const float (&table)[32], const ints<B>& index) {
  return per_register<floats<B>>([&](int i) { return B::look_up(table, index.raw.at[i]); });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
