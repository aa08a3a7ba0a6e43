// AVX2 with FMA.
#pragma once

#include "doubles.hpp"
#include "x86.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(__AVX2__) && defined(__FMA__)

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct avx2 : x86_backend<xsimd::fma3<xsimd::avx2>> {
  static constexpr const char* name = "avx2";
  static constexpr int estimate_bits = 11;

  LANEWISE_INLINE static f32 fma(f32 a, f32 b, f32 c) { return fence(_mm256_fmadd_ps(a, b, c)); }
  LANEWISE_INLINE static f32 fnma(f32 a, f32 b, f32 c) { return fence(_mm256_fnmadd_ps(a, b, c)); }
  LANEWISE_INLINE static f32 ceil(f32 a) { return _mm256_ceil_ps(a); }
  LANEWISE_INLINE static f32 floor(f32 a) { return _mm256_floor_ps(a); }
  LANEWISE_INLINE static f32 nearest(f32 a) { return _mm256_round_ps(a, to_nearest); }
  LANEWISE_INLINE static f64 ceil(f64 a) { return _mm256_ceil_pd(a); }
  LANEWISE_INLINE static f64 floor(f64 a) { return _mm256_floor_pd(a); }
  LANEWISE_INLINE static f64 nearest(f64 a) { return _mm256_round_pd(a, to_nearest); }
  LANEWISE_INLINE static f32 rsqrt_estimate(f32 a) { return fence(_mm256_rsqrt_ps(a)); }

#ifndef __clang__
  // GCC would finish a polynomial on one register before it starts the next, and load each
  // coefficient four times. Both cost most in the long ops.
  LANEWISE_INLINE static void keep_abreast(float_group& a) {
    __asm__("" : "+x"(a.at[0].data), "+x"(a.at[1].data), "+x"(a.at[2].data), "+x"(a.at[3].data));
  }
  using x86_backend::splat;
  LANEWISE_INLINE static f32 splat(float value) { return fence(f32(value)); }
#endif

  // GCC 12 puts a needless comparison before the intrinsic that blends bytes. Blending as floats is
  // no way out: -ffast-math may drop bits that look like a NaN or the sign of a zero.
  using x86_backend::select;
  LANEWISE_INLINE static i32 select(mask_register m, i32 a, i32 b) {
    const auto words = [](__m256i x) { return reinterpret_cast<vector_of<std::int32_t, 32>>(x); };
    return reinterpret_cast<__m256i>(words(m) < 0 ? words(a) : words(b));
  }

  LANEWISE_INLINE static i32 pick_of_16(const std::int32_t* table, i32 index) {
    const auto half = [&](int i) -> i32 {
      return _mm256_permutevar8x32_epi32(load(reinterpret_cast<const std::byte*>(table), i), index);
    };
    // This back end's select reads only a mask's sign.
    return select(mask_register{shift_left(index, 28).data}, half(1), half(0));
  }

  LANEWISE_INLINE static bool any_bits(i32 a, std::int32_t bits) {
    return _mm256_testz_si256(a, i32(bits)) == 0;
  }

  LANEWISE_INLINE static f32 bounded(f32 a, float bound) {
    const f32 number = _mm256_and_ps(a, _mm256_cmp_ps(a, a, _CMP_ORD_Q));
    return greater_of(lesser_of(number, splat(bound)), splat(-bound));
  }

  template <class Stored>
  LANEWISE_INLINE static i32 widen_register(const std::byte* from, std::ptrdiff_t index) {
    if constexpr (sizeof(Stored) == 1) {
      const __m128i eight = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from + 8 * index));
      return std::is_signed_v<Stored> ? _mm256_cvtepi8_epi32(eight) : _mm256_cvtepu8_epi32(eight);
    } else {
      const __m128i eight = read(from + 16 * index);
      return std::is_signed_v<Stored> ? _mm256_cvtepi16_epi32(eight) : _mm256_cvtepu16_epi32(eight);
    }
  }

  // The packs work within 128-bit halves, and a permutation restores the order.
  template <class Stored>
  LANEWISE_INLINE static packed<Stored> narrow(const int_group& a) {
    if constexpr (sizeof(Stored) == 2) {
      return {{pack<Stored>(a.at[0], a.at[1]), pack<Stored>(a.at[2], a.at[3])}};
    } else {
      return {{to_bytes<Stored>(_mm256_packs_epi32(a.at[0], a.at[1]),
                                _mm256_packs_epi32(a.at[2], a.at[3]))}};
    }
  }

  // NaN and what is out of range convert to the least integer, which shows after a pack too.
  template <class Stored>
  LANEWISE_INLINE static bool round_to_bytes(const float_group& a, std::int32_t offset,
                                             i32& bytes) {
    const auto pair = [&](int i) {
      return _mm256_packs_epi32(_mm256_cvtps_epi32(a.at[i]), _mm256_cvtps_epi32(a.at[i + 1]));
    };
    const __m256i first = pair(0);
    const __m256i second = pair(2);
    const __m256i same = _mm256_set1_epi16(static_cast<std::int16_t>(offset));
    bytes = to_bytes<Stored>(_mm256_adds_epi16(first, same), _mm256_adds_epi16(second, same));
    return _mm256_movemask_epi8(_mm256_cmpeq_epi16(_mm256_min_epi16(first, second),
                                                   _mm256_set1_epi16(INT16_MIN))) == 0;
  }

  LANEWISE_INLINE static register_group<i32, 2> unzip(i32 a, i32 b) {
    const __m256i evens =
        _mm256_castps_si256(_mm256_shuffle_ps(reinterpret(a), reinterpret(b), 0x88));
    const __m256i odds =
        _mm256_castps_si256(_mm256_shuffle_ps(reinterpret(a), reinterpret(b), 0xdd));
    return {{_mm256_permute4x64_epi64(evens, 0xd8), _mm256_permute4x64_epi64(odds, 0xd8)}};
  }

#ifdef __F16C__
  LANEWISE_INLINE static float_group widen_float16(const std::byte* from) {
    return each_register<registers>(
        [&](std::ptrdiff_t i) { return load_float16_register(from + 16 * i); });
  }
  LANEWISE_INLINE static f32 load_float16_register(const std::byte* from) {
    return _mm256_cvtph_ps(read(from));
  }
  LANEWISE_INLINE static void store_float16_register(std::byte* to, f32 a) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT));
  }
  LANEWISE_INLINE static i32 widen_to_16_bits(const std::byte* from) {
    return _mm256_cvtepi8_epi16(read(from));
  }
  LANEWISE_INLINE static packed<std::uint16_t> narrow_float16(const float_group& a) {
    return each_register<2>([&](std::ptrdiff_t i) -> i32 {
      return _mm256_set_m128i(_mm256_cvtps_ph(a.at[2 * i + 1], _MM_FROUND_TO_NEAREST_INT),
                              _mm256_cvtps_ph(a.at[2 * i], _MM_FROUND_TO_NEAREST_INT));
    });
  }
#endif

  using for_doubles = paired<avx2>;
  LANEWISE_INLINE static i32 load_half(const std::byte* from) {
    return _mm256_zextsi128_si256(read(from));
  }
  LANEWISE_INLINE static __m256d floats_to_doubles(f32 a) {
    return _mm256_cvtps_pd(_mm256_castps256_ps128(a));
  }
  LANEWISE_INLINE static f32 doubles_to_floats(__m256d a) {
    return fence(_mm256_castps128_ps256(_mm256_cvtpd_ps(a)));
  }
  LANEWISE_INLINE static i32 doubles_to_ints(__m256d a) {
    return _mm256_castsi128_si256(_mm256_cvttpd_epi32(a));
  }
  template <int Word>
  LANEWISE_INLINE static i32 repeat_word(i32 a) {
    return _mm256_shuffle_epi32(a, Word == 0 ? 0xa0 : 0xf5);
  }
  LANEWISE_INLINE static i32 join_words(i32 high, i32 low) {
    return _mm256_blend_epi32(low, high, 0xaa);
  }

  LANEWISE_INLINE static void stream(std::byte* to, int index, i32 a) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to) + index, a);
  }

  // Calls use(table), where table(bytes) looks up 64 bytes in 256 entries. vpshufb reaches 16
  // entries, and gives 0 for a negative index. So each row of 16 is stored XORed with the row
  // before it, and the index steps down by 16: the rows up to its own then cancel to the entry, and
  // the later ones add nothing.
  template <class Use>
  LANEWISE_INLINE static void with_byte_table(const std::byte* entries, const Use& use) {
    __m256i rows[16];
    for (std::ptrdiff_t row = 0; row < 16; ++row) {
      const __m128i before = row % 8 == 0 ? _mm_setzero_si128() : read(entries + 16 * (row - 1));
      rows[row] = _mm256_broadcastsi128_si256(_mm_xor_si128(read(entries + 16 * row), before));
    }
    use([&](const register_group<i32, 2>& bytes) LANEWISE_INLINE_LAMBDA {
      return each_register<2>([&](int i) LANEWISE_INLINE_LAMBDA -> i32 {
        __m256i index = _mm256_and_si256(bytes.at[i], _mm256_set1_epi8(0x7f));
        __m256i low = _mm256_shuffle_epi8(rows[0], index);
        __m256i high = _mm256_shuffle_epi8(rows[8], index);
#pragma GCC unroll 7
        for (int row = 1; row < 8; ++row) {
          index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
          low = _mm256_xor_si256(low, _mm256_shuffle_epi8(rows[row], index));
          high = _mm256_xor_si256(high, _mm256_shuffle_epi8(rows[row + 8], index));
          // GCC would do all the shuffles first, and spill their results.
          __asm__("" : "+x"(index), "+x"(low), "+x"(high));
        }
        return _mm256_blendv_epi8(low, high, bytes.at[i]);
      });
    });
  }

 private:
  // From two packs of 32 bits to 16, which are still out of order.
  template <class Stored>
  LANEWISE_INLINE static i32 to_bytes(__m256i first, __m256i second) {
    const __m256i mixed = std::is_signed_v<Stored> ? _mm256_packs_epi16(first, second)
                                                   : _mm256_packus_epi16(first, second);
    return _mm256_permutevar8x32_epi32(mixed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }
};

static_assert(vector_backend<avx2> && packs_to<avx2, std::int8_t> &&
              adds_sums_of<avx2, std::int8_t> && adds_products_of<avx2, std::int16_t> &&
              pairs_lanes<avx2> && rounds_every_way<avx2> && rounds_every_way<avx2, double> &&
              can_stream<avx2> && looks_up_bytes<avx2> && picks_bytes<avx2> && has_bounded<avx2> &&
              has_upper_product<avx2> && reads_bit_strings<avx2> && widens_by_register<avx2> &&
              picks_of_16<avx2> && tests_bits<avx2> && rounds_to_bytes<avx2>);
static_assert(keeps_abreast<avx2> == (LANEWISE_FLAG(__clang__) == 0));
static_assert(converts_float16<avx2> == (LANEWISE_FLAG(__F16C__) == 1));

}  // namespace lanewise::detail::inline LANEWISE_ISA

#endif
