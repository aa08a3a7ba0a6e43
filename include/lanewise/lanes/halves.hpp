// A back end whose float lanes hold float16, on Armv8.2's own arithmetic.
//
// One step on it gives what float32 gives after rounding to float16: 24 bits are enough that the
// second rounding of a sum, product, quotient or root never differs from a single one. Several
// steps do differ, so it has no fused multiply-add and runs only the ops that say they suit it.
#pragma once

#include "arm.hpp"
#include "narrow.hpp"

#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(__aarch64__) && \
    defined(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC)

namespace lanewise::detail::inline LANEWISE_ISA {

template <class B>
struct half_backend : narrow_backend<std::int16_t, B> {
  using base = narrow_backend<std::int16_t, B>;
  using typename base::i32;
  using f16 = float16x8_t;
  template <class T>
  using register_of = std::conditional_t<std::is_floating_point_v<T>, f16, i32>;

  // Lives as long as a kernel runs. Conversions to and from float32 ignore the switch that flushes
  // float16 subnormals, so it must not reach this arithmetic either.
  class scope {
   public:
    LANEWISE_INLINE scope() {
      if (flushes()) set(saved_ & ~fz16);
    }
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    LANEWISE_INLINE ~scope() {
      if (flushes()) set(saved_);
    }

   private:
    static constexpr std::uint64_t fz16 = 1U << 19;
    [[nodiscard]] LANEWISE_INLINE bool flushes() const { return (saved_ & fz16) != 0; }
    LANEWISE_INLINE static void set(std::uint64_t bits) {
      __asm__ volatile("msr fpcr, %0" : : "r"(bits) : "memory");
    }

    std::uint64_t saved_ = B::float_control();
  };

  using base::equal, base::greater_of, base::less, base::lesser_of, base::select, base::splat;

  // As neon64 does for float32.
  LANEWISE_INLINE static void keep_abreast(register_group<f16, 4>& a) {
    __asm__("" : "+w"(a.at[0]), "+w"(a.at[1]), "+w"(a.at[2]), "+w"(a.at[3]));
  }

  LANEWISE_INLINE static f16 splat(float value) {
    return vdupq_lane_f16(vcvt_f16_f32(vdupq_n_f32(value)), 0);
  }
  LANEWISE_INLINE static i32 reinterpret(f16 a) { return base::as(a); }
  LANEWISE_INLINE static f16 reinterpret(i32 a) { return __builtin_bit_cast(f16, a); }

  LANEWISE_INLINE static f16 add(f16 a, f16 b) { return vaddq_f16(a, b); }
  LANEWISE_INLINE static f16 sub(f16 a, f16 b) { return vsubq_f16(a, b); }
  LANEWISE_INLINE static f16 mul(f16 a, f16 b) { return vmulq_f16(a, b); }
  // The instructions themselves, which -ffast-math cannot turn into estimates.
  LANEWISE_INLINE static f16 div(f16 a, f16 b) {
    __asm__("fdiv %0.8h, %1.8h, %2.8h" : "=w"(a) : "w"(a), "w"(b));
    return a;
  }
  LANEWISE_INLINE static f16 sqrt(f16 a) {
    __asm__("fsqrt %0.8h, %1.8h" : "=w"(a) : "w"(a));
    return a;
  }
  LANEWISE_INLINE static f16 neg(f16 a) { return vnegq_f16(a); }
  LANEWISE_INLINE static f16 abs(f16 a) { return vabsq_f16(a); }
  LANEWISE_INLINE static f16 minimum(f16 a, f16 b) { return vminq_f16(a, b); }
  LANEWISE_INLINE static f16 maximum(f16 a, f16 b) { return vmaxq_f16(a, b); }

  LANEWISE_INLINE static i32 equal(f16 a, f16 b) { return base::as(vceqq_f16(a, b)); }
  LANEWISE_INLINE static i32 less(f16 a, f16 b) { return base::as(vcltq_f16(a, b)); }
  LANEWISE_INLINE static i32 less_equal(f16 a, f16 b) { return base::as(vcleq_f16(a, b)); }
  LANEWISE_INLINE static f16 select(i32 m, f16 a, f16 b) {
    return reinterpret(select(m, reinterpret(a), reinterpret(b)));
  }
  LANEWISE_INLINE static f16 lesser_of(f16 a, f16 b) { return select(less(b, a), b, a); }
  // In place: compilers would copy a register for some of the selects of a clamp.
  LANEWISE_INLINE static f16 greater_of(f16 a, f16 b) {
    __asm__("bit %0.16b, %1.16b, %2.16b" : "+w"(a) : "w"(b), "w"(less(a, b)));
    return a;
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA

#endif
