// 1 / x, correctly rounded.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct reciprocal_op : op<reciprocal_op> {
  static constexpr bool is_light = true;

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return 1 / x;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::reciprocal_op reciprocal{};
}
}  // namespace lanewise
