// Copies rectangles of elements from one stepping to another, bit for bit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "line_copy.hpp"
#include "line_shuffle.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Bytes from one column to the next, and from one row to the next.
struct stepping {
  std::int64_t column;
  std::int64_t row;
};

template <class B>
class rectangle_copy {
 public:
  // A whole row has `columns` elements of `size` bytes; `elements` is how many will be copied.
  rectangle_copy(stepping to, stepping from, std::int64_t size, std::int64_t columns,
                 std::int64_t elements) noexcept
      : to_{to}, from_{from}, size_{size}, columns_{columns}, short_rows_{columns < 8} {
    if constexpr (can_shuffle) {
      if (to.column != size || elements < 64) return;
      if (!short_rows_) {
        shuffle_ = from.column == size ? line_shuffle{} : line_shuffle{{size, 1, 0, from.column}};
      } else if (to.row == columns * size) {
        shuffle_ = line_shuffle{{size, columns, from.column, from.row}};
      }
    }
  }

  void operator()(std::byte* to, const std::byte* from, std::int64_t rows,
                  std::int64_t columns) const noexcept {
    line down{to, to_.row, from, from_.row, rows};
    if (short_rows_ && columns == columns_) {
      down = after(down, shuffle({to, 0, from, 0, 1}, down));
      if (down.groups == 0) return;
    }
    if (to_.column == size_ && from_.column == size_) return copy_line(down, columns * size_);
    if (short_rows_) return copy_by_columns(down, columns);
    const std::int64_t done = shuffle(down, {to, to_.column, from, from_.column, columns});
    if (done == columns) return;
    each_group(down, [&](std::byte* row_to, const std::byte* row_from) {
      copy_line(after({row_to, to_.column, row_from, from_.column, columns}, done), size_);
    });
  }

 private:
  static constexpr bool can_shuffle = requires { typename B::byte_picker; };

  [[nodiscard]] std::int64_t shuffle([[maybe_unused]] const line& starts,
                                     [[maybe_unused]] const line& l) const noexcept {
    if constexpr (can_shuffle) {
      return shuffle_.pack<B>(starts, l);
    } else {
      return 0;
    }
  }

  // What is left of a line once so many groups are done.
  static line after(const line& l, std::int64_t done) noexcept {
    if (done == l.groups) return {};
    return {l.to + done * l.to_pitch, l.to_pitch, l.from + done * l.from_pitch, l.from_pitch,
            l.groups - done};
  }

  // In bands of rows, which stay in the cache from one column to the next.
  void copy_by_columns(const line& down, std::int64_t columns) const noexcept {
    constexpr std::int64_t band = 128;
    for (std::int64_t row = 0; row < down.groups; row += band) {
      for (std::int64_t column = 0; column < columns; ++column) {
        copy_line({down.to + row * to_.row + column * to_.column, to_.row,
                   down.from + row * from_.row + column * from_.column, from_.row,
                   lesser(band, down.groups - row)},
                  size_);
      }
    }
  }

  stepping to_;
  stepping from_;
  std::int64_t size_;
  std::int64_t columns_;
  bool short_rows_;  // then a whole row is one group of a line that runs down the rectangle
  line_shuffle shuffle_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
