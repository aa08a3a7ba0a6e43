// float8_e4m3 and float8_e5m2. No step meets a subnormal float32 that could change its result, so
// hardware that flushes them gives the same bytes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/float8.hpp"
#include "../lanes/one_register.hpp"
#include "floating.hpp"
#include "format.hpp"

namespace lanewise {

template <class Encoding>
  requires std::same_as<typename Encoding::bits_type, std::uint8_t>
struct plain<detail::short_float<Encoding>> {
  using storage = detail::short_float<Encoding>;

  [[nodiscard]] LANEWISE_SHARED static float decode(storage stored) {
    return static_cast<float>(stored);
  }
  [[nodiscard]] LANEWISE_SHARED static storage encode(float x) { return storage{x}; }

  // Read as if it were normal, a subnormal with the fraction f gives (1 + f) / 2 times the least
  // normal value. Twice that, minus the least normal, is its true value; for any other code that
  // form is the greater.
  template <class B>
  [[nodiscard]] LANEWISE_INLINE static lanes<float, B> decode(const detail::ints<B>& stored) {
    constexpr auto least_normal = __builtin_bit_cast(float, Encoding::least_normal_bits);
    const auto rest = stored & 0x7f;
    const auto normal = (rest << Encoding::dropped_bits) + Encoding::exponent_gap;
    const auto subnormal = lanewise::fma(detail::from_bits(normal), 2, -least_normal);
    const auto finite = detail::lesser_of(normal, detail::bits_of(subnormal));
    const auto beyond =
        select(rest > Encoding::greatest_code, detail::ints<B>{detail::infinity_bits}, 0);
    return detail::from_bits(finite | beyond | ((stored ^ rest) << 24));
  }

  // A code's bits, moved up, are a float16 that is smaller by a power of two, subnormals included.
  // So where an instruction converts those, two codes share each 32-bit lane until it does.
  template <detail::converts_float16 B>
    requires(!detail::holds_pairs<B> && B::registers == 4)
  [[nodiscard]] LANEWISE_INLINE static lanes<float, B> load_by_float16(const std::byte* from) {
    constexpr int shift = Encoding::dropped_bits - 13;
    std::byte halves[2 * B::width];
    detail::for_each_register<2>([&](int i) {
      using pairs = detail::ints<detail::one_register<B>>;
      const pairs codes{typename pairs::group{{B::widen_to_16_bits(from + i * (B::width / 2))}}};
      pairs half = (codes << shift) & (0x10001 * (0x7f << shift) | INT32_MIN | 0x8000);
      // With four bits of exponent, the one NaN must set the fifth. It alone carries into it.
      if constexpr (shift == 7) half = half | ((half + 0x00800080) & 0x40004000);
      B::store(halves, i, half.raw.at[0]);
    });
    if constexpr (shift == 7) return detail::load_float16<B>(halves) * 256;
    return detail::load_float16<B>(halves);
  }

  // Adds a float whose last bit is worth one step of the result, so that the sum does the rounding.
  // That float's low byte is the code from which the steps count, and so the sum's is the result.
  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode(const lanes<float, B>& x) {
    constexpr int dropped = Encoding::dropped_bits;
    constexpr int offset = (dropped << 23) - (Encoding::least_normal_bits >> dropped);
    const auto bits = detail::bits_of(x);
    const auto rest = bits & INT32_MAX;
    const auto limited = detail::lesser_of(rest, Encoding::greatest_bits);
    const auto binade =
        detail::greater_of(limited & detail::infinity_bits, Encoding::least_normal_bits);
    const auto shifter = binade + (binade >> dropped) + offset;
    const auto total = detail::bits_of(detail::from_bits(limited) + detail::from_bits(shifter));
    const auto code = select(rest > detail::infinity_bits, Encoding::nan_code, total & 0x7f);
    return code | detail::shift_right_unsigned(bits ^ rest, 24);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode_double(const lanes<double, B>& x) {
    return encode(detail::narrow_to_odd(x));
  }
};

}  // namespace lanewise
