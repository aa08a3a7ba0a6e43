// The kernels that fold each row of a tile. V is lanes of float, double or integers.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../lanes/halving.hpp"
#include "../lanes/horizontal.hpp"
#include "../lanes/narrow.hpp"
#include "fold.hpp"
#include "order.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Takes one register for each row in turn, and writes the join of its lanes. It waits for several
// rows, since halving them together takes far fewer shuffles.
template <class R, join Join>
class row_totals {
 public:
  LANEWISE_INLINE explicit row_totals(std::byte* totals) : next_{totals} {}

  LANEWISE_INLINE void add(const R& row) {
    waiting_[count_] = row;
    if (++count_ != together) return;
    const R all = halved_together<together>(waiting_, joiner<Join>{});
    __builtin_memcpy(next_, &all.raw.at[0], together * sizeof(T));
    next_ += together * sizeof(T);
    count_ = 0;
  }

  LANEWISE_INLINE void finish() const {
#pragma GCC unroll 1
    for (int i = 0; i < count_; ++i) set_value(next_, i, halved(waiting_[i], joiner<Join>{}));
  }

 private:
  using T = typename R::value_type;
  static constexpr int together = lesser(R::backend::width, 8);

  R waiting_[std::size_t{together}];
  int count_ = 0;
  std::byte* next_;
};

// The extreme of narrow lanes needs no such waiting.
template <has_narrow_lanes N, join Join>
class row_totals<lanes<std::int32_t, N>, Join> {
 public:
  LANEWISE_INLINE explicit row_totals(std::byte* totals) : next_{totals} {}

  LANEWISE_INLINE void add(const ints<N>& row) {
    write_element(next_, extreme_lane < Join == join::maximum > (row));
    next_ += sizeof(typename N::lane);
  }
  LANEWISE_INLINE void finish() const {}

 private:
  std::byte* next_;
};

// The accumulators of one chunk; see order.hpp. Unless `Unrolled`, they stay in memory, which
// leaves the registers to a long term, and compiles it once.
template <class V, bool Unrolled>
class chunk_sum {
 public:
  using T = typename V::value_type;

  LANEWISE_INLINE explicit chunk_sum(T negative_zero) {
    each<true>([&](int i) LANEWISE_INLINE_LAMBDA { strips_[i] = negative_zero; });
  }

  // Adds 64 terms. block(j) gives those from j on.
  template <bool IsShort = Unrolled, class Block>
  LANEWISE_INLINE void add(const Block& block) {
    each<IsShort>([&](int i) LANEWISE_INLINE_LAMBDA { strips_[i] += block(i * width); });
  }

  // Halved as far as one register.
  LANEWISE_INLINE register_lanes<V> total() {
    if constexpr (count == 4) {
      strips_[0] = (strips_[0] + strips_[2]) + (strips_[1] + strips_[3]);
    } else if constexpr (count == 2) {
      strips_[0] += strips_[1];
    } else {
      for (int half = count / 2; half != 0; half /= 2) {
        for (int i = 0; i < half; ++i) strips_[i] += strips_[i + half];
      }
    }
    return halved_to_register(strips_[0], joiner<join::sum>{});
  }

 private:
  static constexpr int width = V::backend::width;
  static constexpr int count = accumulators / width;

  template <bool WrittenOut, class Visit>
  LANEWISE_INLINE static void each(const Visit& visit) {
    if constexpr (WrittenOut && count <= 4) {
      for_each_register<count>(visit);
    } else {
#pragma GCC unroll 1
      for (int i = 0; i < count; ++i) visit(i);
    }
  }

  V strips_[std::size_t{count}];
};

// Sums the terms of each row. A Reader gives them, from a tile or straight from a call's inputs:
//   read<U>(column)     the terms from there on, as V or as the narrower Reader::unit
//   keep(column, x)     may store the terms over the values, as all that they overlap are read
//   prefetch(column)    is called before the 64 terms from there on
//   next_row()
//   is_short            whether a term is so few instructions that the loop should be unrolled
//   takes_short_rows    whether a row may be shorter than a unit, which it then has room for
//
// The terms after the last whole 64 are first copied into 64 slots of -0. With 8 lanes and a row of
// 85, those are terms 64 to 84, read as 64-71, 72-79 and 77-84: no read passes the row's end. That
// is done for several rows before any is summed, because a load that spans two stores has to wait
// until both have reached the cache.
//
// With OneChunk, no row is longer than a chunk, and the loop is much shorter.
template <class V, bool OneChunk, class Reader>
LANEWISE_INLINE void sum_rows(Reader reader, std::int64_t columns, std::int64_t rows,
                              std::byte* totals) {
  using T = typename V::value_type;
  using U = typename Reader::unit;
  constexpr std::int64_t unit = U::backend::width;
  // The rows whose ends are prepared together, in at most 2 KiB of stack.
  constexpr std::int64_t group = unit == 1 ? 1 : 16 / sizeof(T);
  constexpr std::int64_t pitch = (unit + accumulators) * std::int64_t{sizeof(T)};
  const T negative_zero = special_value<T>(true, false);
  const std::int64_t body = columns & -accumulators;
  const std::int64_t last = Reader::takes_short_rows && columns < unit ? 0 : columns - unit;
  alignas(64) std::byte ends[std::size_t{group * pitch}];
  const auto rest_of = [&](std::int64_t row) LANEWISE_INLINE_LAMBDA {
    return ends + (row & (group - 1)) * pitch + unit * std::int64_t{sizeof(T)};
  };
  for (std::int64_t row = 0; row < lesser(rows, group) && body != columns; ++row) {
    for (std::int64_t i = 0; i < accumulators; i += V::backend::width)
      store_values(rest_of(row), i, V{negative_zero});
  }

  row_totals<register_lanes<V>, join::sum> short_totals{totals};
  for (std::int64_t row = 0;;) {
    if (body != columns && (row & (group - 1)) == 0) {
      Reader ahead = reader;
      for (std::int64_t next = row, end = lesser(rows, row + group);;) {
#pragma GCC unroll 1
        for (std::int64_t i = body; i < columns; i += unit) {
          const std::int64_t from = lesser(i, last);
          store_values(rest_of(next), from - body, ahead.template read<U>(from));
        }
        if (Reader::takes_short_rows && columns < unit)
          store_values(rest_of(next), columns, U{negative_zero});
        if (++next == end) break;
        ahead.next_row();
      }
    }
    const std::byte* const rest = rest_of(row);
    pairwise_stack<T> chunks;
    std::int64_t at = 0;
    for (std::int64_t index = 0;; ++index) {
      const bool is_last = OneChunk || columns - at <= chunk_length;
      chunk_sum<V, Reader::is_short> chunk{negative_zero};
      for (const std::int64_t end = is_last ? body : at + chunk_length; at < end;
           at += accumulators) {
        reader.prefetch(at);
        chunk.add([&](int j) LANEWISE_INLINE_LAMBDA {
          const V terms = reader.template read<V>(at + j);
          reader.keep(at + j, terms);
          return terms;
        });
      }
      if (is_last && body != columns) {
        chunk.template add<true>([&](int j)
                                     LANEWISE_INLINE_LAMBDA { return load_values<V>(rest, j); });
      }
      if constexpr (OneChunk) {
        short_totals.add(chunk.total());
      } else {
        const T total = chunks.add(
            halved(chunk.total(), joiner<join::sum>{}), index, is_last,
            [](T a, T b) LANEWISE_INLINE_LAMBDA { return join_numbers<V, join::sum>(a, b); });
        if (is_last) set_value(totals, row, total);
      }
      if (is_last) break;
    }
    for (std::int64_t i = body; Reader::keeps && i < columns; i += unit)
      reader.keep(lesser(i, last), load_values<U>(rest, lesser(i, last) - body));
    if (++row == rows) break;
    reader.next_row();
  }
  if (OneChunk) short_totals.finish();
}

template <class V, class Reader>
LANEWISE_INLINE void sum_rows(const Reader& reader, std::int64_t columns, std::int64_t rows,
                              std::byte* totals) {
  if constexpr (Reader::is_short && V::backend::width > 1) {
    if (columns <= chunk_length) return sum_rows<V, true>(reader, columns, rows, totals);
  }
  sum_rows<V, false>(reader, columns, rows, totals);
}

template <class V, term Term>
struct tile_reader {
  using unit = register_lanes<V>;
  using T = typename V::value_type;
  static constexpr bool keeps = Term == term::exponential;
  static constexpr bool is_short = !keeps;
  static constexpr bool takes_short_rows = true;

  fold_pass p;
  T centre = Term >= term::deviation ? value_at<T>(p.centres, 0) : 0;

  template <class U>
  [[nodiscard]] LANEWISE_INLINE U read(std::int64_t column) const {
    return term_of<Term>(load_values<U>(p.from.at, column), [&] { return centre; });
  }

  template <class U>
  LANEWISE_INLINE void keep(std::int64_t column, const U& terms) const {
    if (keeps && p.kept.at != nullptr) store_values(p.kept.at, column, terms);
  }

  LANEWISE_INLINE void prefetch(std::int64_t) const {}

  LANEWISE_INLINE void next_row() {
    p.from.at += p.from.pitch;
    if (keeps) p.kept.at += p.kept.pitch;
    if (Term >= term::deviation) centre = value_at<T>(p.centres += sizeof(T), 0);
  }
};

template <class V, term Term>
[[gnu::noinline, gnu::flatten]] void sum_along(const fold_pass& p, std::byte* totals) {
  sum_rows<V>(tile_reader<V, Term>{p}, p.from.columns, p.from.rows, totals);
}

// Sums rows of 8- or 16-bit integers T into 32 bits. A row's last register ends with the row, and
// its lanes that overlap the register before are cleared.
template <class B, class T>
[[gnu::noinline, gnu::flatten]] void narrow_sum_along(const fold_pass& p, std::byte* totals) {
  constexpr std::int64_t unit = B::register_bytes / std::int64_t{sizeof(T)};
  using R = ints<narrow_backend<T, B, unit>>;
  using V = ints<narrow_backend<T, B, B::registers * unit>>;
  const tile t = p.from;
  const std::int64_t last = t.columns < unit ? 0 : t.columns - unit;
  // Its window of one register has ones in the lanes of the last register that count.
  T ones[std::size_t{3 * unit}] = {};
  __builtin_memset(ones + unit, 0xff, B::register_bytes);
  const R counted = load_values<R>(reinterpret_cast<const std::byte*>(ones),
                                   t.columns < unit ? 2 * unit - t.columns : t.columns % unit);
  row_totals<register_lanes<ints<B>>, join::sum> found{totals};
  for (std::int64_t row = 0; row < t.rows; ++row) {
    const std::byte* const at = t.row(row);
    ints<B> sums = 0;
    std::int64_t i = 0;
    for (; i <= t.columns - V::backend::width; i += V::backend::width)
      sums = add_sums(sums, load_values<V>(at, i));
#pragma GCC unroll 1
    for (; i <= t.columns - unit; i += unit) sums = add_sums(sums, load_values<R>(at, i));
    if (i != t.columns) sums = add_sums(sums, load_values<R>(at, last) & counted);
    found.add(halved_to_register(sums, joiner<join::sum>{}));
  }
  found.finish();
}

// A register that holds the extreme of a row, found in any order, and with some values met twice.
// If the row has a register, see(x) is shown all of it.
template <class V, join Join, class See, class T = held_type<V>>
LANEWISE_INLINE register_lanes<V> extremes_of_row(const std::byte* row, std::int64_t columns,
                                                  const See& see) {
  using R = register_lanes<V>;
  constexpr std::int64_t block = V::backend::width;
  constexpr std::int64_t unit = R::backend::width;
  constexpr joiner<Join> best_of;
  if (columns < unit) {
    R best = value_at<T>(row, 0);
    for (std::int64_t i = 1; i < columns; ++i) best = best_of(best, R{value_at<T>(row, i)});
    return best;
  }
  R best = load_values<R>(row, columns - unit);
  see(best);
  std::int64_t i = 0;
  if (columns >= block) {
    V most = load_values<V>(row, 0);
    see(most);
    for (i = block; i <= columns - block; i += block) {
      const V x = load_values<V>(row, i);
      see(x);
      most = best_of(x, most);
    }
    best = best_of(best, halved_to_register(most, best_of));
  }
#pragma GCC unroll 1
  for (; i < columns - unit; i += unit) {
    const R x = load_values<R>(row, i);
    see(x);
    best = best_of(best, x);
  }
  return best;
}

// Where the rough extreme is quicker, it goes first, beside a sum that shows whether there may be a
// NaN. The exact one takes over at the first few rows with that doubt, or with an extreme of 0.
template <class V, join Join>
[[gnu::noinline, gnu::flatten]] void extreme_along(const fold_pass& p, std::byte* totals) {
  using T = held_type<V>;
  using B = typename V::backend;
  using R = register_lanes<V>;
  constexpr std::int64_t size = sizeof(T);
  const tile t = p.from;
  std::int64_t row = 0;
  if constexpr (std::floating_point<T> && B::width > 1 && !has_extremes<B, T> &&
                Join < join::rough_maximum) {
    constexpr join rough = Join == join::maximum ? join::rough_maximum : join::rough_minimum;
    constexpr std::int64_t rows_at_stake = 32;  // that a doubt makes it read again
    while (row < t.rows && t.columns >= R::backend::width) {
      const std::int64_t end = lesser(t.rows, row + rows_at_stake);
      R probe = 0;
      row_totals<R, rough> found{totals + row * size};
      for (std::int64_t next = row; next < end; ++next) {
        found.add(extremes_of_row<V, rough>(t.row(next), t.columns,
                                            [&](const auto& x) LANEWISE_INLINE_LAMBDA {
                                              probe += halved_to_register(x, joiner<join::sum>{});
                                            }));
      }
      found.finish();
      bool doubts = any_lane(is_nan(probe));
      for (std::int64_t next = row; next < end; ++next) doubts |= value_at<T>(totals, next) == 0;
      if (doubts) break;
      row = end;
    }
  }
  row_totals<R, Join> found{totals + row * size};
  for (; row < t.rows; ++row)
    found.add(extremes_of_row<V, Join>(t.row(row), t.columns, [](const auto&) {}));
  found.finish();
}

template <class V, join Join>
void merge_totals(std::byte* totals, const std::byte* others, std::int64_t count) {
  using T = held_type<V>;
  for (std::int64_t i = 0; i < count; ++i)
    set_value(totals, i, join_numbers<V, Join>(value_at<T>(totals, i), value_at<T>(others, i)));
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
