// The greatest integer not above x.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct floor_op : op<floor_op>, keeps_integers {
  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return -round_up(-x);
  }

  template <int Limbs, class B>
  LANEWISE_INLINE static exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& x) {
    return x;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::floor_op floor{};
}
}  // namespace lanewise
