// a * b + c with one rounding, on any target. Without the instruction it is computed here, because
// a C library's `fma` may be slow, or a multiply and an add, as newlib's is.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "fence.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The size of the widest type that has the instruction. Only GCC defines __FP_FAST_FMA.
#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__FMA4__) || defined(__powerpc64__) || \
    (defined(__ARM_FEATURE_FMA) && (__ARM_FP & 8) != 0) ||                                       \
    (defined(__riscv_flen) && __riscv_flen >= 64)
inline constexpr unsigned fused_size = 8;
#elif defined(__FP_FAST_FMAF) || (defined(__ARM_FEATURE_FMA) && defined(__ARM_FP)) || \
    defined(__riscv_flen)
inline constexpr unsigned fused_size = 4;
#else
inline constexpr unsigned fused_size = 0;
#endif

// Whether the hardware computes in double, and not in software or in x87's wider registers.
#if defined(__SSE2_MATH__) || defined(__wasm__) || (defined(__ARM_FP) && (__ARM_FP & 8) != 0)
inline constexpr bool has_quick_doubles = true;
#else
inline constexpr bool has_quick_doubles = false;
#endif

LANEWISE_FOLDS std::uint64_t double_bits(double x) { return __builtin_bit_cast(std::uint64_t, x); }

// What rounding took from sum = a + b, exactly (Knuth).
LANEWISE_FOLDS double error_of_sum(double a, double b, double sum) {
  const double share = fence(sum - a);
  return fence(fence(a - fence(sum - share)) + fence(b - share));
}

// What rounding took from product = a * b, exactly, unless a step leaves the range (Dekker).
LANEWISE_FOLDS double error_of_product(double a, double b, double product) {
  const auto upper_half = [](double x) {
    const double raised = fence(x * (0x1p27 + 1));
    return fence(raised - fence(raised - x));
  };
  const double a1 = upper_half(a);
  const double b1 = upper_half(b);
  const double a0 = fence(a - a1);
  const double b0 = fence(b - b1);
  return fence(fence(fence(fence(a1 * b1 - product) + a1 * b0) + a0 * b1) + a0 * b0);
}

// a + b, rounded once. An inexact sum is given an odd last bit, which keeps it off every tie.
[[gnu::noinline]] inline float sum_as_float(double a, double b) {
  const double sum = fence(a + b);
  const double error = error_of_sum(a, b, sum);
  std::uint64_t bits = double_bits(sum);
  if (error < 0 || error > 0) bits = (bits - ((error < 0) != (sum < 0) ? 1 : 0)) | 1;
  return static_cast<float>(__builtin_bit_cast(double, bits));
}

// The product is exact in double. Rounding the sum twice goes wrong only if the double is a tie
// between floats: its low 29 bits are then 1000.... The subnormals have other ties, but the double
// is exact there unless c is tiny too: above 0, and no more than 2^-125.
LANEWISE_INLINE float scalar_fma(float a, float b, float c) {
  if constexpr (fused_size >= sizeof(float)) {
    return fence(__builtin_fmaf(a, b, c));
  } else {
    const double product = fence(static_cast<double>(a) * static_cast<double>(b));
    if constexpr (small_code) return sum_as_float(product, c);
    const double sum = fence(product + static_cast<double>(c));
    const bool is_tie = static_cast<std::uint32_t>(double_bits(sum)) << 3 == 0x80000000U;
    const bool is_tiny = ((__builtin_bit_cast(std::uint32_t, c) - 1) & 0x7f000000U) == 0;
    if (is_tie || is_tiny) [[unlikely]] {
      return sum_as_float(product, c);
    }
    return fence(static_cast<float>(sum));
  }
}

// (high * 2^64 + low) * 2^exponent. Armv7 and Cortex-M have no integer type of 128 bits.
struct long_significand {
  std::uint64_t high;
  std::uint64_t low;
  int exponent;

  // Shifts right. If a set bit is lost, the lowest is set, which is all that rounding needs.
  LANEWISE_INLINE void raise_exponent_to(int wanted) {
    while (exponent < wanted) {
      const int count = wanted - exponent < 63 ? wanted - exponent : 63;
      low = high << (64 - count) | low >> count | (low << (64 - count) != 0 ? 1 : 0);
      high >>= count;
      exponent += count;
    }
  }
  LANEWISE_INLINE void negate() {
    high = ~high + (low == 0 ? 1 : 0);
    low = 0 - low;
  }
};

// The magnitude of a finite double other than 0, with its leading bit at bit 62 of `low`.
LANEWISE_INLINE long_significand unpack_double(double x) {
  const auto field = static_cast<int>(double_bits(x) << 1 >> 53);
  const std::uint64_t whole = double_bits(x) << 12 >> 12 | (field == 0 ? 0 : 1ULL << 52);
  const int shift = __builtin_clzll(whole) - 1;
  return {0, whole << shift, (field == 0 ? 1 : field) - 1075 - shift};
}

// For any inputs.
[[gnu::noinline, gnu::flatten]] inline double fma_on_integers(double a, double b, double c) {
  constexpr std::uint64_t infinity = 0x7ffULL << 52;
  const auto is_special = [](double v) { return (double_bits(v) << 1) - 1 >= (infinity << 1) - 1; };
  if (is_special(a) || is_special(b)) return fence(fence(a * b) + c);  // 0, infinity or NaN
  if (is_special(c)) return double_bits(c) << 1 == 0 ? fence(a * b) : fence(a + c);

  // Both terms get 125 or 126 bits, of which the low 20 are 0. So a term that loses bits when the
  // two are aligned is too small to cancel the other.
  const long_significand x = unpack_double(a);
  const long_significand y = unpack_double(b);
  const long_significand z = unpack_double(c);
  constexpr std::uint64_t half = 0xffffffffU;
  const std::uint64_t middle = (x.low >> 32) * (y.low & half) + (x.low & half) * (y.low >> 32) +
                               ((x.low & half) * (y.low & half) >> 32);
  long_significand sum{(x.low >> 32) * (y.low >> 32) + (middle >> 32), x.low * y.low,
                       x.exponent + y.exponent};
  long_significand addend{z.low >> 1, 0, z.exponent - 63};
  sum.raise_exponent_to(addend.exponent);
  addend.raise_exponent_to(sum.exponent);

  std::uint64_t sign = (double_bits(a) ^ double_bits(b)) >> 63;
  if (sign != double_bits(c) >> 63) addend.negate();
  sum.low += addend.low;
  sum.high += addend.high + (sum.low < addend.low ? 1 : 0);
  sign ^= sum.high >> 63;
  if (sum.high >> 63 != 0) sum.negate();
  if ((sum.high | sum.low) == 0) return 0;

  // Two bits more than the result's are kept, to round by.
  const int length =
      sum.high != 0 ? 128 - __builtin_clzll(sum.high) : 64 - __builtin_clzll(sum.low);
  const int last = sum.exponent + length - 53 < -1074 ? -1074 : sum.exponent + length - 53;
  sum.raise_exponent_to(last - 2);
  const std::uint64_t kept = sum.low << (sum.exponent - (last - 2));
  const std::uint64_t rounded = (kept + 1 + (kept >> 2 & 1)) >> 2;
  const std::uint64_t size =
      last > 1023 - 52 ? infinity : (static_cast<std::uint64_t>(last + 1074) << 52) + rounded;
  return __builtin_bit_cast(double, sign << 63 | size);
}

// Adds the errors of the product and of the sum back. Their own sum may round, which matters only
// if that puts the result on a tie, and then it has at most three significant bits.
[[gnu::noinline, gnu::flatten]] inline double fma_on_doubles(double a, double b, double c) {
  const double product = fence(a * b);
  const double sum = fence(product + c);
  const double product_error = error_of_product(a, b, product);
  const double sum_error = error_of_sum(product, c, sum);
  const double errors = fence(product_error + sum_error);
  const double result = fence(sum + errors);
  const bool may_tie = double_bits(errors) << 32 == 0 && product_error != 0 && sum_error != 0;
  const bool in_range =
      __builtin_fabs(product) > 0x1p-900 && double_bits(result) << 1 >> 53 < 0x7ff;
  return in_range && !may_tie ? result : fma_on_integers(a, b, c);
}

LANEWISE_INLINE double scalar_fma(double a, double b, double c) {
  if constexpr (fused_size >= sizeof(double)) {
    return fence(__builtin_fma(a, b, c));
  } else {
    return has_quick_doubles ? fma_on_doubles(a, b, c) : fma_on_integers(a, b, c);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
