// Neon on Armv7 with VFPv4. It flushes subnormals.
#pragma once

#include "arm.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(__ARM_NEON) && defined(__ARM_FEATURE_FMA) && \
    !defined(__aarch64__)

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "scalar.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct neon : arm_backend {
  static constexpr const char* name = "neon";

  // Neon has only estimates of these two, so VFP does them a lane at a time.
  LANEWISE_INLINE static f32 div(f32 a, f32 b) {
    return each_lane([&](int i) { return scalar::div(a.data[i], b.data[i]); });
  }
  LANEWISE_INLINE static f32 sqrt(f32 a) {
    return each_lane([&](int i) {
      float result = a.data[i];
      __asm__("vsqrt.f32 %0, %0" : "+t"(result));
      return result;
    });
  }

  // The conversions are spelled out, as their intrinsics need -mfp16-format.
  LANEWISE_INLINE static float_group widen_float16(const std::byte* from) {
    return each_register<registers>([&](std::ptrdiff_t i) -> f32 {
      const uint8x8_t four = vld1_u8(reinterpret_cast<const std::uint8_t*>(from) + 8 * i);
      float32x4_t result;
      __asm__("vcvt.f32.f16 %q0, %P1" : "=w"(result) : "w"(four));
      return result;
    });
  }
  LANEWISE_INLINE static packed<std::uint16_t> narrow_float16(const float_group& a) {
    const auto four = [](float32x4_t wide) {
      int32x2_t result;
      __asm__("vcvt.f16.f32 %P0, %q1" : "=w"(result) : "w"(wide));
      return result;
    };
    return {
        {vcombine_s32(four(a.at[0]), four(a.at[1])), vcombine_s32(four(a.at[2]), four(a.at[3]))}};
  }

  // Writes 16 bytes, picked from the 16 at `low` and the 16 at `high`.
  class byte_picker {
   public:
    LANEWISE_INLINE explicit byte_picker(const std::uint8_t* indices) : indices_{read(indices)} {}

    template <bool UsesHigh>
    LANEWISE_INLINE void once(std::byte* to, const std::byte* low, const std::byte* high) const {
      const uint8x8x4_t source = join(low, UsesHigh ? high : low);
      vst1q_u8(reinterpret_cast<std::uint8_t*>(to),
               vcombine_u8(vtbl4_u8(source, vget_low_u8(indices_)),
                           vtbl4_u8(source, vget_high_u8(indices_))));
    }

   private:
    uint8x16_t indices_;
  };

  // Calls use(table), where table(bytes) looks up 64 bytes in 256 entries, 32 at a time.
  template <class Use>
  LANEWISE_INLINE static void with_byte_table(const std::byte* entries, const Use& use) {
    use([&](const int_group& bytes) {
      return each_register<registers>([&](int i) -> i32 {
        uint8x16_t index = vreinterpretq_u8_s32(bytes.at[i]);
        uint8x8_t low = vdup_n_u8(0);
        uint8x8_t high = low;
        for (const std::byte* row = entries; row != entries + 256; row += 32) {
          const uint8x8x4_t source = join(row, row + 16);
          low = vtbx4_u8(low, source, vget_low_u8(index));
          high = vtbx4_u8(high, source, vget_high_u8(index));
          index = vsubq_u8(index, vdupq_n_u8(32));
        }
        return vreinterpretq_s32_u8(vcombine_u8(low, high));
      });
    });
  }

 private:
  template <class Lane>
  LANEWISE_INLINE static f32 each_lane(const Lane& lane) {
    return float32x4_t{lane(0), lane(1), lane(2), lane(3)};
  }

  LANEWISE_INLINE static uint8x8x4_t join(const std::byte* low, const std::byte* high) {
    const uint8x16_t a = read(low);
    const uint8x16_t b = read(high);
    return {{vget_low_u8(a), vget_high_u8(a), vget_low_u8(b), vget_high_u8(b)}};
  }
};

static_assert(vector_backend<neon> && packs_to<neon, std::int8_t> &&
              adds_sums_of<neon, std::int8_t> && converts_float16<neon> && looks_up_bytes<neon> &&
              picks_bytes<neon> && has_bounded<neon> && has_extremes<neon> &&
              has_upper_product<neon> && converts_safely<neon> && widens_differences<neon> &&
              widens_bfloat16<neon> && saturates_sums<neon>);

}  // namespace lanewise::detail::inline LANEWISE_ISA

#endif
