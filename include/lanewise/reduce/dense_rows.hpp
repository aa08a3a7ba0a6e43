// A shortcut that needs no plan, for the commonest call: along the last axis of dense tensors that
// kernels can take where they lie. On short rows, planning would take longer than the work.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../call/call.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/part.hpp"
#include "fold.hpp"
#include "rescale.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// An even share of so many things.
LANEWISE_FOLDS share even_share(std::int64_t things, const part& which) noexcept {
  if (which.count == 1) return {0, things};
  const std::int64_t each = things / which.count;
  const std::int64_t surplus = things % which.count;
  return {each * which.index + lesser(which.index, surplus),
          each + (which.index < surplus ? 1 : 0)};
}

struct dense_rows {
  std::int64_t rows = 0;  // none if the call is of another kind
  std::int64_t length = 0;
  std::int64_t pitches[max_tensors];

  dense_rows() = default;

  // Each other input must have the first's shape, or be one row of at least a block. The call need
  // not have been checked, and if it has rows, only its addresses and its part can be wrong.
  LANEWISE_FOLDS dense_rows(const call& c, bool reduces, std::int64_t block) noexcept {
    const layout& first = *c.tensors[0].where;
    const int last = first.extents.rank() - 1;
    // A view with an error has no elements.
    if (last < 0 || first.elements == 0 || first.extents[last] < block) return;
    length = first.extents[last];
    for (int i = 0; i < c.count(); ++i) {
      const tensor& t = c.tensors[i];
      const shape& own = t.where->extents;
      const int own_last = own.rank() - 1;
      const std::int64_t columns = reduces && i == c.inputs ? 1 : length;
      if (!t.where->dense || t.whole != nullptr || t.channels != nullptr || own_last < 0 ||
          own_last > last || own[own_last] != columns) {
        return;
      }
      const bool repeats = i != 0 && i != c.inputs && t.where->elements == length;
      pitches[i] = repeats ? 0 : columns * t.element_size;
      if (i == 0 || repeats) continue;
      if (own_last != last) return;
      for (int axis = 0; axis < last; ++axis) {
        if (own[axis] != first.extents[axis]) return;
      }
    }
    rows = 1;
    for (int axis = 0; axis < last; ++axis) rows *= first.extents[axis];
  }

  // Whether there are rows, the part is valid, and each input is apart from the output or is it.
  [[nodiscard]] LANEWISE_FOLDS bool can_run(const call& c, std::byte* const* starts,
                                            const part& which) const noexcept {
    bool valid = rows != 0 && which.index >= 0 && which.index < which.count;
    const tensor& out = c.tensors[c.inputs];
    for (int i = 0; i < c.inputs && valid; ++i) {
      const tensor& in = c.tensors[i];
      const std::int64_t distance = distance_between(starts[i], starts[c.inputs]);
      const std::int64_t elements = in.where->elements;
      valid = elements == out.where->elements && elements != rows
                  ? are_apart_or_in_place(distance, elements, in.element_size, out.element_size)
                  : are_apart(distance, elements * in.element_size,
                              out.where->elements * out.element_size);
    }
    return valid;
  }

  [[nodiscard]] LANEWISE_FOLDS tile tile_of(std::byte* const* starts, int tensor,
                                            share own) const noexcept {
    return {starts[tensor] + own.first * pitches[tensor], pitches[tensor], length, own.count};
  }
};

// What `batches` is to softmax and the norms, for dense rows whose tensors all hold values.
class dense_batches {
 public:
  dense_batches(const dense_rows& all, std::byte* const* starts, int inputs, const part& which,
                std::int64_t value_size) noexcept
      : all_{all},
        starts_{starts},
        inputs_{inputs},
        value_size_{value_size},
        left_{even_share(all.rows, which)},
        widest_{left_.count == 1 || all.length >= batch_values
                    ? 1
                    : lesser(most_rows, batch_values / all.length)} {
    // Whole registers of statistics waste no lanes.
    if (widest_ > 8) widest_ &= -8;
  }

  LANEWISE_FOLDS bool next() noexcept {
    if (left_.count == 0) return false;
    batch_ = {left_.first, lesser(left_.count, widest_)};
    left_ = {left_.first + batch_.count, left_.count - batch_.count};
    held_ = tile_of(0);
    // Statistics are computed on whole registers.
    __builtin_memset(rows_[3] + ((batch_.count * value_size_ - 1) & -cache_line), 0, cache_line);
    return true;
  }

  [[nodiscard]] LANEWISE_FOLDS std::int64_t length() const noexcept { return all_.length; }
  [[nodiscard]] LANEWISE_FOLDS std::int64_t padded_count() const noexcept { return batch_.count; }
  [[nodiscard]] LANEWISE_FOLDS std::byte* spare_row(int index) noexcept { return rows_[index]; }

  LANEWISE_FOLDS std::byte* fold(const fold_kernels& kernels, const std::byte* centres = nullptr) {
    kernels.along({held_, centres}, rows_[3]);
    return rows_[3];
  }

  LANEWISE_FOLDS std::byte* fold_and_keep(const fold_kernels& kernels, const std::byte* centres,
                                          bool& kept) {
    kernels.along({held_, centres, tile_of(inputs_)}, rows_[3]);
    held_ = tile_of(inputs_);
    kept = true;
    return rows_[3];
  }

  LANEWISE_FOLDS void write(rescale_kernel rescale, const statistics& s) const {
    const tile weights[] = {tile_of(1), tile_of(inputs_ == 3 ? 2 : 1)};
    rescale(held_, tile_of(inputs_), s, weights);
  }

 private:
  // A batch stays in the L1 cache from pass to pass.
  static constexpr std::int64_t batch_values = 4096;
  static constexpr std::int64_t most_rows = 32;

  [[nodiscard]] LANEWISE_FOLDS tile tile_of(int tensor) const noexcept {
    return all_.tile_of(starts_, tensor, batch_);
  }

  alignas(64) std::byte rows_[4][most_rows * sizeof(double)];
  const dense_rows& all_;
  std::byte* const* starts_;
  int inputs_;
  std::int64_t value_size_;
  share left_;
  std::int64_t widest_;
  share batch_{};
  tile held_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
