// SSE2: the x86-64 baseline, and the only back end without a fused multiply-add.
#pragma once

#include "doubles.hpp"
#include "x86.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(__SSE2__)

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct sse2 : x86_backend<xsimd::sse2> {
  static constexpr const char* name = "sse2";
  static constexpr bool has_fma = false;
  static constexpr int estimate_bits = 11;

  LANEWISE_INLINE static f32 fma(f32 a, f32 b, f32 c) { return add(mul(a, b), c); }
  LANEWISE_INLINE static f32 fnma(f32 a, f32 b, f32 c) { return sub(c, mul(a, b)); }
  LANEWISE_INLINE static f32 rsqrt_estimate(f32 a) { return fence(_mm_rsqrt_ps(a)); }

  LANEWISE_INLINE static f32 exact_fnma(f32 a, f32 b, f32 c) {
    const auto low_pair = [](__m128 x, __m128 y, __m128 z) {
      __m128d product = _mm_mul_pd(_mm_cvtps_pd(x), _mm_cvtps_pd(y));
      __asm__("" : "+x"(product));
      return _mm_cvtpd_ps(_mm_sub_pd(_mm_cvtps_pd(z), product));
    };
    return fence(_mm_movelh_ps(low_pair(a, b, c), low_pair(_mm_movehl_ps(a, a), _mm_movehl_ps(b, b),
                                                           _mm_movehl_ps(c, c))));
  }

  // There is no integer maximum to merge the keys with.
  LANEWISE_INLINE static bool any_above(const int_group& keys, std::int32_t limit) {
    const i32 bound(limit);
    return xsimd::any(((keys.at[0] > bound) | (keys.at[1] > bound)) |
                      ((keys.at[2] > bound) | (keys.at[3] > bound)));
  }

  LANEWISE_INLINE static bool any_bits(i32 a, std::int32_t bits) {
    return !xsimd::all((a & i32(bits)) == i32(0));
  }

  template <class Stored>
  LANEWISE_INLINE static int_group widen(const std::byte* from) {
    __m128i first = load(from, 0);
    __m128i second = first;
    if constexpr (sizeof(Stored) == 1) {
      first = _mm_unpacklo_epi8(first, first);
      second = _mm_unpackhi_epi8(second, second);
    } else {
      second = load(from, 1);
    }
    // Each element now fills its lane, and a shift extends it.
    const int_group repeated{{_mm_unpacklo_epi16(first, first), _mm_unpackhi_epi16(first, first),
                              _mm_unpacklo_epi16(second, second),
                              _mm_unpackhi_epi16(second, second)}};
    return each_register<registers>([&](int i) {
      constexpr int count = 32 - 8 * static_cast<int>(sizeof(Stored));
      return std::is_signed_v<Stored> ? shift_right(repeated.at[i], count)
                                      : shift_right_unsigned(repeated.at[i], count);
    });
  }

  template <class Stored>
  LANEWISE_INLINE static packed<Stored> narrow(const int_group& a) {
    if constexpr (std::same_as<Stored, std::uint16_t>) {
      // Only the signed pack exists, so the values are moved into its range and back.
      const packed<std::int16_t> moved = narrow<std::int16_t>(each_register<registers>(
          [&](int i) { return sub(greater_of(a.at[i], i32(0)), i32(0x8000)); }));
      const i32 flip = _mm_set1_epi16(INT16_MIN);
      return {{moved.at[0] ^ flip, moved.at[1] ^ flip}};
    } else {
      const __m128i first = _mm_packs_epi32(a.at[0], a.at[1]);
      const __m128i second = _mm_packs_epi32(a.at[2], a.at[3]);
      if constexpr (sizeof(Stored) == 2) {
        return {{first, second}};
      } else {
        return {{std::is_signed_v<Stored> ? _mm_packs_epi16(first, second)
                                          : _mm_packus_epi16(first, second)}};
      }
    }
  }

  LANEWISE_INLINE static register_group<i32, 2> unzip(i32 a, i32 b) {
    return {{reinterpret(f32(_mm_shuffle_ps(reinterpret(a), reinterpret(b), 0x88))),
             reinterpret(f32(_mm_shuffle_ps(reinterpret(a), reinterpret(b), 0xdd)))}};
  }

  using for_doubles = paired<sse2>;
  LANEWISE_INLINE static i32 load_half(const std::byte* from) { return _mm_loadu_si64(from); }
  LANEWISE_INLINE static __m128d floats_to_doubles(f32 a) { return _mm_cvtps_pd(a); }
  LANEWISE_INLINE static f32 doubles_to_floats(__m128d a) { return fence(_mm_cvtpd_ps(a)); }
  LANEWISE_INLINE static i32 doubles_to_ints(__m128d a) { return _mm_cvttpd_epi32(a); }
  template <int Word>
  LANEWISE_INLINE static i32 repeat_word(i32 a) {
    return _mm_shuffle_epi32(a, Word == 0 ? 0xa0 : 0xf5);
  }
  LANEWISE_INLINE static i32 join_words(i32 high, i32 low) {
    return _mm_or_si128(_mm_slli_epi64(high, 32), _mm_srli_epi64(low, 32));
  }

  LANEWISE_INLINE static void stream(std::byte* to, int index, i32 a) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to) + index, a);
  }
};

static_assert(vector_backend<sse2> && packs_to<sse2, std::int8_t> &&
              adds_sums_of<sse2, std::int8_t> && adds_products_of<sse2, std::int16_t> &&
              pairs_lanes<sse2> && can_stream<sse2> && has_upper_product<sse2> && tests_bits<sse2>);
static_assert(picks_bytes<sse2> == (LANEWISE_FLAG(__SSSE3__) == 1));

}  // namespace lanewise::detail::inline LANEWISE_ISA

#endif
