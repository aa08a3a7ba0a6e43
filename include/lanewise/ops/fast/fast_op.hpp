// What the fast ops share.
#pragma once

#include <concepts>

#include "../../core/config.hpp"
#include "../op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Shortcut::evaluate on the float lanes of a back end that Shortcut::suits, else the plain op.
template <class Shortcut, class Plain>
struct fast_op : op<fast_op<Shortcut, Plain>> {
  static constexpr bool is_long = Plain::is_long;

  template <class T, class B>
  LANEWISE_INLINE static lanes<T, B> evaluate(const lanes<T, B>& x) {
    if constexpr (std::same_as<T, float> && emulates_fma<B>) {
      return lanes<T, B>{evaluate(floats<typename B::template unfused<B>>{x.raw}).raw};
    } else if constexpr (std::same_as<T, float> && Shortcut::template suits<B>) {
      return Shortcut::evaluate(x);
    } else {
      return Plain::evaluate(x);
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
