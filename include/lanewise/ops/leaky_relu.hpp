// x from 0 up, and slope * x below, rounded once.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct leaky_relu_op : op<leaky_relu_op> {
  static constexpr int parameter_count = 1;
  double slope;

  template <class V>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& x) const {
    return select(x < 0, x * slope, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

constexpr detail::leaky_relu_op leaky_relu(detail::number auto slope) noexcept {
  return {{}, static_cast<double>(slope)};
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
