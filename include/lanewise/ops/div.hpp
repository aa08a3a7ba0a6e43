// a / b, correctly rounded. Integers truncate; x / 0 saturates by the sign of x, and 0 / 0 is 0.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct div_op : op<div_op, 2> {
  // x / 0 must stay beyond every type, whatever op follows.
  static constexpr int integer_bits(int /*bits*/) { return max_exact_bits; }

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& a, const V& b) {
    return a / b;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::div_op div{};
}
}  // namespace lanewise
