// The kernel that folds each column of a tile, and the kernels of a fold on lanes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "along.hpp"
#include "fold.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Of 8 rows, or the first few: ((0 + 4) + (2 + 6)) + ((1 + 5) + (3 + 7)).
template <class V, std::int64_t Distance = 1, class Row>
LANEWISE_INLINE V halved_rows(std::int64_t first, std::int64_t rows, const Row& row) {
  if constexpr (Distance == leaf_rows) {
    return row(first);
  } else {
    V total = halved_rows<V, 2 * Distance>(first, rows, row);
    if (first + Distance < rows) total += halved_rows<V, 2 * Distance>(first + Distance, rows, row);
    return total;
  }
}

// See fold_kernels::across. Results replace what they are made from. So a last block that overlaps
// the one before is computed first, into a spare tile, and copied to its place at the end.
template <class V, join Join, term Term>
[[gnu::noinline, gnu::flatten]] void fold_across(const fold_pass& given, bool halves,
                                                 const tile& given_waiting) {
  constexpr std::int64_t block = V::backend::width;
  constexpr std::int64_t size = sizeof(typename V::value_type);
  constexpr joiner<Join> joined;
  const fold_pass p = given;
  const tile waiting = given_waiting;
  const bool keeps = Term == term::exponential && p.kept.at != nullptr;
  const std::int64_t last = p.from.columns - block;
  const bool is_ragged = last % block != 0;
  alignas(64) std::byte room[std::size_t{Term == term::value ? 1 : 1 + 2 * leaf_rows} * sizeof(V)];
  const tile spare{room, sizeof(V)};  // a total, then the terms of a block, and of the last block

  for (std::int64_t next = is_ragged ? -block : 0; next <= last; next += block) {
    const std::int64_t column = next < 0 ? last : next;
    tile terms{p.from.at + column * size, p.from.pitch};
    if constexpr (Term != term::value) {
      terms = keeps && next >= 0 ? tile{p.kept.at + column * size, p.kept.pitch}
                                 : tile{spare.row(next < 0 ? 1 + leaf_rows : 1), spare.pitch};
      const auto centre = [&] { return load_values<V>(p.centres, column); };
#pragma GCC unroll 1
      for (std::int64_t r = 0; r < p.from.rows; ++r)
        store_values(terms.row(r), 0, term_of<Term>(load_values<V>(p.from.row(r), column), centre));
    }
    const auto row = [&](std::int64_t r)
                         LANEWISE_INLINE_LAMBDA { return load_values<V>(terms.row(r), 0); };
    V total = row(0);
    if (Join == join::sum && halves) {
      total = halved_rows<V>(0, p.from.rows, row);
    } else {
      for (std::int64_t r = 1; r < p.from.rows; ++r) total = joined(total, row(r));
    }
    for (std::int64_t r = waiting.rows; r-- != 0;)
      total = joined(total, load_values<V>(waiting.row(r), column));
    store_values(next < 0 ? spare.at : waiting.at + column * size, 0, total);
  }
  if (!is_ragged) return;
  store_values(waiting.at, last, load_values<V>(spare.at, 0));
  for (std::int64_t r = 0; keeps && r < p.from.rows; ++r)
    store_values(p.kept.row(r), last, load_values<V>(spare.row(1 + leaf_rows + r), 0));
}

template <class V, join Join, term Term = term::value>
inline constexpr fold_kernels fold_on_lanes = [] {
  if constexpr (Join == join::sum) {
    return fold_kernels{&sum_along<V, Term>, &fold_across<V, Join, Term>, &merge_totals<V, Join>};
  } else {
    return fold_kernels{&extreme_along<V, Join>, &fold_across<V, Join, Term>,
                        &merge_totals<V, Join>};
  }
}();

}  // namespace lanewise::detail::inline LANEWISE_ISA
