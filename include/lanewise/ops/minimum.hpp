// The lesser of a and b. It is NaN if either is, and -0 counts as below +0.
#pragma once

#include <concepts>

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct minimum_op : op<minimum_op, 2>, keeps_integers {
  template <class T, class B>
  LANEWISE_INLINE static lanes<T, B> evaluate(const lanes<T, B>& a, const lanes<T, B>& b) {
    if constexpr (has_extremes<B, T>) {
      return per_register<lanes<T, B>>([&](int i) { return B::minimum(a.raw.at[i], b.raw.at[i]); });
    } else if constexpr (std::same_as<T, float>) {
      // The two orders differ only on a NaN and on zeros, and a NaN or a sign survives an OR.
      return from_bits(bits_of(lesser_of(a, b)) | bits_of(lesser_of(b, a)));
    } else {
      return select(a == 0 && b == 0, -(-a - b), select(is_nan(b), b, lesser_of(a, b)));
    }
  }

  template <int Limbs, class B>
  LANEWISE_INLINE static exact_ints<Limbs, B> evaluate(const exact_ints<Limbs, B>& a,
                                                       const exact_ints<Limbs, B>& b) {
    return a.at_most(b);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::minimum_op minimum{};
}
}  // namespace lanewise
