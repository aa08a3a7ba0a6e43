// The square root, correctly rounded.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct sqrt_op : op<sqrt_op> {
  static constexpr bool is_light = true;

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return square_root(x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::sqrt_op sqrt{};
}
}  // namespace lanewise
