// a - b, correctly rounded.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct sub_op : op<sub_op, 2> {
  static constexpr int integer_bits(int bits) { return bits + 1; }

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& a, const V& b) {
    return a - b;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::sub_op sub{};
}
}  // namespace lanewise
