// Questions about all the lanes of a value at once: whether any is set, which is the first that is,
// and which is the greatest or the least.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "functions.hpp"
#include "narrow.hpp"
#include "native.hpp"

LANEWISE_BEGIN_INTRINSICS
namespace lanewise::detail::inline LANEWISE_ISA {

template <class T, class B>
LANEWISE_INLINE bool any_lane(const mask<T, B>& found) {
  if constexpr (B::width == 1) {
    return found.raw.at[0];
  } else {
    return B::any_above(select(found, ints<B>{1}, 0).raw, 0);
  }
}

// The lanes of a mask of one narrow register, as bits. Each lane has `per_lane`, the first lowest.
template <has_narrow_lanes N>
struct lane_bits {
  static constexpr int per_lane = (N::register_bytes == 16 ? 4 : 1) * sizeof(typename N::lane);

  LANEWISE_INLINE static std::uint64_t of(const mask<std::int32_t, N>& found) {
    if constexpr (N::register_bytes == 16) {
      // Neon has no instruction that gathers sign bits, but does this in one.
      const auto middles = N::template as<std::uint16_t>(found.raw.at[0]) >> 4;
      return __builtin_bit_cast(std::uint64_t,
                                __builtin_convertvector(middles, vector_of<std::uint8_t, 8>));
    } else {
#if defined(LANEWISE_HAS_XSIMD) && defined(__AVX2__)
      const auto bytes = xsimd::bitwise_cast<std::int8_t>(N::whole(found.raw.at[0]));
      return (bytes < std::int8_t{0}).mask();
#endif
    }
  }
};

// Of one narrow register.
template <bool Greatest, has_narrow_lanes N, class T = typename N::lane>
LANEWISE_INLINE T extreme_lane(const ints<N>& all) {
  const auto best = [](auto a, auto b) { return Greatest ? (a < b ? b : a) : (b < a ? b : a); };
  using quarter = vector_of<T, 16>;
  const auto parts =
      __builtin_bit_cast(register_group<quarter, N::register_bytes / 16>, all.raw.at[0]);
  quarter x = parts.at[0];
  for_each_register<N::register_bytes / 16>([&](int i) { x = i == 0 ? x : best(x, parts.at[i]); });
#if defined(LANEWISE_HAS_XSIMD) && defined(__aarch64__)
  if constexpr (std::same_as<T, std::int8_t>) return Greatest ? vmaxvq_s8(x) : vminvq_s8(x);
  if constexpr (std::same_as<T, std::uint8_t>) return Greatest ? vmaxvq_u8(x) : vminvq_u8(x);
  if constexpr (std::same_as<T, std::int16_t>) return Greatest ? vmaxvq_s16(x) : vminvq_s16(x);
  if constexpr (std::same_as<T, std::uint16_t>) return Greatest ? vmaxvq_u16(x) : vminvq_u16(x);
#else
  // Each step brings the upper half of what is left down onto the lower.
  const auto words = [&] { return __builtin_bit_cast(vector_of<std::uint64_t, 16>, x); };
  x = best(x, __builtin_bit_cast(quarter, __builtin_shufflevector(words(), words(), 1, 1)));
  for_each_register<sizeof(T) == 1 ? 3 : 2>(
      [&](int i) { x = best(x, __builtin_bit_cast(quarter, words() >> (32 >> i))); });
  return x[0];
#endif
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
LANEWISE_END_INTRINSICS
