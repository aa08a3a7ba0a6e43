// a where the condition is not 0, and else b. NaN is true.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/whole_number.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct where_op : op<where_op, 3>, keeps_integers {
  // The integers that are false. A call that reads its condition's stored bits sets them to those
  // of +0 and -0, or to the zero point; see call/stored_bits.hpp.
  std::int64_t zeros[2] = {0, 0};

  template <class V>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& condition, const V& a, const V& b) const {
    if constexpr (!any_lanes<V>) {
      const auto is = [&](std::int64_t n) { return condition == V::from(whole_number::of(n)); };
      return select(is(zeros[0]) || is(zeros[1]), b, a);
    } else if constexpr (std::same_as<typename V::value_type, float>) {
      // On the bits, so that a subnormal is true even where arithmetic flushes it.
      return select((bits_of(condition) & INT32_MAX) == 0, b, a);
    } else {
      return select(((high_word(condition) & INT32_MAX) | low_word(condition)) == 0, b, a);
    }
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::where_op where{};
}
}  // namespace lanewise
