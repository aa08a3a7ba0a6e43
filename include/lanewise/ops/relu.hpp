// maximum(x, 0): NaN stays NaN, and -0 becomes +0.
#pragma once

#include "../core/config.hpp"
#include "maximum.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct relu_op : op<relu_op>, keeps_integers {
  template <class T, class B>
  LANEWISE_INLINE static lanes<T, B> evaluate(const lanes<T, B>& x) {
    if constexpr (has_extremes<B, T>) {
      return maximum_op::evaluate<T, B>(x, 0);
    } else {
      return select(x <= 0, 0, x);
    }
  }

  template <int Limbs, class B>
  LANEWISE_INLINE static exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& x) {
    return x.at_least(0);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::relu_op relu{};
}
}  // namespace lanewise
