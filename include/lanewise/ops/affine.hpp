// a * x + b, with one rounding. With whole parameters, it is exact on plain integers.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../core/whole_number.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct affine_op : op<affine_op> {
  static constexpr int parameter_count = 2;
  static constexpr bool saturates = false;

  // As given, so that double tensors lose nothing. Float lanes see them rounded to float. A typed
  // call chooses its usual lanes for the defaults, which stand for small whole numbers.
  double a = 2;
  double b = 1;
  // See lost_in_double.
  std::int16_t lost_from_a = 0;
  std::int16_t lost_from_b = 0;
  whole_number whole_a = whole_number::of(a, lost_from_a);
  whole_number whole_b = whole_number::of(b, lost_from_b);

  [[nodiscard]] constexpr int integer_bits(int bits) const {
    // Below this, b cannot bring a product back that has saturated.
    const auto is_whole = [](double n) {
      return !has_fraction(n) && magnitude_bits(n) < magnitude_bits(0x1p126);
    };
    if (!is_whole(a) || !is_whole(b)) return 0;
    // A factor of 2^k adds k bits, and one of -2^k one more, as it negates the least value.
    const int product = bits + (a > 0 ? whole_number::of(-a, 0).bits() - 1 : whole_a.bits());
    const int widest = product < whole_b.bits() ? whole_b.bits() : product;
    return widest + (b != 0 || lost_from_a != 0 ? 1 : 0);
  }

  template <class V>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& x) const {
    return lanewise::fma(x, a, b);
  }

  template <int Limbs, class B>
  [[nodiscard]] LANEWISE_INLINE exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& x) const {
    using V = exact_ints<Limbs, B>;
    return x.times_plus(V::from(whole_a), V::from(whole_b));
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

constexpr detail::affine_op affine(detail::number auto a, detail::number auto b) noexcept {
  return {{},
          static_cast<double>(a),
          static_cast<double>(b),
          detail::lost_in_double(a),
          detail::lost_in_double(b)};
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
