// silu(x) = x * sigmoid(x), computed as logistic.hpp describes.
// Worst error: 1.998 ULP, at -0x1.0007fcp-11.
#pragma once

#include "../core/config.hpp"
#include "logistic.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct silu_op : op<silu_op> {
  static constexpr bool is_long = true;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    const floats<B> limited = at_least(x, -vanishing_exponent);
    const auto [r, power] = reduce_logistic(limited);
    return select(x > saturating_logit, x, limited * power / logistic_denominator(power, r));
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return times_sigmoid(x, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::silu_op silu{};
}
}  // namespace lanewise
