// The path between plain integers that never goes through float.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "../ops/op.hpp"
#include "format.hpp"
#include "int64.hpp"
#include "integer.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class Format>
concept plain_integer =
    std::same_as<Format, plain<typename Format::storage>> &&
    (narrow_integer<typename Format::storage> || wide_integer<typename Format::storage>);

template <class B>
LANEWISE_INLINE ints<B> change_sign(sign_rule rule, const ints<B>& x) {
  const ints<B> negated = -greater_of(x, -INT32_MAX);
  if (rule.strip) return rule.flip ? lesser_of(x, negated) : greater_of(x, negated);
  return rule.flip ? negated : x;
}

template <class B>
LANEWISE_INLINE wide_ints<B> change_sign(sign_rule rule, const wide_ints<B>& x) {
  const wide_ints<B> negated =
      select_wide(x.high == INT32_MIN && x.low == 0, wide_ints<B>{-1, INT32_MAX}, negate_wide(x));
  if (rule.strip)
    return rule.flip ? select_wide(x.high < 0, x, negated) : select_wide(x.high < 0, negated, x);
  return rule.flip ? negated : x;
}

// Applies a rule to stored integers of type In, and gives the lanes to store as Out.
template <class In, class Out, class B>
LANEWISE_INLINE stored_lanes<Out, B> transform_exactly(sign_rule rule,
                                                       const stored_lanes<In, B>& x) {
  if constexpr (wide_integer<In> == wide_integer<Out>) {
    return change_sign(rule, x);
  } else if constexpr (wide_integer<Out>) {
    return change_sign(rule, wide_ints<B>{x, x >> 31});
  } else {
    const wide_ints<B> y = change_sign(rule, x);
    return select(y.high == y.low >> 31, y.low, (y.high >> 31) ^ INT32_MAX);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
