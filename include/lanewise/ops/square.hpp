// x * x, correctly rounded.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct square_op : op<square_op> {
  static constexpr int integer_bits(int bits) { return 2 * bits; }

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return x * x;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::square_op square{};
}
}  // namespace lanewise
