// NumPy's a % b: the remainder that has the sign of b. It is exact, but for the one rounding of
// adding b where the signs differ. By 0, floats give NaN and integers 0.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"
#include "remainder.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct mod_op : op<mod_op, 2>, keeps_integers {
  static constexpr bool is_long = true;

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& a, const V& b) {
    if constexpr (any_lanes<V>) {
      const V rest = truncated_remainder(a, b);
      const V size = absolute(select(was_raised(rest, b), rest + b, rest));
      return select(b < 0, -size, size);
    } else {
      return divide_down(a, b).rest;
    }
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::mod_op mod{};
}
}  // namespace lanewise
