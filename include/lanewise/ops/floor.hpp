// The greatest integer not above x.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct floor_op : op<floor_op>, keeps_integers {
  template <class T, class B>
  LANEWISE_INLINE static lanes<T, B> evaluate(const lanes<T, B>& x) {
    if constexpr (rounds_every_way<B, T>) {
      return per_register<lanes<T, B>>([&](int i) { return B::floor(x.raw.at[i]); });
    } else {
      return -round_up(-x);
    }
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
