// x from 0 up, and slope * x below, rounded once.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct leaky_relu_op : op<leaky_relu_op> {
  static constexpr bool is_light = true;
  static constexpr int parameter_count = 1;
  double slope;

  template <class V>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& x) const {
    // With a slope of 0, the product would make NaN of -infinity, whose limit is a zero.
    const V factor = slope;
    return select(x < 0, select(factor == 0, -factor, x * factor), x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

constexpr detail::leaky_relu_op leaky_relu(detail::number auto slope) noexcept {
  return {{}, static_cast<double>(slope)};
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
