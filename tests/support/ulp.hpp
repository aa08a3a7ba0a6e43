// How far a float32 result is from the exact value, which a double stands in for.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace support {

// The error of a result that no bound excuses.
inline constexpr double unbounded_error = std::numeric_limits<double>::infinity();

// As a bound, this asks for the very float that rounding to nearest, ties to even, gives.
inline constexpr double correctly_rounded = 0.5;

// The distance in units of the float32 spacing at `exact`, which is 2^-149 among the subnormals.
// A NaN or an overflow on one side only is unbounded. The sign of a zero is not looked at.
inline double ulp_distance(float result, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (std::isnan(rounded)) {
    return std::isnan(result) ? 0.0 : unbounded_error;
  }
  if (std::isinf(rounded) || !std::isfinite(result)) {
    return result == rounded ? 0.0 : unbounded_error;
  }
  // Built from the exponent bits, because an exhaustive sweep cannot afford ilogb and ldexp.
  constexpr std::uint64_t bias = 1023;
  const std::uint64_t exponent = (std::bit_cast<std::uint64_t>(exact) >> 52U) & 0x7ffU;
  const std::uint64_t spacing_exponent = std::max(exponent, bias - 126) - 23;
  const auto per_spacing = std::bit_cast<double>((2 * bias - spacing_exponent) << 52U);
  return std::abs(static_cast<double>(result) - exact) * per_spacing;
}

// The same bits, or both NaN.
inline bool same_value(float a, float b) {
  return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b) ||
         (std::isnan(a) && std::isnan(b));
}

// Whether IEEE 754 and C's Annex F leave no choice: the input is a zero, an infinity or a NaN, or
// the result is one, by a domain error, a pole, overflow or underflow included.
inline bool is_special_case(float input, double exact) {
  const auto is_special = [](float x) { return x == 0.0F || !std::isfinite(x); };
  return is_special(input) || is_special(static_cast<float>(exact));
}

// ulp_distance, but unbounded when a special case or the sign is wrong.
inline double ulp_error(float input, float result, double exact) {
  const bool wrong = is_special_case(input, exact) ? !same_value(result, static_cast<float>(exact))
                                                   : std::signbit(result) != std::signbit(exact);
  return wrong ? unbounded_error : ulp_distance(result, exact);
}

inline bool within_bound(float input, float result, double exact, double max_ulp) {
  if (max_ulp <= correctly_rounded) {
    return same_value(result, static_cast<float>(exact));
  }
  return ulp_error(input, result, exact) <= max_ulp;
}

// The cases that no bound covers where the hardware flushes subnormals to zero.
inline bool involves_subnormal(float input, double exact) {
  constexpr auto smallest_normal = static_cast<double>(std::numeric_limits<float>::min());
  const auto is_subnormal = [](double x) { return x != 0.0 && std::abs(x) < smallest_normal; };
  return is_subnormal(static_cast<double>(input)) || is_subnormal(exact);
}

}  // namespace support
