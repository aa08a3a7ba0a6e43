// The kernels that fold each column of a tile, and all the kernels of a fold on lanes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../codecs/block.hpp"
#include "../core/config.hpp"
#include "../map/ports.hpp"
#include "along.hpp"
#include "fold.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The address, hidden from the compiler. With one base for a whole block, Arm moves its registers
// in pairs.
LANEWISE_INLINE std::byte* as_base(std::byte* address) {
  __asm__("" : "+r"(address));
  return address;
}

// On Neon, GCC's merging of variables leaves up to three copies of each register that is carried
// past a branch, and their moves would be a third of these kernels.
#if defined(__ARM_NEON) && !defined(__clang__)
#define LANEWISE_BRANCHING_KERNEL \
  [[gnu::noinline, gnu::flatten, gnu::optimize("no-tree-coalesce-vars")]]
#else
#define LANEWISE_BRANCHING_KERNEL [[gnu::noinline, gnu::flatten]]
#endif

// The sum of a leaf's rows. Halving gives ((0 + 4) + (2 + 6)) + ((1 + 5) + (3 + 7)), less the rows
// that are missing. Of three rows or fewer, that is to add the last to the first, and then the
// middle one. `upper` has a bit for each row from 4 on, or is negative if the rows go in turn.
template <class V, class Row>
LANEWISE_INLINE V sum_of_leaf(std::int64_t rows, bool halves, int upper, const Row& row) {
  if constexpr (std::floating_point<held_type<V>>) {
    if (upper >= 0) [[likely]] {
      const auto pair = [&](int i) LANEWISE_INLINE_LAMBDA {
        V total = row(i);
        if ((upper >> i & 1) != 0) total += row(i + 4);
        return total;
      };
      const V even = pair(0) + pair(2);
      return even + (pair(1) + pair(3));
    }
  }
  V total = row(0);
#pragma GCC unroll 1
  for (std::int64_t r = 1; r < rows; ++r) total += row(halves ? rows - r : r);
  return total;
}

// An across_kernel for a tile of this format. Results replace what they are made from. So a last
// block that overlaps the one before is computed first, into a spare tile, and copied to its place
// at the end.
template <class V, term Term, class Format = plain<held_type<V>>>
LANEWISE_BRANCHING_KERNEL void sum_across(const fold_pass& given, bool halves,
                                          const tile& given_waiting) {
  using T = held_type<V>;
  using S = typename Format::storage;
  constexpr std::int64_t block = V::backend::width;
  constexpr std::int64_t size = sizeof(T);
  const fold_pass p = given;
  const tile waiting = given_waiting;
  const local<Format> format = format_at<Format>(p.format);
  const int upper = halves && p.from.rows >= 4 ? (1 << (p.from.rows - 4)) - 1 : -1;
  const bool keeps = Term == term::exponential && p.kept.at != nullptr;
  const std::int64_t last = p.from.columns - block;
  const bool is_ragged = (last & (block - 1)) != 0;
  alignas(64) std::byte room[std::size_t{Term == term::value ? 1 : 1 + leaf_rows} * sizeof(V)];
  const tile spare{room, sizeof(V)};  // a total, and then the terms of a block

  const auto row_at = [&](std::byte* at) LANEWISE_INLINE_LAMBDA -> V {
    if constexpr (std::integral<T> || std::same_as<Format, plain<T>>) {
      return load<S, typename V::backend>(sizeof(S) == 1 ? at : as_base(at));
    } else {
      return decode_block<T, typename V::backend>(format, sizeof(S) == 1 ? at : as_base(at));
    }
  };
#pragma GCC unroll 1
  for (int lap = is_ragged ? 0 : 1; lap < 2; ++lap) {
    std::byte* to = lap == 0 ? spare.at : waiting.at;
    for (std::int64_t column = lap == 0 ? last : 0; column <= last;
         column += block, to += block * size) {
      tile terms{p.from.at + column * std::int64_t{sizeof(S)}, p.from.pitch};
      if constexpr (Term != term::value) {
        terms = keeps && lap != 0 ? tile{p.kept.at + column * size, p.kept.pitch}
                                  : tile{spare.row(1), spare.pitch};
        const auto centre = [&] { return load_values<V>(p.centres, column); };
#pragma GCC unroll 1
        for (std::int64_t r = 0; r < p.from.rows; ++r)
          store_values(terms.row(r), 0,
                       term_of<Term>(load_values<V>(p.from.row(r), column), centre));
      }
      V total = sum_of_leaf<V>(p.from.rows, halves, upper,
                               [&](std::int64_t r)
                                   LANEWISE_INLINE_LAMBDA { return row_at(terms.row(r)); });
#pragma GCC unroll 1
      for (std::int64_t at = waiting.rows * waiting.pitch; at != 0; at -= waiting.pitch)
        total += load_values<V>(as_base(waiting.at + (at - waiting.pitch + column * size)), 0);
      store_values(to, 0, total);
    }
  }
  if (!is_ragged) return;
  store_values(waiting.at, last, load_values<V>(spare.at, 0));
  for (std::int64_t r = 0; keeps && r < p.from.rows; ++r)
    store_values(p.kept.row(r), last, load_values<V>(spare.row(1 + r), 0));
}

// A slices_kernel for rows of a register or more. An extreme does not change if a value is met
// twice, so a row's last register simply overlaps the one before, even if `to` is one of the
// slices.
template <class V, join Join>
LANEWISE_BRANCHING_KERNEL void extreme_of_slices(std::byte* const* slices, std::int64_t count,
                                                 std::int64_t first, std::int64_t pitch,
                                                 const tile& given_to) {
  using R = register_lanes<V>;
  constexpr std::int64_t size = sizeof(held_type<V>);
  constexpr std::int64_t block = V::backend::width * size;
  constexpr std::int64_t unit = R::backend::width * size;
  const tile to = given_to;
  const std::int64_t bytes = to.columns * size;
  for (std::int64_t r = 0; r < to.rows; ++r) {
    const auto fold_at = [&]<class U>(std::int64_t in_row) LANEWISE_INLINE_LAMBDA {
      const std::int64_t offset = first + r * pitch + in_row;
      U best = load_values<U>(as_base(slices[0] + offset), 0);
#pragma GCC unroll 1
      for (std::int64_t i = 1; i < count; ++i)
        best = joiner<Join>{}(best, load_values<U>(as_base(slices[i] + offset), 0));
      store_values(to.row(r) + in_row, 0, best);
    };
    std::int64_t in_row = 0;
    for (; in_row <= bytes - block; in_row += block) fold_at.template operator()<V>(in_row);
    if constexpr (block > unit) {
#pragma GCC unroll 1
      for (; in_row < bytes; in_row += unit)
        fold_at.template operator()<R>(lesser(in_row, bytes - unit));
    }
  }
}

// An across_kernel whose slices are single rows.
[[gnu::noinline]] inline void extreme_of_rows(slices_kernel kernel, const tile& leaf,
                                              const tile& waiting) {
  constexpr std::int64_t most = 2 * leaf_rows;
  std::byte* slices[most];
  std::int64_t count = 0;
  for (; count < leaf.rows; ++count) slices[count] = leaf.row(count);
  for (std::int64_t r = 0;; count = 1) {
    for (; r < waiting.rows && count < most; ++r) slices[count++] = waiting.row(r);
    kernel(slices, count, 0, 0, {waiting.at, 0, leaf.columns, 1});
    if (r == waiting.rows) return;
    slices[0] = waiting.at;
  }
}

template <slices_kernel Kernel>
void extreme_across(const fold_pass& p, bool /*halves*/, const tile& waiting) {
  extreme_of_rows(Kernel, p.from, waiting);
}

template <class V, join Join, term Term = term::value>
inline constexpr fold_kernels fold_on_lanes = [] {
  if constexpr (Join == join::sum) {
    return fold_kernels{&sum_along<V, Term>, &sum_across<V, Term>, &merge_totals<V, Join>};
  } else {
    return fold_kernels{&extreme_along<V, Join>, &extreme_across<&extreme_of_slices<V, Join>>,
                        &merge_totals<V, Join>, &extreme_of_slices<V, Join>};
  }
}();

}  // namespace lanewise::detail::inline LANEWISE_ISA
