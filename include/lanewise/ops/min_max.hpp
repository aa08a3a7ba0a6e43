// As std::min and std::max: the first argument is the result on a tie, and if either is NaN.
#pragma once

#include <concepts>

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <bool Greater>
struct min_max_op : op<min_max_op<Greater>, 2>, keeps_integers {
  using op<min_max_op, 2>::operator();

  // Integer lanes, inside a lambda or a format.
  template <class First, class Second, class V = common_lanes_t<First, Second>>
    requires std::integral<typename V::value_type>
  LANEWISE_INLINE V operator()(const First& a, const Second& b) const {
    return extreme_fn<Greater>{}(a, b);
  }

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& a, const V& b) {
    if constexpr (any_lanes<V>) {
      return extreme_fn<Greater>{}(a, b);
    } else {
      return Greater ? a.at_least(b) : a.at_most(b);
    }
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::min_max_op<false> min{};
inline constexpr detail::min_max_op<true> max{};
}  // namespace LANEWISE_ISA
}  // namespace lanewise
