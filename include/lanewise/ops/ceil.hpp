// The least integer not below x. A negative x that rounds to zero gives -0.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct ceil_op : op<ceil_op>, keeps_integers {
  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return round_up(x);
  }

  template <int Limbs, class B>
  LANEWISE_INLINE static exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& x) {
    return x;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::ceil_op ceil{};
}
}  // namespace lanewise
