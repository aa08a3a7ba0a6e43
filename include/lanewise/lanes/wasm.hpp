// WebAssembly's 128-bit SIMD. It has no fused multiply-add, and the relaxed one need not be fused,
// so this computes an exact one in double. That gives a browser the bits of every other chip.
#pragma once

#include "doubles.hpp"
#include "scalar_fma.hpp"
#include "xsimd.hpp"

#if defined(LANEWISE_HAS_XSIMD) && defined(__wasm_simd128__)

#include <wasm_simd128.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct wasm_doubles;

struct wasm : xsimd_backend<xsimd::wasm> {
  using f64 = register_of<double>;

  static constexpr const char* name = "wasm";
  static constexpr bool saturates_conversions = true;

  // The fence is an instruction here, so these do without: only relaxed SIMD can contract.
  LANEWISE_INLINE static f32 add(f32 a, f32 b) {
#pragma clang fp reassociate(off)
    return reinterpret_cast<v128_t>(four_floats(a) + four_floats(b));
  }
  LANEWISE_INLINE static f32 sub(f32 a, f32 b) {
#pragma clang fp reassociate(off)
    return reinterpret_cast<v128_t>(four_floats(a) - four_floats(b));
  }
  LANEWISE_INLINE static f32 mul(f32 a, f32 b) {
#pragma clang fp reassociate(off)
    const f32 product = reinterpret_cast<v128_t>(four_floats(a) * four_floats(b));
    return LANEWISE_FLAG(__wasm_relaxed_simd__) == 1 ? fence(product) : product;
  }
  using xsimd_backend::add, xsimd_backend::mul, xsimd_backend::sub;

  // As scalar_fma: the sum in double, unless that may lie on a tie between floats.
  LANEWISE_INLINE static f32 fma(f32 a, f32 b, f32 c) {
    const f64 low_product = exact_product(a, b);
    const f64 high_product = exact_product(upper_half(a), upper_half(b));
    const f64 low = low_product + floats_to_doubles(c);
    const f64 high = high_product + floats_to_doubles(upper_half(c));
    const auto is_tie = (i32(pick<0, 2, 4, 6>(low, high)) << 3) == i32(INT32_MIN);
    const auto is_tiny = (sub(reinterpret(c), i32(1)) & i32(0x7f000000)) == i32(0);
    if (xsimd::any(is_tie | is_tiny)) [[unlikely]] {
      return sums_as_floats(low_product, high_product, c);
    }
    return join_as_floats(low, high);
  }
  LANEWISE_INLINE static f32 fnma(f32 a, f32 b, f32 c) { return fma(neg(a), b, c); }

  // B with a multiply and an add in their place.
  template <class B>
  struct unfused : B {
    static constexpr bool has_fma = false;
    LANEWISE_INLINE static f32 fma(f32 a, f32 b, f32 c) { return add(mul(a, b), c); }
    LANEWISE_INLINE static f32 fnma(f32 a, f32 b, f32 c) { return sub(c, mul(a, b)); }
    LANEWISE_INLINE static f32 exact_fnma(f32 a, f32 b, f32 c) {
      return join_as_floats(
          floats_to_doubles(c) - exact_product(a, b),
          floats_to_doubles(upper_half(c)) - exact_product(upper_half(a), upper_half(b)));
    }
  };

  // On this target Clang takes the reciprocal only of a divisor that it knows.
  LANEWISE_INLINE static void tie(f64& /*dividend*/, f64& divisor) { divisor = fence(divisor); }
  LANEWISE_INLINE static f32 div(f32 a, f32 b) { return fence(a / fence(b)); }
  LANEWISE_INLINE static f32 sqrt(f32 a) { return fence(wasm_f32x4_sqrt(a)); }
  LANEWISE_INLINE static f32 ceil(f32 a) { return wasm_f32x4_ceil(a); }
  LANEWISE_INLINE static f32 floor(f32 a) { return wasm_f32x4_floor(a); }
  LANEWISE_INLINE static f32 nearest(f32 a) { return wasm_f32x4_nearest(a); }
  LANEWISE_INLINE static f32 lesser_of(f32 a, f32 b) { return wasm_f32x4_pmin(a, b); }
  LANEWISE_INLINE static f32 greater_of(f32 a, f32 b) { return wasm_f32x4_pmax(a, b); }
  using xsimd_backend::greater_of;
  using xsimd_backend::lesser_of;

  // xsimd converts floats to integers lane by lane.
  template <class To, class From>
  LANEWISE_INLINE static register_of<To> convert(From a) {
    return std::is_integral_v<To> ? wasm_i32x4_trunc_sat_f32x4(a) : wasm_f32x4_convert_i32x4(a);
  }

  template <class Stored>
  LANEWISE_INLINE static int_group widen(const std::byte* from) {
    constexpr bool is_signed = std::is_signed_v<Stored>;
    return each_register<registers>([&](std::ptrdiff_t i) -> i32 {
      if constexpr (sizeof(Stored) == 2) {
        return (is_signed ? wasm_i32x4_load16x4 : wasm_u32x4_load16x4)(from + 8 * i);
      }
      const v128_t words = (is_signed ? wasm_i16x8_load8x8 : wasm_u16x8_load8x8)(from + i / 2 * 8);
      return (i % 2 == 0 ? wasm_i32x4_extend_low_i16x8 : wasm_i32x4_extend_high_i16x8)(words);
    });
  }

  template <class To>
  LANEWISE_INLINE static i32 pack(i32 a, i32 b) {
    if constexpr (sizeof(To) == 2) {
      return (std::is_signed_v<To> ? wasm_i16x8_narrow_i32x4 : wasm_u16x8_narrow_i32x4)(a, b);
    }
    return (std::is_signed_v<To> ? wasm_i8x16_narrow_i16x8 : wasm_u8x16_narrow_i16x8)(a, b);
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

  template <std::same_as<std::int16_t> T>
  LANEWISE_INLINE static i32 add_products(i32 totals, i32 a, i32 b) {
    return add(totals, i32(wasm_i32x4_dot_i16x8(a, b)));
  }

  LANEWISE_INLINE static register_group<i32, 2> unzip(i32 a, i32 b) {
    return {{pick<0, 2, 4, 6>(a, b), pick<1, 3, 5, 7>(a, b)}};
  }

  using for_doubles = wasm_doubles;
  LANEWISE_INLINE static i32 load_half(const std::byte* from) {
    return wasm_v128_load64_zero(from);
  }
  LANEWISE_INLINE static f64 floats_to_doubles(f32 a) { return wasm_f64x2_promote_low_f32x4(a); }
  LANEWISE_INLINE static f32 doubles_to_floats(f64 a) {
    return fence(wasm_f32x4_demote_f64x2_zero(a));
  }
  LANEWISE_INLINE static i32 doubles_to_ints(f64 a) { return wasm_i32x4_trunc_sat_f64x2_zero(a); }
  template <int Word>
  LANEWISE_INLINE static i32 repeat_word(i32 a) {
    return pick<Word, Word, 2 + Word, 2 + Word>(a, a);
  }
  LANEWISE_INLINE static i32 join_words(i32 high, i32 low) { return pick<0, 4, 2, 6>(low, high); }

  // Writes 16 bytes, picked from the 16 at `low` and the 16 at `high`.
  class byte_picker {
   public:
    LANEWISE_INLINE explicit byte_picker(const std::uint8_t* indices)
        : from_low_{wasm_v128_load(indices)},
          from_high_{wasm_i8x16_sub(from_low_, wasm_i8x16_splat(16))} {}

    template <bool UsesHigh>
    LANEWISE_INLINE void once(std::byte* to, const std::byte* low, const std::byte* high) const {
      v128_t picked = wasm_i8x16_swizzle(wasm_v128_load(low), from_low_);
      if constexpr (UsesHigh) picked |= wasm_i8x16_swizzle(wasm_v128_load(high), from_high_);
      wasm_v128_store(to, picked);
    }

   private:
    v128_t from_low_;
    v128_t from_high_;
  };

 private:
  LANEWISE_INLINE static __f32x4 four_floats(f32 a) { return reinterpret_cast<__f32x4>(a.data); }
  template <int... Lane>
  LANEWISE_INLINE static v128_t pick(v128_t a, v128_t b) {
    return __builtin_shufflevector(a, b, Lane...);
  }
  LANEWISE_INLINE static f32 upper_half(f32 a) { return pick<2, 3, 2, 3>(a, a); }
  LANEWISE_INLINE static f64 exact_product(f32 a, f32 b) {
    return floats_to_doubles(a) * floats_to_doubles(b);
  }
  LANEWISE_INLINE static f32 join_as_floats(f64 low, f64 high) {
    // With a shuffle of 32-bit lanes, Clang would convert them one by one.
    return fence(wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero(low),
                                    wasm_f32x4_demote_f64x2_zero(high), 0, 2));
  }

  // As sum_as_float, for the two halves of c.
  [[gnu::noinline]] static v128_t sums_as_floats(v128_t low, v128_t high, v128_t c) {
    const auto rounded_to_odd = [](f64 x, f64 y) -> f64 {
      const f64 sum = fence(x + y);
      const f64 share = fence(sum - x);
      const f64 lean = fence(fence(x - fence(sum - share)) + fence(y - share)) * sum;
      const v128_t truncated = wasm_i64x2_add(sum, lean < f64(0));
      return truncated | wasm_u64x2_shr(xsimd::abs(lean) > f64(0), 63);
    };
    return join_as_floats(rounded_to_odd(low, floats_to_doubles(c)),
                          rounded_to_odd(high, floats_to_doubles(upper_half(c))));
  }
};

// xsimd's registers of doubles are vectors of integers here, so these cannot be shared.
struct wasm_doubles : paired<wasm> {
  using for_doubles = wasm_doubles;
  using wasm::fma, wasm::fnma, wasm::greater_of, wasm::lesser_of;

  LANEWISE_INLINE static f64 fma(f64 a, f64 b, f64 c) {
    return platform_math("", fma_on_doubles, a, b, c);
  }
  LANEWISE_INLINE static f64 fnma(f64 a, f64 b, f64 c) { return fma(neg(a), b, c); }
  LANEWISE_INLINE static f64 lesser_of(f64 a, f64 b) { return wasm_f64x2_pmin(a, b); }
  LANEWISE_INLINE static f64 greater_of(f64 a, f64 b) { return wasm_f64x2_pmax(a, b); }

  template <class Function, class... Doubles>
  LANEWISE_INLINE static f64 platform_math(const char* /*name*/, const Function& function,
                                           Doubles... x) {
    return wasm_f64x2_make(function(wasm_f64x2_extract_lane(x, 0)...),
                           function(wasm_f64x2_extract_lane(x, 1)...));
  }
};

static_assert(vector_backend<wasm> && double_backend<wasm_doubles> && rounds_every_way<wasm> &&
              picks_bytes<wasm> && converts_safely<wasm> && packs_to<wasm, std::uint8_t> &&
              adds_products_of<wasm, std::int16_t> && emulates_fma<wasm>);

}  // namespace lanewise::detail::inline LANEWISE_ISA

#endif
