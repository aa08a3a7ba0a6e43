// Quantized integers: float(stored - zero_point) * scale, and round(x / scale) + zero_point.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/quantization.hpp"
#include "format.hpp"
#include "integer.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// A quantization for each lane.
template <class T, class B>
struct quantized_lanes {
  using storage = T;

  floats<B> scale;
  ints<B> zero_point;
  lanewise::rounding rounding;

  [[nodiscard]] LANEWISE_INLINE floats<B> decode(const ints<B>& stored) const {
    if constexpr (sizeof(T) < 4) {
      return convert<float>(stored - zero_point) * scale;
    } else {
      // The difference has 33 bits. Its halves are exact floats, whose sum rounds once.
      const floats<B> high = convert<float>((stored >> 16) - (zero_point >> 16));
      const floats<B> low = convert<float>((stored & 0xffff) - (zero_point & 0xffff));
      return lanewise::fma(high, 0x1p16f, low) * scale;
    }
  }

  [[nodiscard]] LANEWISE_INLINE ints<B> encode(const floats<B>& x) const {
    return from_quotient(x / scale);
  }

  // The difference is exact in double.
  template <class Real = double>
  [[nodiscard]] LANEWISE_INLINE lanes<Real, B> decode_double(const ints<B>& stored) const {
    return (convert<Real>(stored) - convert<Real>(zero_point)) * convert<Real>(scale);
  }

  template <std::same_as<double> Real>
  [[nodiscard]] LANEWISE_INLINE ints<B> encode_double(const lanes<Real, B>& x) const {
    // The steps of round_and_add, with a shifter for 52 bits of fraction.
    const lanes<Real, B> quotient = bounded(x / convert<Real>(scale), 0x1p33f);
    const lanes<Real, B> untied = from_words(
        high_word(quotient), low_word(quotient) | (rounding == rounding::ties_to_even ? 0 : 1));
    const lanes<Real, B> sum = ((untied + 0x1.8p52) - 0x1.8p52) + convert<Real>(zero_point);
    return convert<std::int32_t>(greater_of(lesser_of(sum, INT32_MAX), INT32_MIN));
  }

  // What rounds with ties to even as x does in this format's way. Setting the last bit moves a tie
  // away from zero, and moves nothing else onto or past one.
  [[nodiscard]] LANEWISE_INLINE floats<B> untied(const floats<B>& x) const {
    return from_bits(bits_of(x) | (rounding == rounding::ties_to_even ? 0 : 1));
  }

  // round(x), saturated, and 0 for NaN.
  [[nodiscard]] LANEWISE_INLINE ints<B> rounded(const floats<B>& x) const
    requires rounds_to_integers<B>
  {
    const auto each = [&](auto round) {
      return per_register<ints<B>>([&](int i) { return round(x.raw.at[i]); });
    };
    if (rounding == rounding::ties_to_even)
      return each([](auto a) { return B::template round_to_integers<true>(a); });
    return each([](auto a) { return B::template round_to_integers<false>(a); });
  }

  [[nodiscard]] LANEWISE_INLINE ints<B> from_steps(const ints<B>& steps) const {
    return per_register<ints<B>>(
        [&](int i) { return B::saturating_add(steps.raw.at[i], zero_point.raw.at[i]); });
  }

  [[nodiscard]] LANEWISE_INLINE ints<B> from_quotient(const floats<B>& quotient) const {
    if constexpr (sizeof(T) < 4 && rounds_to_integers<B>) {
      return from_steps(rounded(quotient));
    } else if constexpr (sizeof(T) < 4 && tests_bits<B>) {
      // A quotient that is NaN or out of the shifter's reach leaves a sign or another exponent. A
      // lower exponent passes for a very negative number, which is what it was.
      ints<B> sums = shifted(quotient);
      auto all = sums.raw.at[0];
      for_each_register<B::registers>([&](int i) { all = B::bit_or(all, sums.raw.at[i]); });
      if (B::any_bits(all, ~(shifter_bits | 0x7fffff))) [[unlikely]] {
        sums = shifted(bounded(quotient, beyond_16_bits));
      }
      return sums + (zero_point - shifter_bits);
    } else if constexpr (sizeof(T) < 4) {
      return round_and_add(bounded(quotient, beyond_16_bits), zero_point);
    } else {
      // The sum has 34 bits, so it too is taken in halves.
      const floats<B> limited = bounded(quotient, 0x1p33f);
      const ints<B> upper = convert<std::int32_t>(limited * 0x1p-16f);
      const ints<B> low =
          round_and_add(fnma(convert<float>(upper), 0x1p16f, limited), zero_point & 0xffff);
      const ints<B> high = upper + (zero_point >> 16) + (low >> 16);
      return select((high << 16) >> 16 == high, (high << 16) | (low & 0xffff),
                    (high >> 31) ^ INT32_MAX);
    }
  }

 private:
  static constexpr auto shifter_bits = __builtin_bit_cast(std::int32_t, integer_shifter);

  // round(x) + shifter_bits, for |x| below 2^22.
  [[nodiscard]] LANEWISE_INLINE ints<B> shifted(const floats<B>& x) const {
    return bits_of(untied(x) + integer_shifter);
  }

  [[nodiscard]] LANEWISE_INLINE ints<B> round_and_add(const floats<B>& x,
                                                      const ints<B>& offset) const {
    return shifted(x) + (offset - shifter_bits);
  }
};

// Whether values of 8 or 16 bits with this scale are far from overflow and underflow. Decoding is
// then strictly rising, and encoding undoes it.
LANEWISE_FOLDS bool keeps_order(const quantization& q) noexcept {
  return q.scale > 0x1p-60f && q.scale < 0x1p60f;
}

}  // namespace detail::inline LANEWISE_ISA

// The format that a view makes of a quantization.
template <detail::narrow_integer T>
struct quantized : quantization {
  using storage = T;

  LANEWISE_SHARED constexpr quantized(const quantization& parameters = {}) noexcept
      : quantization{parameters} {}

  [[nodiscard]] LANEWISE_SHARED float decode(T stored) const {
    return detail::decode_one(*this, stored);
  }
  [[nodiscard]] LANEWISE_SHARED T encode(float x) const { return detail::encode_one(*this, x); }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<float, B> decode(const detail::ints<B>& stored) const {
    if constexpr (sizeof(T) == 4 && B::width > 1) {
      // As a matrix product's sums mostly have it, which spares the 33-bit difference.
      if (zero_point == 0) return convert<float>(stored) * scale;
    }
    return in_lanes<B>().decode(stored);
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE detail::ints<B> encode(const lanes<float, B>& x) const {
    return in_lanes<B>().encode(x);
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<double, B> decode_double(
      const detail::ints<B>& stored) const {
    return in_lanes<B>().decode_double(stored);
  }
  template <class B>
  [[nodiscard]] LANEWISE_INLINE detail::ints<B> encode_double(const lanes<double, B>& x) const {
    return in_lanes<B>().encode_double(x);
  }

 private:
  template <class B>
  [[nodiscard]] LANEWISE_INLINE detail::quantized_lanes<T, B> in_lanes() const {
    return {scale, zero_point, rounding};
  }
};

namespace detail {

template <class Format>
concept quantized_format = std::same_as<Format, quantized<typename Format::storage>>;

}  // namespace detail
}  // namespace lanewise
