// clamp(x + 3, 0, 6) / 6.
// Worst error: 1.334 ULP, at 0x1.00000cp+0.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct hard_sigmoid_op : op<hard_sigmoid_op> {
  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return (at_most(at_least(x, -3), 3) + 3) * (1.0f / 6);
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return (lesser_of(greater_of(x, -3), 3) + 3) / 6;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::hard_sigmoid_op hard_sigmoid{};
}
}  // namespace lanewise
