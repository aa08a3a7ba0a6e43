// The reference back end: one lane in plain C++. It defines the results of every other one.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "fence.hpp"
#include "primitives.hpp"
#include "scalar_fma.hpp"
#include "upper_halves.hpp"

namespace lanewise::inline LANEWISE_ISA {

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
    detail::tie(a, b);
    return detail::fence(a / b);
  }
  template <std::floating_point T>
  LANEWISE_INLINE static T neg(T a) {
    return -a;
  }
  template <std::floating_point T>
  LANEWISE_INLINE static T fma(T a, T b, T c) {
    return detail::scalar_fma(a, b, c);
  }
  template <std::floating_point T>
  LANEWISE_INLINE static T fnma(T a, T b, T c) {
    return fma(-a, b, c);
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

  LANEWISE_INLINE static double sqrt(double a) { return detail::fence(__builtin_sqrt(a)); }
  LANEWISE_INLINE static double abs(double a) { return __builtin_fabs(a); }
  LANEWISE_INLINE static double ceil(double a) { return __builtin_ceil(a); }

  template <class Function, class... Doubles>
  LANEWISE_INLINE static double platform_math(const char* /*name*/, const Function& function,
                                              Doubles... arguments) {
    detail::clear_upper_halves();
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

}  // namespace lanewise::inline LANEWISE_ISA
