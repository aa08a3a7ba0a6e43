// a * x + b, with one rounding.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct affine_op : op<affine_op> {
  static constexpr int parameter_count = 2;

  // As given, so that double tensors lose nothing. Float lanes see them rounded to float.
  double a;
  double b;

  template <class V>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& x) const {
    return lanewise::fma(x, a, b);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

constexpr detail::affine_op affine(detail::number auto a, detail::number auto b) noexcept {
  return {{}, static_cast<double>(a), static_cast<double>(b)};
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
