// x itself, for conversions.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct identity_op : op<identity_op>, keeps_integers {
  template <class V>
  LANEWISE_INLINE static V evaluate(const V& x) {
    return x;
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::identity_op identity{};
}
}  // namespace lanewise
