// What SSE2, AVX2 and AVX-512 share.
#pragma once

#include "xsimd.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(__SSE2__)

#include <immintrin.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"

LANEWISE_BEGIN_INTRINSICS
namespace lanewise::detail::inline LANEWISE_ISA {

template <class Arch>
struct x86_backend : xsimd_backend<Arch> {
  using base = xsimd_backend<Arch>;
  using typename base::f32;
  using typename base::i32;
  using f64 = xsimd::batch<double, Arch>;

  static constexpr bool lacks_unsigned_less = sizeof(i32) < 64;
  static constexpr int to_nearest = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;

  // The instructions themselves: under -ffast-math their intrinsics become estimates, and the
  // operands of a minimum may be swapped.
#ifdef __AVX__
#define LANEWISE_X86_BINARY(instruction, result, a, b) \
  __asm__("v" instruction " {%2, %1, %0|%0, %1, %2}" : "=v"(result) : "v"(a), "v"(b))
#define LANEWISE_X86_UNARY(instruction, result, a) \
  __asm__("v" instruction " {%1, %0|%0, %1}" : "=v"(result) : "v"(a))
#else
#define LANEWISE_X86_BINARY(instruction, result, a, b) \
  __asm__(instruction " {%2, %0|%0, %2}" : "=x"(result) : "0"(a), "x"(b))
#define LANEWISE_X86_UNARY(instruction, result, a) \
  __asm__(instruction " {%1, %0|%0, %1}" : "=x"(result) : "x"(a))
#endif
  LANEWISE_INLINE static f32 div(f32 a, f32 b) {
    typename f32::register_type result;
    LANEWISE_X86_BINARY("divps", result, a.data, b.data);
    return result;
  }
  LANEWISE_INLINE static f32 sqrt(f32 a) {
    typename f32::register_type result;
    LANEWISE_X86_UNARY("sqrtps", result, a.data);
    return result;
  }
  // minps and maxps give their second operand on a tie and on NaN.
  LANEWISE_INLINE static f32 lesser_of(f32 a, f32 b) {
    typename f32::register_type result;
    LANEWISE_X86_BINARY("minps", result, b.data, a.data);
    return result;
  }
  LANEWISE_INLINE static f32 greater_of(f32 a, f32 b) {
    typename f32::register_type result;
    LANEWISE_X86_BINARY("maxps", result, b.data, a.data);
    return result;
  }
#undef LANEWISE_X86_BINARY
#undef LANEWISE_X86_UNARY
  using base::greater_of;
  using base::lesser_of;

// An intrinsic of two registers, at this back end's width.
#define LANEWISE_X86_AT_WIDTH(name)                                      \
  [](auto left, auto right) -> i32 {                                     \
    if constexpr (sizeof(left) == 16) return _mm_##name(left, right);    \
    if constexpr (sizeof(left) == 32) return _mm256_##name(left, right); \
    if constexpr (sizeof(left) == 64) return _mm512_##name(left, right); \
  }

  // The instructions work within 128 bits, and a permutation restores the order.
  template <class To>
    requires(sizeof(i32) > 16 || !std::same_as<To, std::uint16_t>)
  LANEWISE_INLINE static i32 pack(i32 a, i32 b) {
    const i32 mixed = [&] {
      if constexpr (std::same_as<To, std::int8_t>) return LANEWISE_X86_AT_WIDTH(packs_epi16);
      if constexpr (std::same_as<To, std::uint8_t>) return LANEWISE_X86_AT_WIDTH(packus_epi16);
      if constexpr (std::same_as<To, std::int16_t>) return LANEWISE_X86_AT_WIDTH(packs_epi32);
      if constexpr (std::same_as<To, std::uint16_t>) return LANEWISE_X86_AT_WIDTH(packus_epi32);
    }()(a, b);
    using raw = typename i32::register_type;
    if constexpr (sizeof(i32) == 32) {
      return raw{__builtin_shufflevector(mixed.data, mixed.data, 0, 2, 1, 3)};
    } else if constexpr (sizeof(i32) == 64) {
      return raw{__builtin_shufflevector(mixed.data, mixed.data, 0, 2, 4, 6, 1, 3, 5, 7)};
    } else {
      return mixed;
    }
  }

  // psadbw sums unsigned bytes and pmaddwd signed pairs. The other signedness is moved into their
  // range by its top bit, and the lanes' share of that offset is taken away again.
  template <class T>
  LANEWISE_INLINE static i32 add_sums(i32 totals, i32 a) {
    constexpr bool is_moved = std::is_signed_v<T> == (sizeof(T) == 1);
    if constexpr (is_moved) {
      a ^= i32(static_cast<std::int32_t>(sizeof(T) == 1 ? 0x80808080U : 0x80008000U));
      totals = base::add(totals, i32(sizeof(T) == 1 ? -4 * 0x80 : 2 * 0x8000));
    }
    if constexpr (sizeof(T) == 1) {
      return base::add(totals, LANEWISE_X86_AT_WIDTH(sad_epu8)(a, i32(0)));
    } else {
      return add_products<std::int16_t>(totals, a, i32(0x00010001));
    }
  }

  template <std::same_as<std::int16_t> T>
  LANEWISE_INLINE static i32 add_products(i32 totals, i32 a, i32 b) {
    return base::add(totals, LANEWISE_X86_AT_WIDTH(madd_epi16)(a, b));
  }

  // The instruction multiplies the even lanes to 64 bits, so the odd ones move down for a second.
  LANEWISE_INLINE static i32 upper_product(i32 a, i32 b, i32 carry) {
    using u64 = xsimd::batch<std::uint64_t, Arch>;
    const auto pairs = [](i32 n) { return xsimd::bitwise_cast<std::uint64_t>(n); };
    const auto product = LANEWISE_X86_AT_WIDTH(mul_epu32);
    const u64 low_half{std::uint64_t{UINT32_MAX}};
    const u64 even = pairs(product(a, b)) + (pairs(carry) & low_half);
    const u64 odd = pairs(product(pairs(a) >> 32, pairs(b) >> 32)) + (pairs(carry) >> 32);
    return xsimd::bitwise_cast<std::int32_t>(even >> 32 | (odd & ~low_half));
  }
#undef LANEWISE_X86_AT_WIDTH

  // A register holds the whole string, which is much quicker than a gather.
  LANEWISE_INLINE static i32 bits_at(const std::uint32_t (&words)[8], i32 place, int skipped)
    requires(sizeof(i32) >= 32)
  {
    using u32 = xsimd::batch<std::uint32_t, Arch>;
    const u32 at = xsimd::bitwise_cast<std::uint32_t>(place);
    const auto word = [&](int first) -> u32 {
      std::uint32_t moved[u32::size]{};
      for (int i = first; i < 8; ++i) moved[i - first] = words[i];
      // xsimd takes four instructions for this on AVX2.
      if constexpr (sizeof(u32) == 32) {
        return _mm256_permutevar8x32_epi32(u32::load_unaligned(moved), at >> 5);
      } else {
        return xsimd::swizzle(u32::load_unaligned(moved), at >> 5);
      }
    };
    const u32 shift = at & u32{31};
    return xsimd::bitwise_cast<std::int32_t>(word(skipped) << shift |
                                             word(skipped + 1) >> (u32{32} - shift));
  }

  // Prefetching a copy's output gains on Intel's cores and loses on AMD's, which alone have SSE4a.
  static constexpr bool prefetches_stores = LANEWISE_FLAG(__SSE4A__) == 0;

  // The bytes at this distance may lie outside every object.
  template <std::int64_t Bytes>
  LANEWISE_INLINE static void prefetch(const std::byte* from, std::int64_t distance) {
    const auto address =
        reinterpret_cast<std::uintptr_t>(from) + static_cast<std::uintptr_t>(distance);
#pragma GCC unroll 8
    for (std::uintptr_t offset = 0; offset < Bytes; offset += 64) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      __builtin_prefetch(reinterpret_cast<const void*>(address + offset));
    }
    // GCC deletes the calls of a function that only prefetches, as it seems to have no effect.
    __asm__ volatile("");
  }

  // Whether a kernel that computes for long gains by streaming too. On Intel's cores it takes half
  // the time with it, and on AMD's Zen 3 up to twice the time.
  static bool streams_slow_kernels() noexcept {
    unsigned leaf = 0, vendor = 0, rest = 0;
    __asm__("cpuid" : "+a"(leaf), "=b"(vendor), "+c"(rest) : : "edx");
    return vendor == 0x756e6547;  // "Genu", of "GenuineIntel"
  }

  // Orders the stores that `stream` made before any later ones.
  LANEWISE_INLINE static void finish_streaming() { _mm_sfence(); }

#ifdef __SSSE3__
  // Writes 16 bytes, picked from the 16 at `low` and the 16 at `high`.
  class byte_picker {
   public:
    // An index above 15 picks from `high`.
    LANEWISE_INLINE explicit byte_picker(const std::uint8_t* indices)
        : from_low_{_mm_add_epi8(read(indices), _mm_set1_epi8(0x70))},
          from_high_{_mm_sub_epi8(read(indices), _mm_set1_epi8(16))} {}

    template <bool UsesHigh>
    LANEWISE_INLINE void once(std::byte* to, const std::byte* low, const std::byte* high) const {
      __m128i picked = _mm_shuffle_epi8(read(low), from_low_);
      if constexpr (UsesHigh)
        picked = _mm_or_si128(picked, _mm_shuffle_epi8(read(high), from_high_));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to), picked);
    }

#ifdef __AVX2__
    // Writes 32 bytes: the first `kept` of the above, which are 12 or 16, and those of the same
    // shuffle from `step` bytes further on.
    template <bool UsesHigh>
    LANEWISE_INLINE void twice(std::byte* to, const std::byte* low, const std::byte* high,
                               std::int64_t step, std::int64_t kept) const {
      const auto pick = [step](const std::byte* from, __m128i indices) {
        return _mm256_shuffle_epi8(_mm256_set_m128i(read(from + step), read(from)),
                                   _mm256_broadcastsi128_si256(indices));
      };
      __m256i picked = pick(low, from_low_);
      if constexpr (UsesHigh) picked = _mm256_or_si256(picked, pick(high, from_high_));
      if (kept == 12)
        picked = _mm256_permutevar8x32_epi32(picked, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 7, 7));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), picked);
    }
#endif

   private:
    __m128i from_low_;
    __m128i from_high_;
  };
#endif

  LANEWISE_INLINE static __m128i read(const void* from) {
    return _mm_loadu_si128(static_cast<const __m128i*>(from));
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
LANEWISE_END_INTRINSICS

#endif
