// NumPy's a // b: the true quotient, rounded down. So 1 // 0.1 is 9, where floor(1 / 0.1) is 10.
// By 0, it gives what div does.
#pragma once

#include "../core/config.hpp"
#include "div.hpp"
#include "floor.hpp"
#include "op.hpp"
#include "remainder.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct floor_div_op : op<floor_div_op, 2> {
  static constexpr bool is_long = true;

  static constexpr int integer_bits(int bits) { return div_op::integer_bits(bits); }

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& a, const V& b) {
    if constexpr (any_lanes<V>) {
      // Without its remainder, a is a multiple of b. Two roundings leave their quotient near a
      // whole number, and the nearest is the result.
      const V rest = truncated_remainder(a, b);
      const V rough = (a - rest) / b - select(was_raised(rest, b), V{1}, 0);
      const V below = floor_op::evaluate(rough);
      // Where the result is 0, it takes the plain quotient's sign.
      const V quotient = a / b;
      const V whole =
          select(rough == 0, quotient * 0, select(rough - below > 0.5f, below + 1, below));
      return select(b == 0, quotient, whole);
    } else {
      return divide_down(a, b).quotient;
    }
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::floor_div_op floor_div{};
}
}  // namespace lanewise
