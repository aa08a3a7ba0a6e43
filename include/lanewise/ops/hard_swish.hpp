// x * clamp(x + 3, 0, 6) / 6.
// Worst error: 1.989 ULP, at 0x1.fdfb8p-8.
#pragma once

#include "../core/config.hpp"
#include "hard_sigmoid.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct hard_swish_op : op<hard_swish_op> {
  // The plain formula rounds three times, and misses 2 ULP. So what x + 3 lost is put back.
  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    constexpr float sixth = 1.0f / 6;
    const floats<B> raised = at_least(x, -3);
    const floats<B> limited = at_most(raised, 3);
    const floats<B> total = limited + 3;
    return raised * exact_fma<B>(total, sixth, (limited - (total - 3)) * sixth);
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return greater_of(x, -3) * hard_sigmoid_op::evaluate(x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::hard_swish_op hard_swish{};
}
}  // namespace lanewise
