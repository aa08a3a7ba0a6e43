// What Neon on AArch64 and on Armv7 share.
#pragma once

#include "xsimd.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(__ARM_NEON) && defined(__ARM_FEATURE_FMA)

#include <arm_neon.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct arm_backend
    : xsimd_backend<
          std::conditional_t<LANEWISE_FLAG(__aarch64__) == 1, xsimd::neon64, xsimd::neon>> {
  static constexpr int estimate_bits = 8;
  static constexpr bool saturates_conversions = true;
  static constexpr bool has_saturating_sums = true;

  LANEWISE_INLINE static f32 fma(f32 a, f32 b, f32 c) { return fence(vfmaq_f32(c, a, b)); }
  LANEWISE_INLINE static f32 fnma(f32 a, f32 b, f32 c) { return fence(vfmsq_f32(c, a, b)); }
  LANEWISE_INLINE static f32 rsqrt_estimate(f32 a) { return fence(vrsqrteq_f32(a)); }

  // Neon's own minimum and maximum differ from x86's on NaN and on signed zeros.
  LANEWISE_INLINE static f32 lesser_of(f32 a, f32 b) { return select(less(b, a), b, a); }
  LANEWISE_INLINE static f32 greater_of(f32 a, f32 b) { return select(less(a, b), b, a); }
  using xsimd_backend::greater_of;
  using xsimd_backend::lesser_of;
  LANEWISE_INLINE static f32 minimum(f32 a, f32 b) { return vminq_f32(a, b); }
  LANEWISE_INLINE static f32 maximum(f32 a, f32 b) { return vmaxq_f32(a, b); }

  LANEWISE_INLINE static f32 bounded(f32 a, float bound) {
    return select(equal(a, a), vmaxq_f32(vminq_f32(a, splat(bound)), splat(-bound)), splat(0.0f));
  }

  // A count known at compile time becomes an immediate.
  LANEWISE_INLINE static i32 shift_left(i32 a, int count) {
    return vreinterpretq_s32_u32(vreinterpretq_u32_s32(a) << count);
  }
  LANEWISE_INLINE static i32 shift_right(i32 a, int count) { return a.data >> count; }
  LANEWISE_INLINE static i32 shift_right_unsigned(i32 a, int count) {
    return vreinterpretq_s32_u32(vreinterpretq_u32_s32(a) >> count);
  }

  LANEWISE_INLINE static i32 upper_product(i32 a, i32 b, i32 carry) {
    const uint32x4_t x = vreinterpretq_u32_s32(a);
    const uint32x4_t y = vreinterpretq_u32_s32(b);
    const uint32x4_t c = vreinterpretq_u32_s32(carry);
    const uint64x2_t low = vaddw_u32(vmull_u32(vget_low_u32(x), vget_low_u32(y)), vget_low_u32(c));
    const uint64x2_t high =
        vaddw_u32(vmull_u32(vget_high_u32(x), vget_high_u32(y)), vget_high_u32(c));
    return vuzpq_s32(vreinterpretq_s32_u64(low), vreinterpretq_s32_u64(high)).val[1];
  }

  template <class Stored>
  LANEWISE_INLINE static int_group widen(const std::byte* from) {
    const auto sixteen_bit = each_register<2>([&](int i) -> i32 {
      if constexpr (sizeof(Stored) == 2) return load(from, i);
      const uint8x8_t eight = i == 0 ? vget_low_u8(read(from)) : vget_high_u8(read(from));
      return std::is_signed_v<Stored> ? vreinterpretq_s32_s16(vmovl_s8(vreinterpret_s8_u8(eight)))
                                      : vreinterpretq_s32_u16(vmovl_u8(eight));
    });
    return each_register<registers>([&](int i) -> i32 {
      const int16x8_t eight = vreinterpretq_s16_s32(sixteen_bit.at[i / 2]);
      const int16x4_t four = i % 2 == 0 ? vget_low_s16(eight) : vget_high_s16(eight);
      return std::is_signed_v<Stored>
                 ? vmovl_s16(four)
                 : vreinterpretq_s32_u32(vmovl_u16(vreinterpret_u16_s16(four)));
    });
  }

  // Half registers are loaded in pairs, which is cheaper than to take a whole one apart.
  template <class Stored>
  LANEWISE_INLINE static int_group widen_less(const std::byte* from, Stored offset) {
    const auto half = [&](std::ptrdiff_t i) {
      return vld1_u8(reinterpret_cast<const std::uint8_t*>(from) + 8 * i);
    };
    if constexpr (sizeof(Stored) == 2) {
      const uint16x4_t same = vdup_n_u16(static_cast<std::uint16_t>(offset));
      return each_register<registers>([&](int i) -> i32 {
        return std::is_signed_v<Stored>
                   ? vsubl_s16(vreinterpret_s16_u8(half(i)), vreinterpret_s16_u16(same))
                   : vreinterpretq_s32_u32(vsubl_u16(vreinterpret_u16_u8(half(i)), same));
      });
    } else {
      const uint8x8_t same = vdup_n_u8(static_cast<std::uint8_t>(offset));
      const auto eight = [&](int i) {
        int16x8_t rest = std::is_signed_v<Stored>
                             ? vsubl_s8(vreinterpret_s8_u8(half(i)), vreinterpret_s8_u8(same))
                             : vreinterpretq_s16_u16(vsubl_u8(half(i), same));
        __asm__("" : "+w"(rest));  // or Clang would subtract in 32 bits again
        return rest;
      };
      const int16x8_t first = eight(0);
      const int16x8_t second = eight(1);
      return {{vmovl_s16(vget_low_s16(first)), vmovl_s16(vget_high_s16(first)),
               vmovl_s16(vget_low_s16(second)), vmovl_s16(vget_high_s16(second))}};
    }
  }

  LANEWISE_INLINE static f32 widen_bfloat16(const std::byte* from, int index) {
    const uint16x8_t eight = vreinterpretq_u16_s32(load(from, index / 2));
    return vreinterpretq_f32_u32(
        vshll_n_u16(index % 2 == 0 ? vget_low_u16(eight) : vget_high_u16(eight), 16));
  }

  LANEWISE_INLINE static i32 widen_to_16_bits(const std::byte* from) {
    const uint8x8_t eight = vld1_u8(reinterpret_cast<const std::uint8_t*>(from));
    return vreinterpretq_s32_s16(vmovl_s8(vreinterpret_s8_u8(eight)));
  }

  template <class To>
  LANEWISE_INLINE static i32 pack(i32 a, i32 b) {
    if constexpr (sizeof(To) == 2) {
      return std::is_signed_v<To>
                 ? vreinterpretq_s32_s16(vcombine_s16(vqmovn_s32(a), vqmovn_s32(b)))
                 : vreinterpretq_s32_u16(vcombine_u16(vqmovun_s32(a), vqmovun_s32(b)));
    } else {
      const int16x8_t low = vreinterpretq_s16_s32(a);
      const int16x8_t high = vreinterpretq_s16_s32(b);
      return std::is_signed_v<To>
                 ? vreinterpretq_s32_s8(vcombine_s8(vqmovn_s16(low), vqmovn_s16(high)))
                 : vreinterpretq_s32_u8(vcombine_u8(vqmovun_s16(low), vqmovun_s16(high)));
    }
  }

  template <std::unsigned_integral To>
  LANEWISE_INLINE static i32 pack_unsigned(i32 a, i32 b) {
    return sizeof(To) == 2
               ? vreinterpretq_s32_u16(vcombine_u16(vqmovn_u32(vreinterpretq_u32_s32(a)),
                                                    vqmovn_u32(vreinterpretq_u32_s32(b))))
               : vreinterpretq_s32_u8(vcombine_u8(vqmovn_u16(vreinterpretq_u16_s32(a)),
                                                  vqmovn_u16(vreinterpretq_u16_s32(b))));
  }

  template <class Stored>
  LANEWISE_INLINE static packed<Stored> narrow(const int_group& a) {
    if constexpr (sizeof(Stored) == 2) {
      return {{pack<Stored>(a.at[0], a.at[1]), pack<Stored>(a.at[2], a.at[3])}};
    } else {
      const packed<std::int16_t> words = narrow<std::int16_t>(a);
      return {{pack<Stored>(words.at[0], words.at[1])}};
    }
  }

  template <class T>
  LANEWISE_INLINE static i32 add_sums(i32 totals, i32 a) {
    if constexpr (sizeof(T) == 2) {
      return std::is_signed_v<T> ? vpadalq_s16(totals, vreinterpretq_s16_s32(a))
                                 : vreinterpretq_s32_u32(vpadalq_u16(vreinterpretq_u32_s32(totals),
                                                                     vreinterpretq_u16_s32(a)));
    } else {
#ifdef __ARM_FEATURE_DOTPROD
      return std::is_signed_v<T>
                 ? vdotq_s32(totals, vreinterpretq_s8_s32(a), vdupq_n_s8(1))
                 : vreinterpretq_s32_u32(vdotq_u32(vreinterpretq_u32_s32(totals),
                                                   vreinterpretq_u8_s32(a), vdupq_n_u8(1)));
#else
      return add_sums<std::int16_t>(
          totals, std::is_signed_v<T> ? vreinterpretq_s32_s16(vpaddlq_s8(vreinterpretq_s8_s32(a)))
                                      : vreinterpretq_s32_u16(vpaddlq_u8(vreinterpretq_u8_s32(a))));
#endif
    }
  }

  LANEWISE_INLINE static register_group<i32, 2> unzip(i32 a, i32 b) {
    const int32x4x2_t halves = vuzpq_s32(a, b);
    return {{halves.val[0], halves.val[1]}};
  }

  LANEWISE_INLINE static uint8x16_t read(const void* from) {
    return vld1q_u8(static_cast<const std::uint8_t*>(from));
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA

#endif
