// (a - b)^2. The difference and its square are each rounded.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct squared_difference_op : op<squared_difference_op, 2> {
  static constexpr int integer_bits(int bits) { return 2 * bits + 2; }

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& a, const V& b) {
    const V difference = a - b;
    return difference * difference;
  }

  // Narrow lanes may be unsigned.
  template <has_narrow_lanes B>
  LANEWISE_INLINE static exact_ints<1, B> evaluate(const exact_ints<1, B>& a,
                                                   const exact_ints<1, B>& b) {
    const exact_ints<1, B> distance = a.at_least(b) - a.at_most(b);
    return distance * distance;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::squared_difference_op squared_difference{};
}
}  // namespace lanewise
