// maximum(x, 0): NaN stays NaN, and -0 becomes +0.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct relu_op : op<relu_op>, keeps_integers {
  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return select(x <= 0, 0, x);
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
