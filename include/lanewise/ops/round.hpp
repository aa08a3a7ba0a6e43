// The nearest integer, with ties to even. A negative x that rounds to zero gives -0.
#pragma once

#include <concepts>

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct round_op : op<round_op>, keeps_integers {
  template <class T, class B>
  LANEWISE_INLINE static lanes<T, B> evaluate(const lanes<T, B>& x) {
    if constexpr (rounds_every_way<B, T>) {
      return per_register<lanes<T, B>>([&](int i) { return B::nearest(x.raw.at[i]); });
    } else {
      // From here on every value is an integer, so adding this rounds a smaller one.
      constexpr double whole = std::same_as<T, float> ? 0x1p23 : 0x1p52;
      const lanes<T, B> size = absolute(x);
      const lanes<T, B> rounded = (size + whole) - whole;
      return select(size > 0 && size < whole, select(x < 0, -rounded, rounded), x);
    }
  }

  template <int Limbs, class B>
  LANEWISE_INLINE static exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& x) {
    return x;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::round_op round{};
}
}  // namespace lanewise
