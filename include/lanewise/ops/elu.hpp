// x from 0 up, and alpha * expm1(x) below.
// Worst error: 1.624 ULP, at -0x1.26b3dp-2, with an alpha of 1.99.
#pragma once

#include "../core/config.hpp"
#include "expm1.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct elu_op : op<elu_op> {
  static constexpr bool is_long = true;
  static constexpr int parameter_count = 1;
  double alpha;

  template <class B>
  [[nodiscard]] LANEWISE_INLINE floats<B> evaluate(const floats<B>& x) const {
    // Positive lanes are discarded. The limit keeps their values in between finite and normal.
    const floats<B> limited = at_most(at_least(x, -20), 20);
    return select(x < 0, expm1_op::in_range<false>(limited) * alpha, x);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE lanes<double, B> evaluate(const lanes<double, B>& x) const {
    return select(x < 0, expm1_op::evaluate(x) * alpha, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

constexpr detail::elu_op elu(detail::number auto alpha) noexcept {
  return {{}, static_cast<double>(alpha)};
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
