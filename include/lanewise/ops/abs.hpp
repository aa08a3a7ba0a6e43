// |x|. Only the sign bit of a float changes.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct abs_op : op<abs_op> {
  static constexpr int integer_bits(int bits) { return bits + 1; }

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return absolute(x);
  }

  template <int Limbs, class B>
  LANEWISE_INLINE static exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& x) {
    if constexpr (Limbs == 1) return x.at_least(-x);
    return select(x.top() < 0, -x, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::abs_op abs{};
}
}  // namespace lanewise
