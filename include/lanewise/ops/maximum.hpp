// The greater of a and b. It is NaN if either is, and +0 counts as above -0.
#pragma once

#include <concepts>

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct maximum_op : op<maximum_op, 2>, keeps_integers {
  template <class T, class B>
  LANEWISE_INLINE static lanes<T, B> evaluate(const lanes<T, B>& a, const lanes<T, B>& b) {
    if constexpr (has_extremes<B, T>) {
      return per_register<lanes<T, B>>([&](int i) { return B::maximum(a.raw.at[i], b.raw.at[i]); });
    } else if constexpr (std::same_as<T, float>) {
      // The two orders differ only on a NaN and on zeros. A NaN survives an OR, and the sign is
      // cleared again where they disagree on it.
      const auto one = bits_of(greater_of(a, b));
      const auto other = bits_of(greater_of(b, a));
      return from_bits((one | other) ^ ((one ^ other) & sign_bit));
    } else {
      return select(a == 0 && b == 0, a + b, select(is_nan(b), b, greater_of(a, b)));
    }
  }

  template <int Limbs, class B>
  LANEWISE_INLINE static exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& a,
                                                       const exact_ints<Limbs, B>& b) {
    return a.at_least(b);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::maximum_op maximum{};
}
}  // namespace lanewise
