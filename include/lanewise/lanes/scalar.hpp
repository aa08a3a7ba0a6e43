// The reference back end: one lane in plain C++. It defines the results of every other one.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "primitives.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// Hides where a value came from, so that no flag can contract or reorder the steps around it.
template <class T>
LANEWISE_INLINE T fence(T x) {
#if defined(__SSE2_MATH__)
  __asm__("" : "+x"(x));
#elif defined(__aarch64__) && defined(__ARM_FP)
  __asm__("" : "+w"(x));
#elif defined(__riscv_flen) && __riscv_flen >= 64
  __asm__("" : "+f"(x));
#else
  __asm__("" : "+m"(x));
#endif
  return x;
}

// A true fused multiply-add without the instruction. The C library's is slow, or on some
// platforms rounds twice. The product is exact in float64; the sum is rounded to odd there, after
// which rounding to float32 cannot go wrong.
inline float emulated_fma(float a, float b, float c) {
  const double product = fence(static_cast<double>(a) * static_cast<double>(b));
  const auto addend = static_cast<double>(c);
  const double sum = fence(product + addend);
  const double share = fence(sum - product);
  const double error = fence(fence(product - fence(sum - share)) + fence(addend - share));
  auto bits = __builtin_bit_cast(std::uint64_t, sum);
  if (error < 0 || error > 0) bits = (bits - ((error < 0) != (sum < 0) ? 1 : 0)) | 1;
  return static_cast<float>(__builtin_bit_cast(double, bits));
}

#if defined(__FP_FAST_FMAF) || defined(__FMA__) || defined(__ARM_FEATURE_FMA) || \
    defined(__riscv_flen)
inline constexpr bool has_scalar_fma = true;
#else
inline constexpr bool has_scalar_fma = false;
#endif

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

struct scalar {
  static constexpr const char* name = "scalar";
  static constexpr int registers = 1;  // in one lanes value
  static constexpr int width = 1;      // lanes in one lanes value
  static constexpr bool has_fma = true;
  static constexpr bool has_exponent_ops = false;
  static constexpr int estimate_bits = 0;

  template <class T>
  using register_of = T;
  using mask_register = bool;
  using for_doubles = scalar;
  using i32 = std::int32_t;
  using u32 = std::uint32_t;

  template <class T>
  LANEWISE_INLINE static T splat(T value) {
    return value;
  }

  // Floating point, on float and double.

  template <std::floating_point T>
  LANEWISE_INLINE static T add(T a, T b) {
    return detail::fence(a + b);
  }
  template <std::floating_point T>
  LANEWISE_INLINE static T sub(T a, T b) {
    return detail::fence(a - b);
  }
  template <std::floating_point T>
  LANEWISE_INLINE static T mul(T a, T b) {
    return detail::fence(a * b);
  }
  template <std::floating_point T>
  LANEWISE_INLINE static T div(T a, T b) {
    // Ties the divisor to this dividend, or -freciprocal-math, of which Clang's macros tell
    // nothing, would multiply by a shared reciprocal.
    __asm__("" : "+m"(a), "+m"(b));
    return detail::fence(a / b);
  }
  template <std::floating_point T>
  LANEWISE_INLINE static T neg(T a) {
    return -a;
  }
  template <std::floating_point T>
  LANEWISE_INLINE static T fnma(T a, T b, T c) {
    return fma(-a, b, c);
  }

  LANEWISE_INLINE static float fma(float a, float b, float c) {
    if constexpr (detail::has_scalar_fma) {
      return detail::fence(__builtin_fmaf(a, b, c));
    } else {
      return detail::emulated_fma(a, b, c);
    }
  }
  LANEWISE_INLINE static float sqrt(float a) {
    // -ffast-math may turn a float32 square root into an estimate, but not a float64 one.
    if constexpr (LANEWISE_FLAG(__FINITE_MATH_ONLY__) == 1) {
      return static_cast<float>(sqrt(detail::fence(static_cast<double>(a))));
    } else {
      return detail::fence(__builtin_sqrtf(a));
    }
  }
  LANEWISE_INLINE static float abs(float a) { return __builtin_fabsf(a); }
  LANEWISE_INLINE static float ceil(float a) { return __builtin_ceilf(a); }

  LANEWISE_INLINE static double fma(double a, double b, double c) {
    return detail::fence(__builtin_fma(a, b, c));
  }
  LANEWISE_INLINE static double sqrt(double a) { return detail::fence(__builtin_sqrt(a)); }
  LANEWISE_INLINE static double abs(double a) { return __builtin_fabs(a); }
  LANEWISE_INLINE static double ceil(double a) { return __builtin_ceil(a); }

  template <class Function, class... Doubles>
  LANEWISE_INLINE static double platform_math(const char* /*name*/, const Function& function,
                                              Doubles... arguments) {
    return detail::fence(function(arguments...));
  }

  // Integers, which wrap.

  LANEWISE_INLINE static i32 add(i32 a, i32 b) {
    return static_cast<i32>(static_cast<u32>(a) + static_cast<u32>(b));
  }
  LANEWISE_INLINE static i32 sub(i32 a, i32 b) {
    return static_cast<i32>(static_cast<u32>(a) - static_cast<u32>(b));
  }
  LANEWISE_INLINE static i32 mul(i32 a, i32 b) {
    return static_cast<i32>(static_cast<u32>(a) * static_cast<u32>(b));
  }
  LANEWISE_INLINE static i32 bit_and(i32 a, i32 b) { return a & b; }
  LANEWISE_INLINE static i32 bit_or(i32 a, i32 b) { return a | b; }
  LANEWISE_INLINE static i32 bit_xor(i32 a, i32 b) { return a ^ b; }
  LANEWISE_INLINE static i32 shift_left(i32 a, int count) { return a << count; }
  LANEWISE_INLINE static i32 shift_right(i32 a, int count) { return a >> count; }
  LANEWISE_INLINE static i32 shift_right_unsigned(i32 a, int count) {
    return static_cast<i32>(static_cast<u32>(a) >> count);
  }
  template <std::size_t Size>
  LANEWISE_INLINE static i32 gather(const i32 (&table)[Size], i32 index) {
    return table[index];
  }

  // Conversions.

  LANEWISE_INLINE static i32 reinterpret(float a) { return __builtin_bit_cast(i32, a); }
  LANEWISE_INLINE static float reinterpret(i32 a) { return __builtin_bit_cast(float, a); }
  LANEWISE_INLINE static i32 high_word(double a) {
    return static_cast<i32>(__builtin_bit_cast(std::int64_t, a) >> 32);
  }
  LANEWISE_INLINE static i32 low_word(double a) {
    return static_cast<i32>(__builtin_bit_cast(std::int64_t, a));
  }
  LANEWISE_INLINE static double from_words(i32 high, i32 low) {
    return __builtin_bit_cast(double, std::int64_t{high} << 32 | static_cast<u32>(low));
  }
  template <class To, class From>
  LANEWISE_INLINE static To convert(From a) {
    if constexpr (std::integral<To>) {
      return a >= From{INT32_MIN} && a < -From{INT32_MIN} ? static_cast<To>(a) : INT32_MIN;
    } else {
      return detail::fence(static_cast<To>(a));
    }
  }

  // Comparisons and choices, on every type.

  template <class T>
  LANEWISE_INLINE static bool equal(T a, T b) {
    return a == b;
  }
  template <class T>
  LANEWISE_INLINE static bool less(T a, T b) {
    return a < b;
  }
  template <class T>
  LANEWISE_INLINE static bool less_equal(T a, T b) {
    return a <= b;
  }
  template <class T>
  LANEWISE_INLINE static T lesser_of(T a, T b) {
    return b < a ? b : a;
  }
  template <class T>
  LANEWISE_INLINE static T greater_of(T a, T b) {
    return a < b ? b : a;
  }
  template <class T>
  LANEWISE_INLINE static T select(bool condition, T a, T b) {
    return condition ? a : b;
  }
  LANEWISE_INLINE static bool both(bool a, bool b) { return a && b; }
  LANEWISE_INLINE static bool either(bool a, bool b) { return a || b; }
  LANEWISE_INLINE static bool opposite(bool a) { return !a; }

  template <class Rare, class Common>
  LANEWISE_INLINE static auto branch(bool is_rare, const Rare& rare, const Common& common) {
    if (is_rare) [[unlikely]] {
      return rare();
    }
    return common();
  }
};

}  // namespace LANEWISE_ISA
}  // namespace lanewise
