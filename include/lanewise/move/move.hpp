// Picks the way to copy a rectangle from how its two sides are laid out. `copy` moves rectangles
// from its input to its output; other calls move them between their operands and tiles.
//
//   The source's rows are       As in                          The way
//   contiguous                  a crop                         copy_plainly
//   constant                    a fill, a scale for each row   spread_rows
//   all alike                   a colour, a bias               repeat_first_row
//   interleaved, 2 to 4         HWC to CHW                     split_channels
//   2 to 4 planes               CHW to HWC                     merge_channels
//   3 of 3 or 4 channels        BGRA to RGB                    pick_channels
//   its columns                 a transpose                    transpose
//   close together              a mirror, a step of 3          line_shuffle
//   anything else                                              copy_plainly
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../lanes/shuffles.hpp"
#include "line_shuffle.hpp"
#include "rectangle.hpp"
#include "register_moves.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The element sizes of a call, OR-ed together, so that it compiles only the ways that it can reach.
using size_set = unsigned;

inline constexpr size_set all_sizes = 1 | 2 | 4 | 8;

constexpr size_set size_set_of(std::size_t size) {
  return size <= 8 && (size & (size - 1)) == 0 ? static_cast<size_set>(size) : 0;
}

// With fewer rows, working out a line_shuffle costs more than it saves.
inline constexpr std::int64_t least_shuffled_rows = 16;

// For a source that is contiguous down its columns. It leaves in `r` what it did not copy, and says
// whether there is any.
template <class B, std::size_t Size>
LANEWISE_FOLDS bool move_crosswise(rectangle& r) noexcept {
  using S = shuffles_for<B, Size>;
  using C = channel_shuffles_for<B, Size>;
  constexpr std::int64_t size = Size;
  constexpr std::int64_t side = S::per_half;
  if (r.from_step.row < 0) r.reverse_rows();
  if (r.columns <= 4 && r.is_packed() && r.rows >= C::per_vector) {
    (r.columns == 2   ? merge_channels<C, 2>
     : r.columns == 3 ? merge_channels<C, 3>
                      : merge_channels<C, 4>)(r);
    return false;
  }
  if (const std::int64_t group = r.from_step.column; group >= r.rows * size && group <= 4 * size) {
    if (group == 2 * size) return r.skip_columns(split_channels<C, 2>(r));
    if (group == 3 * size) return r.skip_columns(split_channels<C, 3>(r));
    if (group == 4 * size) return r.skip_columns(split_channels<C, 4>(r));
  }
  if (r.rows >= side && r.columns >= S::per_vector) {
    transpose<S>(r);
    return false;
  }
  if constexpr (Size <= 4) {
    rectangle most = r;
    if (r.rows < side) {
      most.columns -= side;
      if (most.columns < side || r.from_step.column < size || 4 * r.rows <= side) return true;
    } else if (r.columns < side) {
      most.rows -= side;
      if (most.rows < side || !r.is_packed()) return true;
    }
    transpose_narrow<shuffles<Size, 1>>(most);
    return most.rows == r.rows ? r.skip_columns(most.columns) : r.skip_rows(most.rows);
  }
  return true;
}

// As move_crosswise, for any source.
template <class B, std::size_t Size>
[[gnu::noinline]] bool move_in_registers(rectangle& r) noexcept {
  using S = shuffles_for<B, Size>;
  if (r.from_step.column == 0 && r.columns >= S::per_vector) {
    spread_rows<S>(r);
    return false;
  }
  // Elsewhere, and for fewer bytes to a group, line_shuffle is quicker.
  using C = channel_shuffles_for<B, Size>;
  if constexpr (C::has_structures) {
    const bool reversed = r.from_step.column < 0;
    if (r.columns == 3 && magnitude(r.from_step.column) == r.size && r.is_packed() &&
        r.rows > C::per_vector) {
      if (r.from_step.row == 3 * r.size && reversed)
        return r.skip_rows(pick_channels<C, 3, 3, true>(r));
      if (r.from_step.row == 4 * r.size)
        return r.skip_rows(
            (reversed ? pick_channels<C, 4, 3, true> : pick_channels<C, 4, 3, false>)(r));
    }
  }
  return r.rows == 1 || r.from_step.column == r.size || magnitude(r.from_step.row) != r.size ||
         move_crosswise<B, Size>(r);
}

// `shuffle` keeps what was worked out for the last rectangle of the same operand.
template <class B, size_set Sizes>
[[gnu::noinline]] void move_rectangle(const rectangle& given,
                                      [[maybe_unused]] line_shuffle& shuffle) noexcept {
  rectangle r = given;
  if (r.rows > 1 && (r.columns == 1 || magnitude(r.to_step.row) < magnitude(r.to_step.column)))
    r.swap_axes();
  if constexpr (small_code && B::width == 1) {
    return each_group(lines{r.down(), r.across()}, [&](std::byte* to, const std::byte* from) {
      __builtin_memcpy(to, from, static_cast<std::size_t>(r.size));
    });
  }
  if constexpr (small_code) return copy_plainly<B>(r);
  if (r.to_step.column != r.size) return copy_plainly<B>(r);
  const bool repeats = r.from_step.row == 0 && r.is_packed() && r.rows >= 8;
  if (repeats && r.from_step.column == 0) {
    r.columns *= r.rows;
    r.rows = 1;
  } else if (repeats) {
    return repeat_first_row<B>(r);
  }
  if constexpr (B::width > 1) {
    if (r.from_step.column != r.size || r.columns == 3) {
      if constexpr ((Sizes & 1) != 0) {
        if (r.size == 1 && !move_in_registers<B, 1>(r)) return;
      }
      if constexpr ((Sizes & 2) != 0) {
        if (r.size == 2 && !move_in_registers<B, 2>(r)) return;
      }
      if constexpr ((Sizes & 4) != 0) {
        if (r.size == 4 && !move_in_registers<B, 4>(r)) return;
      }
      if constexpr ((Sizes & 8) != 0) {
        if (r.size == 8 && !move_in_registers<B, 8>(r)) return;
      }
    }
  }
  if constexpr (picks_bytes<B>) {
    if (r.columns < few_columns) {
      if (r.is_packed() && r.rows >= least_shuffled_rows &&
          shuffle.prepare({r.size, r.columns, r.from_step.column, r.from_step.row}) &&
          !r.skip_rows(shuffle.pack<B>(only(r.down())))) {
        return;
      }
    } else if (r.from_step.column != r.size && r.rows * r.columns >= 4 * least_shuffled_rows &&
               shuffle.prepare({r.size, 1, 0, r.from_step.column})) {
      if (!r.skip_columns(shuffle.pack<B>({r.down(), r.across()}))) return;
    }
  }
  copy_plainly<B>(r);
}

using move_function = void (*)(const rectangle&, line_shuffle&) noexcept;

}  // namespace lanewise::detail::inline LANEWISE_ISA
