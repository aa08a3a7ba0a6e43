// Limits x to [low, high]. NaN stays NaN, and a NaN bound is no bound. If low is above high, the
// result is high, as in NumPy and ONNX.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../core/whole_number.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct clamp_op : op<clamp_op> {
  static constexpr int parameter_count = 2;

  double low;
  double high;
  // See lost_in_double.
  std::int16_t lost_from_low = 0;
  std::int16_t lost_from_high = 0;
  whole_number whole_low = whole_number::of(low, lost_from_low, true);
  whole_number whole_high = whole_number::of(high, lost_from_high, false);

  // A bound that lies beyond all inputs is a larger result than they are.
  [[nodiscard]] constexpr int integer_bits(int bits) const {
    if (has_fraction(low) || has_fraction(high)) return 0;
    if (whole_low.high >= 0 && whole_low.bits() > bits) bits = whole_low.bits();
    return whole_high.high < 0 && whole_high.bits() > bits ? whole_high.bits() : bits;
  }

  template <class V>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& x) const {
    return lesser_of(greater_of(x, low), high);
  }

  // Whether float16 lanes give the results of float32 ones. Rounding a bound must not make a zero
  // of it, whose sign would count, and one instruction takes the minimum unless `high` is NaN or
  // -0.
  [[nodiscard]] constexpr bool suits_halves() const {
    const auto is_tiny = [](double bound) {
      return magnitude_bits(bound) - 1 < magnitude_bits(0x1p-24);
    };
    return !is_tiny(low) && !is_tiny(high) && magnitude_bits(high) <= 0x7ff0000000000000U &&
           __builtin_bit_cast(std::int64_t, high) != INT64_MIN;
  }

  template <has_narrow_lanes B>
  [[nodiscard]] LANEWISE_INLINE floats<B> evaluate(const floats<B>& x) const {
    return at_most(greater_of(x, low), static_cast<float>(high));
  }

  template <int Limbs, class B>
  [[nodiscard]] LANEWISE_INLINE exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& x) const {
    using V = exact_ints<Limbs, B>;
    return x.at_least(V::from(whole_low)).at_most(V::from(whole_high));
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

constexpr detail::clamp_op clamp(detail::number auto low, detail::number auto high) noexcept {
  return {{},
          static_cast<double>(low),
          static_cast<double>(high),
          detail::lost_in_double(low),
          detail::lost_in_double(high)};
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
