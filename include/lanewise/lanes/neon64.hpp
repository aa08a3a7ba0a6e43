// Neon on AArch64.
#pragma once

#include "arm.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(__ARM_NEON) && defined(__aarch64__)

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct neon64 : arm_backend {
  static constexpr const char* name = "neon64";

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

  // Writes 16 bytes, picked from the 16 at `low` and the 16 at `high`.
  class byte_picker {
   public:
    LANEWISE_INLINE explicit byte_picker(const std::uint8_t* indices) : indices_{read(indices)} {}

    LANEWISE_INLINE void operator()(std::byte* to, const std::byte* low,
                                    const std::byte* high) const {
      vst1q_u8(reinterpret_cast<std::uint8_t*>(to),
               vqtbl2q_u8({{read(low), read(high)}}, indices_));
    }

   private:
    uint8x16_t indices_;
  };

  // Looks up a register of bytes in 256 entries, 64 at a time.
  class byte_table {
   public:
    LANEWISE_INLINE explicit byte_table(const std::byte* entries)
        : first_{quarter(entries)},
          second_{quarter(entries + 64)},
          third_{quarter(entries + 128)},
          fourth_{quarter(entries + 192)} {}

    LANEWISE_INLINE i32 operator()(i32 bytes) const {
      const uint8x16_t index = vreinterpretq_u8_s32(bytes);
      uint8x16_t found = vqtbl4q_u8(first_, index);
      found = vqtbx4q_u8(found, second_, veorq_u8(index, vdupq_n_u8(64)));
      found = vqtbx4q_u8(found, third_, veorq_u8(index, vdupq_n_u8(128)));
      return vreinterpretq_s32_u8(vqtbx4q_u8(found, fourth_, veorq_u8(index, vdupq_n_u8(192))));
    }

   private:
    LANEWISE_INLINE static uint8x16x4_t quarter(const std::byte* entries) {
      return vld1q_u8_x4(reinterpret_cast<const std::uint8_t*>(entries));
    }

    uint8x16x4_t first_;
    uint8x16x4_t second_;
    uint8x16x4_t third_;
    uint8x16x4_t fourth_;
  };
};

}  // namespace lanewise::detail::inline LANEWISE_ISA

#endif
