// |x|. Only the sign bit changes.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct abs_op : op<abs_op> {
  static constexpr sign_rule on_integers{.strip = true, .flip = false};

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return absolute(x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::abs_op abs{};
}
}  // namespace lanewise
