// -x. Only the sign bit of a float changes.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct neg_op : op<neg_op> {
  static constexpr int integer_bits(int bits) { return bits + 1; }

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return -x;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::neg_op neg{};
}
}  // namespace lanewise
