// Arithmetic on rows that have one entry for each sequence of a batch, such as its totals.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/halving.hpp"
#include "../lanes/horizontal.hpp"
#include "batch.hpp"
#include "rescale.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Calls visit(i, the entries from i on of each row), one register R at a time. A lone entry is
// spread over the lanes, since loading a register that was just stored in part would stall.
template <class R, class Visit, class... Row>
[[gnu::flatten]] LANEWISE_INLINE void each_entry(const batch& b, const Visit& visit,
                                                 const Row*... rows) {
  const std::int64_t count = b.padded_count;
  if (R::backend::width > 1 && count == 1) return visit(0, R{value_at<held_type<R>>(rows, 0)}...);
  for (std::int64_t i = 0; i < count; i += R::backend::width) visit(i, load_values<R>(rows, i)...);
}

// to[i] = formula(rows[i]...)
template <class R, class Formula, class... Row>
LANEWISE_INLINE void set_entries(const batch& b, std::byte* to, const Formula& formula,
                                 const Row*... rows) {
  each_entry<R>(
      b, [&](std::int64_t i, const auto&... x) { store_values(to, i, R{formula(x...)}); }, rows...);
}

// Whether test(rows[i]...) holds for any i, perhaps one of the padding.
template <class R, class Test, class... Row>
LANEWISE_INLINE bool any_entry(const batch& b, const Test& test, const Row*... rows) {
  ints<typename R::backend> found = 0;
  each_entry<R>(
      b, [&](std::int64_t, const auto&... x) { found = select(test(x...), 1, found); }, rows...);
  return any_lane(found > 0);
}

// Adjusts a batch's values by the entries of spare row 0.
template <class V, rescaling How>
void adjust_values(batch& b) {
  b.adjust(b.along ? &rescale_along<V, How> : &rescale_across<V, How>);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
