// AVX-512 F, BW, DQ and VL, with VBMI where the flags allow it.
#pragma once

#include "doubles.hpp"
#include "x86.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(LANEWISE_HAS_AVX512)

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"

LANEWISE_BEGIN_INTRINSICS
namespace lanewise::detail::inline LANEWISE_ISA {

struct avx512 : x86_backend<xsimd::avx512bw> {
  static constexpr const char* name = "avx512";
  static constexpr bool has_exponent_ops = true;
  static constexpr int estimate_bits = 14;
  static constexpr bool estimates_subnormals = true;

  LANEWISE_INLINE static f32 fma(f32 a, f32 b, f32 c) { return fence(_mm512_fmadd_ps(a, b, c)); }
  LANEWISE_INLINE static f32 fnma(f32 a, f32 b, f32 c) { return fence(_mm512_fnmadd_ps(a, b, c)); }
  LANEWISE_INLINE static f32 ceil(f32 a) { return _mm512_ceil_ps(a); }
  LANEWISE_INLINE static f32 floor(f32 a) { return _mm512_floor_ps(a); }
  LANEWISE_INLINE static f32 nearest(f32 a) { return _mm512_roundscale_ps(a, to_nearest); }
  LANEWISE_INLINE static f64 ceil(f64 a) { return _mm512_ceil_pd(a); }
  LANEWISE_INLINE static f64 floor(f64 a) { return _mm512_floor_pd(a); }
  LANEWISE_INLINE static f64 nearest(f64 a) { return _mm512_roundscale_pd(a, to_nearest); }
  LANEWISE_INLINE static f32 rsqrt_estimate(f32 a) { return fence(_mm512_rsqrt14_ps(a)); }
  LANEWISE_INLINE static f32 scale_by(f32 a, f32 n) { return fence(_mm512_scalef_ps(a, n)); }
  LANEWISE_INLINE static f32 exponent_of(f32 a) { return fence(_mm512_getexp_ps(a)); }

  template <bool Centred>
  LANEWISE_INLINE static f32 mantissa_of(f32 a) {
    constexpr auto interval = Centred ? _MM_MANT_NORM_p75_1p5 : _MM_MANT_NORM_1_2;
    return fence(_mm512_getmant_ps(a, interval, _MM_MANT_SIGN_nan));
  }

  LANEWISE_INLINE static f32 look_up(const float* table, i32 index) {
    return _mm512_permutex2var_ps(_mm512_loadu_ps(table), index, _mm512_loadu_ps(table + 16));
  }

  LANEWISE_INLINE static i32 pick_of_16(const std::int32_t* table, i32 index) {
    return _mm512_permutexvar_epi32(index, _mm512_loadu_si512(table));
  }

  LANEWISE_INLINE static f32 bounded(f32 a, float bound) {
    constexpr int lesser_magnitude_with_first_sign = 2;
    return _mm512_maskz_range_ps(_mm512_cmp_ps_mask(a, a, _CMP_ORD_Q), a, splat(bound),
                                 lesser_magnitude_with_first_sign);
  }

  template <class Stored>
  LANEWISE_INLINE static i32 widen_register(const std::byte* from, std::ptrdiff_t index) {
    if constexpr (sizeof(Stored) == 1) {
      const __m128i sixteen = read(from + 16 * index);
      return std::is_signed_v<Stored> ? _mm512_cvtepi8_epi32(sixteen)
                                      : _mm512_cvtepu8_epi32(sixteen);
    } else {
      const __m256i sixteen = read_half(from + 32 * index);
      return std::is_signed_v<Stored> ? _mm512_cvtepi16_epi32(sixteen)
                                      : _mm512_cvtepu16_epi32(sixteen);
    }
  }

  // The packs work within 128-bit quarters, and a permutation restores the order.
  template <class Stored>
  LANEWISE_INLINE static packed<Stored> narrow(const int_group& a) {
    if constexpr (sizeof(Stored) == 2) {
      return {{pack<Stored>(a.at[0], a.at[1]), pack<Stored>(a.at[2], a.at[3])}};
    } else {
      const __m512i first = _mm512_packs_epi32(a.at[0], a.at[1]);
      const __m512i second = _mm512_packs_epi32(a.at[2], a.at[3]);
      const __m512i mixed = std::is_signed_v<Stored> ? _mm512_packs_epi16(first, second)
                                                     : _mm512_packus_epi16(first, second);
      const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
      return {{_mm512_permutexvar_epi32(order, mixed)}};
    }
  }

  LANEWISE_INLINE static register_group<i32, 2> unzip(i32 a, i32 b) {
    const i32 evens = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return {{_mm512_permutex2var_epi32(a, evens, b), _mm512_permutex2var_epi32(a, evens + 1, b)}};
  }

  LANEWISE_INLINE static float_group widen_float16(const std::byte* from) {
    return each_register<registers>(
        [&](std::ptrdiff_t i) { return load_float16_register(from + 32 * i); });
  }
  LANEWISE_INLINE static f32 load_float16_register(const std::byte* from) {
    return _mm512_cvtph_ps(read_half(from));
  }
  LANEWISE_INLINE static void store_float16_register(std::byte* to, f32 a) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                        _mm512_maskz_cvtps_ph(0xffff, a, _MM_FROUND_TO_NEAREST_INT));
  }
  LANEWISE_INLINE static i32 widen_to_16_bits(const std::byte* from) {
    return _mm512_cvtepi8_epi16(read_half(from));
  }
  LANEWISE_INLINE static void store_float16(std::byte* to, const float_group& a, bool streamed) {
    const auto write = [&](const auto& store_half) {
      for_each_register<registers>([&](int i) {
        store_half(reinterpret_cast<__m256i*>(to) + i,
                   _mm512_maskz_cvtps_ph(0xffff, a.at[i], _MM_FROUND_TO_NEAREST_INT));
      });
    };
    if (streamed) [[unlikely]] {
      return write([](__m256i* at, __m256i halves) { _mm256_stream_si256(at, halves); });
    }
    write([](__m256i* at, __m256i halves) { _mm256_storeu_si256(at, halves); });
  }

  using for_doubles = paired<avx512>;
  LANEWISE_INLINE static i32 load_half(const std::byte* from) {
    return _mm512_zextsi256_si512(read_half(from));
  }
  LANEWISE_INLINE static __m512d floats_to_doubles(f32 a) {
    return _mm512_cvtps_pd(_mm512_castps512_ps256(a));
  }
  LANEWISE_INLINE static f32 doubles_to_floats(__m512d a) {
    return fence(_mm512_castps256_ps512(_mm512_cvtpd_ps(a)));
  }
  LANEWISE_INLINE static i32 doubles_to_ints(__m512d a) {
    return _mm512_castsi256_si512(_mm512_cvttpd_epi32(a));
  }
  template <int Word>
  LANEWISE_INLINE static i32 repeat_word(i32 a) {
    return _mm512_shuffle_epi32(a, Word == 0 ? _MM_PERM_CCAA : _MM_PERM_DDBB);
  }
  LANEWISE_INLINE static i32 join_words(i32 high, i32 low) {
    return _mm512_mask_blend_epi32(0xaaaa, low, high);
  }

  LANEWISE_INLINE static void stream(std::byte* to, int index, i32 a) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to) + index, a);
  }

  // These two touch no more than `bytes` bytes.
  LANEWISE_INLINE static i32 load_first(const std::byte* from, std::int64_t bytes,
                                        std::uint8_t padding) {
    return _mm512_mask_loadu_epi8(_mm512_set1_epi8(static_cast<char>(padding)), first(bytes), from);
  }
  LANEWISE_INLINE static void store_first(std::byte* to, std::int64_t bytes, i32 a) {
    _mm512_mask_storeu_epi8(to, first(bytes), a);
  }

  // Calls use(table), where table(bytes) looks up 64 bytes in 256 entries.
  template <class Use>
  LANEWISE_INLINE static void with_byte_table(const std::byte* entries, const Use& use) {
    const int_group quarters = each_register<4>([&](int i) { return load(entries, i); });
    use([&](const register_group<i32, 1>& bytes) LANEWISE_INLINE_LAMBDA {
      return register_group<i32, 1>{{look_up_bytes(quarters, bytes.at[0])}};
    });
  }

 private:
  LANEWISE_INLINE static __mmask64 first(std::int64_t bytes) {
    return bytes < 64 ? (__mmask64{1} << bytes) - 1 : ~__mmask64{0};
  }

  LANEWISE_INLINE static i32 look_up_bytes(const int_group& quarters, i32 bytes) {
    const auto& q = quarters.at;
#ifdef __AVX512VBMI__
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(bytes),
                                  _mm512_permutex2var_epi8(q[0], bytes, q[1]),
                                  _mm512_permutex2var_epi8(q[2], bytes, q[3]));
#else
    // Only 16-bit words can be permuted. For the even bytes and then the odd, fetch the word that
    // holds the entry; the index's lowest bit then says which of its bytes is meant.
    const auto words = [&](__m512i index, __mmask32 upper_half) {
      return _mm512_mask_blend_epi16(upper_half, _mm512_permutex2var_epi16(q[0], index, q[1]),
                                     _mm512_permutex2var_epi16(q[2], index, q[3]));
    };
    const __m512i even =
        words(_mm512_srli_epi16(bytes, 1), _mm512_movepi16_mask(_mm512_slli_epi16(bytes, 8)));
    const __m512i odd = words(_mm512_srli_epi16(bytes, 9), _mm512_movepi16_mask(bytes));
    const __m512i word_starts = _mm512_set4_epi32(0x0e0e0c0c, 0x0a0a0808, 0x06060404, 0x02020000);
    const __m512i which =
        _mm512_or_si512(_mm512_and_si512(bytes, _mm512_set1_epi8(1)), word_starts);
    return _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(even, which), 0xaaaaaaaaaaaaaaaaU, odd,
                                    which);
#endif
  }

  LANEWISE_INLINE static __m256i read_half(const std::byte* from) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
  }
};

static_assert(vector_backend<avx512> && packs_to<avx512, std::int8_t> &&
              adds_sums_of<avx512, std::int8_t> && adds_products_of<avx512, std::int16_t> &&
              pairs_lanes<avx512> && rounds_every_way<avx512> && rounds_every_way<avx512, double> &&
              can_stream<avx512> && moves_first_bytes<avx512> && converts_float16<avx512> &&
              looks_up_bytes<avx512> && picks_bytes<avx512> && has_bounded<avx512> &&
              has_upper_product<avx512> && reads_bit_strings<avx512> &&
              widens_by_register<avx512> && picks_of_16<avx512>);

}  // namespace lanewise::detail::inline LANEWISE_ISA
LANEWISE_END_INTRINSICS

#endif
