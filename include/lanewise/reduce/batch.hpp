// A batch is some neighbouring sequences that go through the kernels together.
//
// Its values are "held" if one tile has all of them: the input itself, the output, or the scratch
// tile. A fold along is then one call of a kernel. Otherwise each pass over the values fetches them
// anew, a piece at a time, through the scratch tile.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "batch_layout.hpp"
#include "fold.hpp"
#include "order.hpp"
#include "rescale.hpp"
#include "sequences.hpp"
#include "tile.hpp"
#include "tile_map.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What a batch needs in order to fetch values and to write results through the tile maps.
struct batch_context {
  const tile_maps& ways;
  const fold_traits traits;
  const bound_map source;
  const bound_map sink;
  std::byte* const* at;  // each operand's address at the start of the batch's first sequence
  batch_layout layout{};
  std::byte* scratch = nullptr;
  bool sums_source = false;  // one of tile_maps::sums does the fold
  std::int64_t source_pitch = 0;
};

// At most `most` of what is left, and fewer if that would leave less than a block.
constexpr std::int64_t next_cut(std::int64_t left, std::int64_t most, std::int64_t block) {
  if (left <= most) return left;
  return left - most < block && most > block ? most - block : most;
}

class batch {
 public:
  // Spare row 0 is for `adjust`, and the others for statistics.
  static constexpr int most_spare_rows = 4;

  bool along = true;
  std::int64_t length = 0;
  std::int64_t count = 0;
  std::int64_t padded_count = 0;  // with those that pad a narrow batch across to a block
  tile held;                      // where the values are, if they are held
  tile home;                      // where all of them may be written, if anywhere
  // For softmax and the norms, these are null unless kernels can take them where they lie. For a
  // reduction, row i of `output` is the place of result i.
  tile output;
  tile weights[2];
  std::byte* spares = nullptr;
  std::int64_t spare_pitch = 0;
  std::byte* totals = nullptr;             // the first row of them
  const batch_context* context = nullptr;  // may be null if the values are held along
  rescale_kernel adjustment = nullptr;     // that each piece still has to go through
  double beta = 1;                         // for that

  [[nodiscard]] LANEWISE_FOLDS std::byte* spare_row(int index) const noexcept {
    return spares + index * spare_pitch;
  }
  [[nodiscard]] LANEWISE_FOLDS bool is_held() const noexcept {
    return held.at != nullptr && adjustment == nullptr;
  }

  // Statistics are computed on whole registers, whose spare lanes should hold ordinary numbers.
  LANEWISE_FOLDS void pad_totals(std::int64_t total_size) const noexcept {
    if (padded_count == 1) return;
    __builtin_memset(totals + ((count * total_size - 1) & -cache_line), float_padding, cache_line);
  }

  // Leaves each sequence's total in `totals`. If `kept` is anywhere, it gets the terms.
  LANEWISE_FOLDS void fold(const fold_kernels& kernels, const std::byte* centres = nullptr,
                           const tile& kept = {}) const {
    if (along && is_held()) return kernels.along({held, centres, kept}, totals);
    fold_in_pieces(kernels, centres, kept);
  }

  [[nodiscard]] LANEWISE_FOLDS bool can_adjust() const noexcept {
    return home.at != nullptr || (context != nullptr && context->layout.span != 0);
  }

  // From now on, the values are what this kernel makes of them and of spare row 0. Only once.
  void adjust(rescale_kernel kernel) {
    adjustment = kernel;
    if (home.at == nullptr) return;
    run_adjustment(held, home);
    held = home;
    adjustment = nullptr;
  }

  // Calls visit(piece, its values) for one piece after another, while it returns true. Values that
  // are held come in pieces of up to `most`.
  template <class Visit>
  LANEWISE_FOLDS void each_piece(std::int64_t most, const Visit& visit) const {
    const std::int64_t span = is_held() ? most : context->layout.span;
    const bool is_whole = is_held() && length <= most;
    for (piece p{0, 0}; p.first < length; p.first += p.count) {
      p.count =
          is_whole ? length : next_cut(length - p.first, span, along ? context->traits.block : 1);
      if (!visit(p, is_whole ? held : values(p))) return;
    }
  }

  // A tile at this address, with so many values of each sequence.
  [[nodiscard]] LANEWISE_FOLDS tile shaped(std::byte* at, std::int64_t pitch,
                                           std::int64_t values) const noexcept {
    return along ? tile{at, pitch, values, count} : tile{at, pitch, padded_count, values};
  }

  // The place of a piece in the scratch tile, and in a tile that has all values.
  [[nodiscard]] LANEWISE_FOLDS tile scratch(const piece& p) const noexcept {
    return shaped(context->scratch, context->layout.scratch_pitch, p.count);
  }
  [[nodiscard]] LANEWISE_FOLDS tile part_of(const tile& t, const piece& p) const noexcept {
    if (t.at == nullptr) return {};
    return along ? shaped(t.at + p.first * context->traits.value, t.pitch, p.count)
                 : shaped(t.row(p.first), t.pitch * p.step, p.count);
  }

  // Takes a piece of the inputs through the source, or of the results through the sink.
  void fetch(const piece& p, const tile& to) const {
    context->source.run(context->at, {p, count, to, context->traits.value, along});
  }
  void write(const piece& p, const tile& results) const {
    context->sink.run(context->at, {p, count, results, context->traits.value, along});
  }
  void write_totals() const {
    context->sink.run(context->at, {{0, 1}, count, {totals}, context->traits.total, false});
  }

 private:
  void run_adjustment(const tile& from, const tile& to) const {
    adjustment(from, to, {spares, nullptr, spares, beta}, nullptr);
  }

  [[nodiscard]] LANEWISE_FOLDS tile values(const piece& p) const {
    return is_held() ? part_of(held, p) : computed(p);
  }

  // Along, a last piece of less than a block is computed as the end of a whole one.
  [[nodiscard]] [[gnu::noinline]] tile computed(const piece& p) const {
    const std::int64_t missing = context->traits.block - p.count;
    const std::int64_t before = along && missing > 0 && p.first >= missing ? missing : 0;
    const piece whole{p.first - before, p.count + before, p.step};
    const tile to = scratch(whole);
    if (held.at == nullptr) fetch(whole, to);
    if (adjustment != nullptr) run_adjustment(held.at == nullptr ? to : part_of(held, whole), to);
    return part_of(to, {before, p.count});
  }

  [[nodiscard]] LANEWISE_FOLDS std::byte* total_row(std::int64_t index) const noexcept {
    return totals + index * context->layout.total_pitch;
  }

  [[gnu::noinline]] void fold_in_pieces(const fold_kernels& kernels, const std::byte* centres,
                                        const tile& kept) const {
    const batch_context& c = *context;
    if (along && c.sums_source) {
      c.source.sum(c.ways.sums.along, c.at, {{0, length}, count, {}, 0, true}, totals);
    } else if (along) {
      fold_along(kernels, centres);
    } else if (c.traits.is_ordered) {
      fold_across_in_order(kernels, centres, kept);
    } else {
      each_piece(length, [&](const piece& p, const tile& all) {
        for (std::int64_t r = 0; r < p.count; r += leaf_rows) {
          kernels.across({part_of(all, {r, lesser(leaf_rows, p.count - r)})}, false,
                         {totals, c.layout.total_pitch, padded_count, p.first + r == 0 ? 0 : 1});
        }
        return true;
      });
    }
  }

  void fold_along(const fold_kernels& kernels, const std::byte* centres) const {
    const std::int64_t span = context->layout.span;
    std::int64_t waiting = 0;
    for (std::int64_t index = 0, first = 0; first < length; ++index, first += span) {
      kernels.along({computed({first, lesser(span, length - first)}), centres}, total_row(waiting));
      const std::int64_t left =
          context->traits.is_ordered ? waiting - joins_after(index, length - first <= span) : 0;
      for (; waiting > left; --waiting)
        kernels.merge(total_row(waiting - 1), total_row(waiting), count);
      ++waiting;
    }
  }

  // A chunk is cut into 2^levels leaves of at most 8 rows, where leaf j has rows j, j + 2^levels
  // and so on. With more than 64 rows, each leaf is one accumulator. With fewer, it is several,
  // which halving joins before any others: of 49 rows, leaf 1 has rows 1, 9, ..., 41. Taken with
  // the bits of j reversed, as in 0, 4, 2, 6, 1, 5, 3, 7, neighbouring leaves are those that
  // halving joins next, just as neighbouring chunks are.
  void fold_across_in_order(const fold_kernels& kernels, const std::byte* centres,
                            const tile& kept) const {
    const batch_context& c = *context;
    const across_kernel across = c.sums_source ? c.ways.sums.across : kernels.across;
    const void* const format = c.sums_source ? c.ways.source.k.formats[0] : nullptr;
    const tile whole = c.sums_source ? tile{c.at[0], c.source_pitch} : is_held() ? held : tile{};
    std::int64_t waiting = 0;
    for (std::int64_t index = 0, first = 0; first < length; ++index, first += chunk_length) {
      const std::int64_t rows = lesser(chunk_length, length - first);
      const int levels = leaf_levels(rows);
      // As many neighbouring leaves as fit are fetched at once: those with one j modulo 2^groups.
      int groups = 0;
      while (whole.at == nullptr && (rows - 1) >> groups >= c.layout.span) ++groups;
      const auto every = [&](std::int64_t from, std::int64_t end, int shift) {
        return piece{from, ((end - 1 - from) >> shift) + 1, std::int64_t{1} << shift};
      };
      tile fetched;
      for (std::int64_t n = 0, j = 0; n >> levels == 0; ++n) {
        if (j >> groups == 0) {
          const piece group = every(first + j, first + rows, groups);
          fetched = whole.at != nullptr ? part_of(whole, group) : computed(group);
        }
        const piece leaf = every(j >> groups, fetched.rows, levels - groups);
        int joins = joins_after(n, false);
        if (joins == levels) joins += joins_after(index, first + rows == length);
        waiting -= joins;
        across({part_of(fetched, leaf), centres,
                part_of(kept, {first + j, leaf.count, std::int64_t{1} << levels}), format},
               rows <= accumulators,
               {total_row(waiting), c.layout.total_pitch, padded_count, joins});
        ++waiting;
        // Adds 1 to j from its top bit down.
        std::int64_t bit = std::int64_t{1} << levels >> 1;
        for (; (j & bit) != 0; bit >>= 1) j ^= bit;
        j |= bit;
      }
    }
  }
};

// Does all the work on a batch. It returns false, with nothing written, if it has to adjust the
// values and cannot. The batch then comes again, with a scratch tile.
using batch_function = bool (*)(batch&, const void* argument);

}  // namespace lanewise::detail::inline LANEWISE_ISA
