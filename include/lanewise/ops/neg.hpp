// -x. Only the sign bit changes.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct neg_op : op<neg_op> {
  static constexpr sign_rule on_integers{.strip = false, .flip = true};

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
