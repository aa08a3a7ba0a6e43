// Limits x to [low, high]. NaN stays NaN, and a NaN bound is no bound. If low is above high, the
// result is high, as in NumPy and ONNX.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct clamp_op : op<clamp_op> {
  double low;
  double high;

  template <class V>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& x) const {
    return lesser_of(greater_of(x, low), high);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

constexpr detail::clamp_op clamp(detail::number auto low, detail::number auto high) noexcept {
  return {{}, static_cast<double>(low), static_cast<double>(high)};
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
