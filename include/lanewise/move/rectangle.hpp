// A rectangle of elements to be copied bit for bit, and the ways that suit any size of element.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "line_copy.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Bytes from one column to the next, and from one row to the next.
struct stepping {
  std::int64_t column;
  std::int64_t row;
};

// The two sides share no byte, so a way may write an element twice. It may read the gaps between
// the source's elements, but nothing before the lowest or after the highest.
struct rectangle {
  std::byte* to;
  const std::byte* from;
  stepping to_step;
  stepping from_step;
  std::int64_t columns;
  std::int64_t rows;
  std::int64_t size;  // of an element

  [[nodiscard]] LANEWISE_FOLDS line down() const noexcept {
    return {to, to_step.row, from, from_step.row, rows};
  }

  [[nodiscard]] LANEWISE_FOLDS line across() const noexcept {
    return {to, to_step.column, from, from_step.column, columns};
  }

  // Whether the destination has no gaps, given that its rows have none.
  [[nodiscard]] LANEWISE_FOLDS bool is_packed() const noexcept {
    return to_step.row == columns * size;
  }

  LANEWISE_FOLDS void swap_axes() noexcept {
    *this = {to,      from, {to_step.row, to_step.column}, {from_step.row, from_step.column}, rows,
             columns, size};
  }

  // These leave out what is done already, and say whether anything is left.

  LANEWISE_FOLDS bool skip_columns(std::int64_t done) noexcept {
    if (done == columns) return false;
    to += done * to_step.column;
    from += done * from_step.column;
    columns -= done;
    return true;
  }

  LANEWISE_FOLDS bool skip_rows(std::int64_t done) noexcept {
    if (done == rows) return false;
    to += done * to_step.row;
    from += done * from_step.row;
    rows -= done;
    return true;
  }

  // The same elements, from the last row to the first.
  LANEWISE_FOLDS void reverse_rows() noexcept {
    to += (rows - 1) * to_step.row;
    from += (rows - 1) * from_step.row;
    to_step.row = -to_step.row;
    from_step.row = -from_step.row;
  }
};

// Below this many columns, a loop runs down the rows.
inline constexpr std::int64_t few_columns = 8;

// The way that always works: row by row where both sides' rows are contiguous, else element by
// element.
template <class B>
[[gnu::noinline]] void copy_plainly(const rectangle& r) noexcept {
  if (r.to_step.column == r.size && r.from_step.column == r.size)
    return copy_lines<B>(only(r.down()), r.columns * r.size);
  if (r.columns >= few_columns || r.size > 8) return copy_lines<B>({r.down(), r.across()}, r.size);
  // Bands of rows stay in the cache from one column to the next, and wider elements go in pairs.
  const auto copy_pairs = r.size == 2   ? copy_twice<B, 2>
                          : r.size == 4 ? copy_twice<B, 4>
                          : r.size == 8 ? copy_twice<B, 8>
                                        : nullptr;
  const std::int64_t pairs = copy_pairs == nullptr ? 0 : r.columns / 2;
  const std::int64_t band = r.columns == 2 && pairs == 1 ? r.rows : 128;
  for (std::int64_t row = 0; row < r.rows; row += band) {
    rectangle part = r;
    part.skip_rows(row);
    part.rows = lesser(band, part.rows);
    if (pairs != 0) {
      const line starts{part.to, 2 * r.to_step.column, part.from, 2 * r.from_step.column, pairs};
      copy_pairs({starts, part.down()}, r.to_step.column, r.from_step.column);
    }
    if (part.skip_columns(2 * pairs)) copy_lines<B>({part.across(), part.down()}, r.size);
  }
}

// Bytes that fill whole registers, and hold whole pixels of 1 to 4 channels of any size.
inline constexpr std::int64_t register_period = 192;

// Continues a pattern that has that period, and is written for one cache line more than it. It says
// how far it came, which is less than a period from the end.
template <class B>
LANEWISE_FOLDS std::int64_t repeat_in_registers(std::byte* to, std::int64_t total) noexcept {
  auto done = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % 64);
  if constexpr (B::width > 1) {
    constexpr int count = register_period / B::register_bytes;
    register_group<typename B::i32, count> pattern;
    for_each_register<count>([&](int i) { pattern.at[i] = B::load(to + done, i); });
    for (; done + register_period <= total; done += register_period)
      store_registers<B>(to + done, pattern, false);
  }
  return done;
}

// For a packed destination whose rows are all alike. It copies the first row, and then what is
// written so far, again and again.
template <class B>
[[gnu::noinline, gnu::flatten]] void repeat_first_row(rectangle r) noexcept {
  const std::int64_t total = r.rows * r.to_step.row;
  r.rows = 1;
  copy_plainly<B>(r);
  std::int64_t chunk = r.to_step.row;
  const bool fits_registers =
      B::width > 1 && chunk <= register_period && register_period % chunk == 0;
  for (std::int64_t done = chunk; done < total; done += chunk) {
    if (fits_registers && done >= register_period + 64) {
      done = repeat_in_registers<B>(r.to, total);
      chunk = register_period;
      if (done == total) return;
    } else if (done <= 8192) {
      chunk = done;  // it stays in the L1 cache
    }
    copy_lines<B>(only({r.to + done, 0, r.to + done % chunk, 0, 1}), lesser(chunk, total - done));
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
