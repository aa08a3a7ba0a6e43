// pow(x, y) = exp(y log |x|), with the sign and the special cases of C's Annex F. The product
// reaches 104, which magnifies the logarithm's error, so both are carried as a sum of two floats.
// Worst error found: 0.78 ULP.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "exp.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// Zeros and negative bases are common, so there is no rare path: every lane takes every step. The
// special cases are told apart on the bits, which no compiler flag can assume away.
struct pow_op : op<pow_op, 2> {
  static constexpr bool is_long = true;

  static constexpr int integer_bits(int /*bits*/) { return max_exact_bits; }

  // By squaring. A negative exponent gives the true value truncated, and for 0 that of 1 / 0.
  template <int Limbs, class B>
  LANEWISE_INLINE static exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& x,
                                                       const exact_ints<Limbs, B>& y) {
    using V = exact_ints<Limbs, B>;
    // Any base but -1, 0 and 1 saturates by this exponent, so a greater one only sets the sign.
    constexpr int longest = 32 * Limbs;
    const ints<B> count = y.at_least(0).at_most(longest).limb[0];
    V result = select((y.limb[0] & 1) == 0, V{1}, x);
    V square = x;
#pragma GCC unroll 1
    for (int bit = 2; bit <= longest; bit *= 2) {
      if (!may_be_above(count, bit - 1)) break;
      square = square * square;
      result = select((count & bit) == 0, result, result * square);
    }
    const V inverse = select(x == 0, V::limit(0), select(x == 1 || x == -1, result, 0));
    return select(y.top() < 0, inverse, result);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x, const floats<B>& y) {
    constexpr std::int32_t one = __builtin_bit_cast(std::int32_t, 1.0f);
    const ints<B> x_bits = bits_of(x);
    const ints<B> x_size = x_bits & INT32_MAX;
    // The sum wraps, which moves the finite sizes other than 0 to the bottom of the integers.
    const auto is_finite_nonzero = x_size + INT32_MAX < INT32_MIN + infinity_bits - 1;

    // An infinite y acts as the greatest float does, which is an even integer.
    const ints<B> y_size = bits_of(y + 0) & INT32_MAX;
    const floats<B> exponent =
        from_bits(select(y_size == infinity_bits, bits_of(y) - 1, bits_of(y)));

    const float_sum<B> log = log_of(x_size);
    const ints<B> log_of_special = select(x_size == 0, sign_bit | infinity_bits, x_size);
    const floats<B> high = select(is_finite_nonzero, log.high, from_bits(log_of_special));
    const floats<B> product = exponent * high;
    const ints<B> size = exp_of<B>(
        {product, lanewise::fma(exponent, log.low, -exact_fnma(exponent, high, product))});

    const floats<B> count = from_bits(lesser_of(y_size, __builtin_bit_cast(std::int32_t, 0x1p30f)));
    const ints<B> whole = convert<std::int32_t>(count);
    const ints<B> if_fraction = select(is_finite_nonzero, (x_bits >> 31) & nan_bits, 0);
    const ints<B> result =
        size | select(convert<float>(whole) == count, x_bits & (whole << 31), if_fraction);
    return from_bits(select(x_bits == one || y_size == 0, one, result));
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> evaluate(const doubles<B>& x, const doubles<B>& y) {
    return platform_math("pow", [](double a, double b) { return __builtin_pow(a, b); }, x, y);
  }

 private:
  template <class B>
  struct float_sum {
    floats<B> high;
    floats<B> low;  // at most 2^-12 of high
  };

  // The logarithm of the finite, positive float with these bits, to about 33 bits. The float is
  // 2^e * m, with m within a factor of sqrt(2) of 1. With u = 2 (m - 1) / (m + 1),
  // log m = u + u^3 / 12 + u^5 / 80 + ..., of which the first two terms need more than 24 bits.
  template <class B>
  LANEWISE_INLINE static float_sum<B> log_of(const ints<B>& size) {
    const auto is_subnormal = size < 1 << 23;
    const ints<B> bits = select(is_subnormal, bits_of(convert<float>(size)) - (149 << 23), size);
    const ints<B> field = (bits - 0x3f3504f3) & -(1 << 23);
    const floats<B> e = convert<float>(field);  // times 2^23
    const floats<B> f = from_bits(bits - field) - 1;

    const floats<B> half = f * 0.5f;
    const floats<B> inverse = 1 / (1 + half);
    const floats<B> u = f * inverse;
    const floats<B> u_low = exact_fnma(u, half, f - u) * inverse;

    const floats<B> square = u * u;
    const floats<B> cube = square * u;
    const floats<B> cube_excess =
        lanewise::fma(exact_fnma(u, u, square), u, exact_fnma(square, u, cube));

    constexpr float twelfth = 0x1.555554p-4f;
    const floats<B> head = lanewise::fma(cube, twelfth, u);
    const floats<B> rounding = exact_fma<B>(cube, twelfth, u - head);
    const floats<B> series =
        polynomial(square, 0x1.fbfc96p-29f, 0x1.999a7ap-7f, 0x1.2438f4p-9f, 0x1.e2f2ep-12f);
    const floats<B> slope = lanewise::fma(square, 0.2575f, 1);  // of log m, against u
    const floats<B> tail = lanewise::fma(
        cube, series, lanewise::fma(u_low, slope, fnma(cube_excess, twelfth, rounding)));

    constexpr float unit = 0x1p-23f;
    const floats<B> high = lanewise::fma(e, ln2_high * unit, head);
    const floats<B> lost = lanewise::fma(e, ln2_high * unit, -high) + head;
    return {high, lanewise::fma(e, ln2_low * unit, lost) + tail};
  }

  // The bits of exp(t), for any t.
  template <class B>
  LANEWISE_INLINE static ints<B> exp_of(const float_sum<B>& t) {
    const floats<B> z = lanewise::fma(t.high + t.low, inverse_ln2, integer_shifter);
    const floats<B> n = z - integer_shifter;
    const floats<B> high = fnma(n, ln2_high, t.high);
    const floats<B> low = fnma(n, ln2_low, t.low);
    const floats<B> r = high + low;
    const floats<B> head = 1 + high;
    const floats<B> power =
        head + (((1 - head) + high) + lanewise::fma(r * r, exp_op::beyond_linear(r), low));

    // Scales in two steps, of which only the second can round.
    const ints<B> size = bits_of(t.high) & INT32_MAX;
    const auto is_in_range = size < __builtin_bit_cast(std::int32_t, 105.0f);
    const ints<B> field = select(is_in_range, bits_of(z) << 22, 0);
    const ints<B> first = field & -(1 << 23);
    const floats<B> scaled =
        from_bits(bits_of(power) + first) * from_bits(field + field - first + (127 << 23));

    // Of the values out of range, only the negative numbers are at most -infinity as integers.
    const ints<B> beyond =
        select(bits_of(t.high) <= (sign_bit | infinity_bits), 0, greater_of(size, infinity_bits));
    return select(is_in_range, bits_of(scaled), beyond);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::pow_op pow{};
}
}  // namespace lanewise
