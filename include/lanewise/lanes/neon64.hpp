// Neon on AArch64.
#pragma once

#include "arm.hpp"
#include "doubles.hpp"
#include "halves.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(__ARM_NEON) && defined(__aarch64__)

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct neon64 : arm_backend {
  using f64 = register_of<double>;

  static constexpr const char* name = "neon64";
  static constexpr bool estimates_subnormals = true;
  static constexpr bool has_quick_sqrt = true;

  // Compilers would finish one register before they start the next, which stalls an in-order core.
  template <std::floating_point T>
  LANEWISE_INLINE static void keep_abreast(register_group<register_of<T>, registers>& a) {
    tie_together(a);
  }

  // xsimd estimates these two.
  LANEWISE_INLINE static f32 div(f32 a, f32 b) {
    float32x4_t result;
    __asm__("fdiv %0.4s, %1.4s, %2.4s" : "=w"(result) : "w"(a.data), "w"(b.data));
    return result;
  }
  LANEWISE_INLINE static f32 sqrt(f32 a) {
    float32x4_t result;
    __asm__("fsqrt %0.4s, %1.4s" : "=w"(result) : "w"(a.data));
    return result;
  }
  LANEWISE_INLINE static f32 ceil(f32 a) { return vrndpq_f32(a); }
  LANEWISE_INLINE static f32 floor(f32 a) { return vrndmq_f32(a); }
  LANEWISE_INLINE static f32 nearest(f32 a) { return vrndnq_f32(a); }
  LANEWISE_INLINE static f64 ceil(f64 a) { return vrndpq_f64(a); }
  LANEWISE_INLINE static f64 floor(f64 a) { return vrndmq_f64(a); }
  LANEWISE_INLINE static f64 nearest(f64 a) { return vrndnq_f64(a); }
  LANEWISE_INLINE static f64 minimum(f64 a, f64 b) { return vminq_f64(a, b); }
  LANEWISE_INLINE static f64 maximum(f64 a, f64 b) { return vmaxq_f64(a, b); }
  using arm_backend::maximum;
  using arm_backend::minimum;
  LANEWISE_INLINE static f32 capped(f32 a, float cap) { return vminnmq_f32(a, splat(cap)); }

  template <bool TiesToEven>
  LANEWISE_INLINE static i32 round_to_integers(f32 a) {
    return TiesToEven ? vcvtnq_s32_f32(a) : vcvtaq_s32_f32(a);
  }

  // The same with ties away, of fma(a, high, a * low). Written out, as GCC would copy registers and
  // put dependent steps next to each other.
  LANEWISE_INLINE static int_group round_products(const float_group& a, f32 high, f32 low) {
    int32x4_t r[4];
    __asm__(
        "fmul %0.4s, %4.4s, %9.4s\n fmul %1.4s, %5.4s, %9.4s\n"
        "fmul %2.4s, %6.4s, %9.4s\n fmul %3.4s, %7.4s, %9.4s\n"
        "fmla %0.4s, %4.4s, %8.4s\n fmla %1.4s, %5.4s, %8.4s\n"
        "fmla %2.4s, %6.4s, %8.4s\n fmla %3.4s, %7.4s, %8.4s\n"
        "fcvtas %0.4s, %0.4s\n fcvtas %1.4s, %1.4s\n fcvtas %2.4s, %2.4s\n fcvtas %3.4s, %3.4s"
        : "=&w"(r[0]), "=&w"(r[1]), "=&w"(r[2]), "=&w"(r[3])
        : "w"(a.at[0].data), "w"(a.at[1].data), "w"(a.at[2].data), "w"(a.at[3].data),
          "w"(high.data), "w"(low.data));
    return {{r[0], r[1], r[2], r[3]}};
  }

  // The register that holds the rounding mode and the switches that flush subnormals.
  LANEWISE_INLINE static std::uint64_t float_control() {
    std::uint64_t bits = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }

#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
  using for_halves = half_backend<neon64>;
#endif

#ifdef __ARM_FEATURE_BF16_VECTOR_ARITHMETIC
  LANEWISE_INLINE static bool flushes_or_rounds_otherwise() {
    constexpr std::uint64_t fz_rmode_ah_and_fiz = 0x01c00003;
    return (float_control() & fz_rmode_ah_and_fiz) != 0;
  }
  LANEWISE_INLINE static i32 pack_bfloat16(f32 a, f32 b) {
    int32x4_t result;
    __asm__("bfcvtn %0.4h, %1.4s" : "=w"(result) : "w"(a.data));
    __asm__("bfcvtn2 %0.8h, %1.4s" : "+w"(result) : "w"(b.data));
    return result;
  }
#endif

  LANEWISE_INLINE static i32 pick_of_16(const std::int32_t* table, i32 index) {
    const int32x4_t bytes = vmlaq_n_s32(vdupq_n_s32(0x03020100), index, 0x04040404);
    return vreinterpretq_s32_u8(
        vqtbl4q_u8(vld1q_u8_x4(reinterpret_cast<const std::uint8_t*>(table)), bytes_of(bytes)));
  }

  LANEWISE_INLINE static bool any_above(const int_group& keys, std::int32_t limit) {
    return vmaxvq_s32(greater_of(greater_of(keys.at[0], keys.at[1]),
                                 greater_of(keys.at[2], keys.at[3]))) > limit;
  }

  LANEWISE_INLINE static float_group widen_float16(const std::byte* from) {
    const float16x8_t first = vreinterpretq_f16_s32(load(from, 0));
    const float16x8_t second = vreinterpretq_f16_s32(load(from, 1));
    return {{vcvt_f32_f16(vget_low_f16(first)), vcvt_high_f32_f16(first),
             vcvt_f32_f16(vget_low_f16(second)), vcvt_high_f32_f16(second)}};
  }
  LANEWISE_INLINE static packed<std::uint16_t> narrow_float16(const float_group& a) {
    return each_register<2>([&](std::ptrdiff_t i) -> i32 {
      return vreinterpretq_s32_f16(vcvt_high_f16_f32(vcvt_f16_f32(a.at[2 * i]), a.at[2 * i + 1]));
    });
  }

  using for_doubles = paired<neon64>;
  LANEWISE_INLINE static i32 load_half(const std::byte* from) {
    return vreinterpretq_s32_u8(
        vcombine_u8(vld1_u8(reinterpret_cast<const std::uint8_t*>(from)), vdup_n_u8(0)));
  }
  LANEWISE_INLINE static float64x2_t floats_to_doubles(f32 a) {
    return vcvt_f64_f32(vget_low_f32(a));
  }
  LANEWISE_INLINE static f32 doubles_to_floats(float64x2_t a) {
    return fence(vcombine_f32(vcvt_f32_f64(a), vdup_n_f32(0)));
  }
  LANEWISE_INLINE static i32 doubles_to_ints(float64x2_t a) {
    return vcombine_s32(vqmovn_s64(vcvtq_s64_f64(a)), vdup_n_s32(0));
  }
  template <int Word>
  LANEWISE_INLINE static i32 repeat_word(i32 a) {
    return Word == 0 ? vtrn1q_s32(a, a) : vtrn2q_s32(a, a);
  }
  LANEWISE_INLINE static i32 join_words(i32 high, i32 low) { return vtrn1q_s32(low, high); }

  // Writes 16 bytes, picked from the 16 at `low` and the 16 at `high`.
  class byte_picker {
   public:
    LANEWISE_INLINE explicit byte_picker(const std::uint8_t* indices) : indices_{read(indices)} {}

    template <bool UsesHigh>
    LANEWISE_INLINE void once(std::byte* to, const std::byte* low, const std::byte* high) const {
      vst1q_u8(reinterpret_cast<std::uint8_t*>(to),
               UsesHigh ? vqtbl2q_u8({{read(low), read(high)}}, indices_)
                        : vqtbl1q_u8(read(low), indices_));
    }

   private:
    uint8x16_t indices_;
  };

  // Calls use(table), where table(bytes) looks up 64 bytes in 256 entries, a quarter at a time.
  template <class Use>
  LANEWISE_INLINE static void with_byte_table(const std::byte* entries, const Use& use) {
    const auto* const from = reinterpret_cast<const std::uint8_t*>(entries);
    uint8x16x4_t first = vld1q_u8_x4(from);
    uint8x16x4_t second = vld1q_u8_x4(from + 64);
    uint8x16x4_t third = vld1q_u8_x4(from + 128);
    uint8x16x4_t fourth = vld1q_u8_x4(from + 192);
    use([&](const int_group& bytes) LANEWISE_INLINE_LAMBDA {
      int_group index = bytes;
      int_group found = each_register<registers>([&](int i) -> i32 {
        return vreinterpretq_s32_u8(vqtbl4q_u8(first, bytes_of(index.at[i])));
      });
      look_up_next_quarter(second, index, found);
      look_up_next_quarter(third, index, found);
      look_up_next_quarter(fourth, index, found);
      return found;
    });
  }

 private:
  template <class Group>
  LANEWISE_INLINE static void tie_together(Group& a) {
    __asm__("" : "+w"(a.at[0].data), "+w"(a.at[1].data), "+w"(a.at[2].data), "+w"(a.at[3].data));
  }

  LANEWISE_INLINE static uint8x16_t bytes_of(i32 a) { return vreinterpretq_u8_s32(a); }

  LANEWISE_INLINE static void look_up_next_quarter(const uint8x16x4_t& entries, int_group& index,
                                                   int_group& found) {
    for_each_register<registers>([&](int i) {
      index.at[i] = vreinterpretq_s32_u8(vsubq_u8(bytes_of(index.at[i]), vdupq_n_u8(64)));
    });
#ifdef __clang__
    tie_together(index);
#endif
    for_each_register<registers>([&](int i) {
      found.at[i] =
          vreinterpretq_s32_u8(vqtbx4q_u8(bytes_of(found.at[i]), entries, bytes_of(index.at[i])));
    });
    tie_together(found);
  }
};

static_assert(vector_backend<neon64> && packs_to<neon64, std::int8_t> &&
              adds_sums_of<neon64, std::int8_t> && pairs_lanes<neon64> &&
              rounds_every_way<neon64> && rounds_every_way<neon64, double> &&
              converts_float16<neon64> && looks_up_bytes<neon64> && picks_bytes<neon64> &&
              has_bounded<neon64> && has_capped<neon64> && has_extremes<neon64> &&
              has_extremes<neon64, double> && has_upper_product<neon64> && keeps_abreast<neon64> &&
              picks_of_16<neon64> && converts_safely<neon64> && rounds_to_integers<neon64> &&
              widens_differences<neon64> && widens_bfloat16<neon64> && saturates_sums<neon64>);
static_assert(computes_halves<neon64> ==
              (LANEWISE_FLAG(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC) == 1));
static_assert(converts_bfloat16<neon64> ==
              (LANEWISE_FLAG(__ARM_FEATURE_BF16_VECTOR_ARITHMETIC) == 1));

}  // namespace lanewise::detail::inline LANEWISE_ISA

#endif
