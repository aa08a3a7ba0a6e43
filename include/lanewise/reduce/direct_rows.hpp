// A shortcut for the commonest call: along the last axis, of tensors whose rows kernels can take
// where they lie. call/small_call.hpp recognises it. On a few short rows, the full checks and the
// layout of batches would take longer than the work.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../call/call.hpp"
#include "../call/small_call.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/part.hpp"
#include "batch.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <int Capacity>
struct direct_rows : small_call<Capacity> {
  // Says whether the call has contiguous rows of at least a block, with one pitch for each tensor,
  // and for a reduction, contiguous results. No tensor may be quantized per axis.
  LANEWISE_FOLDS bool find_rows(const call& c, bool reduces, std::int64_t block) noexcept {
    if (!this->find(c, c.tensors[0].where->extents, true)) return false;
    const int out = c.inputs;
    bool found = this->columns() >= block && this->extents[2] == 1;
    for (int i = 0; i < out; ++i) found &= this->steps[0][i] == this->sizes[i];
    if (!reduces) return found && this->steps[0][out] == this->sizes[out];
    return found && this->steps[0][out] == 0 &&
           (this->extents[1] == 1 || this->steps[1][out] == this->sizes[out]);
  }

  // The same, and quicker, for tensors that are each one dense row, of a length in this range.
  LANEWISE_FOLDS bool find_lone_row(const call& c, std::int64_t least, std::int64_t most) noexcept {
    const layout& out = c.result();
    return out.elements >= least && out.elements <= most &&
           out.extents[out.extents.rank() - 1] == out.elements && this->find_row(c);
  }

  // Whether the addresses and the part are valid too.
  [[nodiscard]] LANEWISE_FOLDS bool can_run(std::byte* const* starts, int inputs,
                                            const part& which) const noexcept {
    bool in_place = false;
    return which.index >= 0 && which.index < which.count &&
           this->suits(starts, inputs, inputs + 1, in_place);
  }

  [[nodiscard]] LANEWISE_FOLDS tile tile_of(std::byte* const* starts, int tensor,
                                            share rows) const noexcept {
    const std::int64_t pitch = this->steps[1][tensor];
    return {starts[tensor] + rows.first * pitch, pitch, this->columns(), rows.count};
  }

  // Folds one part's rows straight into the output.
  LANEWISE_FOLDS void reduce(const tile_maps& ways, const fold_kernels& fold,
                             std::byte* const* starts, const part& which) const {
    const share own = even_share(this->extents[1], which);
    if (own.count == 0) return;
    std::byte* const totals = tile_of(starts, ways.sources, own).at;
    if (ways.source.is_plain) return fold.along({tile_of(starts, 0, own)}, totals);
    std::byte* at[std::size_t{Capacity}] = {};
    for (int i = 0; i < ways.sources; ++i) at[i] = tile_of(starts, i, own).at;
    const kernel k = ways.source.k;
    ways.sums.along(k, {at, this->columns(), own.count, this->steps[1]}, totals);
  }

  // Hands one part's rows to the batch_function of softmax or a norm, if all tensors hold values as
  // a tile does. It returns the rows from the first batch on that needs a scratch tile.
  [[gnu::noinline]] share rescale(batch_function work, double parameter, int weights,
                                  std::byte* const* starts, const part& which) const {
    alignas(64) std::byte rows[batch::most_spare_rows + 1][row_bytes];
    const std::int64_t size = this->sizes[0];
    batch b;
    b.length = this->columns();
    b.spares = rows[0];
    b.spare_pitch = row_bytes;
    b.totals = rows[batch::most_spare_rows];
    share left = even_share(this->extents[1], which);
    const std::int64_t cached = left.count == 1 ? 1 : cached_batch_bytes / (size * b.length);
    // The accumulators of 8 rows are summed together, so a batch is a multiple of 8 rows.
    const std::int64_t widest =
        cached > 8 ? lesser(row_bytes / size, cached & -8) : larger<std::int64_t>(cached, 1);
    for (; left.count != 0; left = {left.first + b.count, left.count - b.count}) {
      b.count = b.padded_count = lesser(left.count, widest);
      b.pad_totals(size);
      b.held = tile_of(starts, 0, {left.first, b.count});
      b.output = tile_of(starts, 1 + weights, {left.first, b.count});
      if (weights == 0) b.home = b.output;
      for (int i = 0; i < weights; ++i)
        b.weights[i] = tile_of(starts, 1 + i, {left.first, b.count});
      if (!work(b, &parameter)) break;
    }
    return left;
  }

 private:
  // Of each statistic: a few registers, whose divisions and roots then overlap.
  static constexpr std::int64_t row_bytes = 128;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
