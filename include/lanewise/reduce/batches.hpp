// Takes one part's sequences through the kernels, a batch at a time, in a fixed amount of memory.
//
// A batch's values are "held" if one tile has all of them: the input itself, the output, or a
// scratch tile. Otherwise each pass over them computes them anew, piece by piece.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/part.hpp"
#include "dense_rows.hpp"
#include "fold.hpp"
#include "order.hpp"
#include "sequences.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A call that has passed its checks, and has results to write.
struct fold_call {
  const call& tensors;
  const folding& folded;
  const passages& ways;
  std::byte* const* starts;  // of all operands
  part which;
  std::byte* arena;  // aligned to a cache line
  std::int64_t arena_bytes;
};

// Two thirds of it are the scratch tile, which holds a chunk of doubles at least.
template <class B>
inline constexpr std::int64_t fold_arena_bytes = B::width == 1 ? 6144 : 24576;

// What is to be done with each batch.
enum class usage : std::uint8_t {
  one_fold,
  index,     // a fold and a search
  rescaled,  // folds, and then a result for each value; the output may hold the values meanwhile
  weighed,   // the same with weights, which the output may be
};

class batches {
 public:
  // Rows of the arena that no fold uses, with an entry for each sequence of the batch.
  static constexpr int spare_rows = 3;

  batches(const fold_call& c, const fold_sizes& sizes, usage use) noexcept
      : call_{c},
        sizes_{sizes},
        use_{use},
        all_{c.tensors, c.folded, c.ways.sources, sizes.block},
        source_{c.tensors, c.ways.sources, false} {
    // Across, parts are cut at whole blocks.
    const std::int64_t unit = all_.along ? 1 : sizes.block;
    const std::int64_t all = all_.between.elements;
    left_ = {0, all};
    if (c.which.count == 1) return;
    const share units = even_share((all - 1) / unit + 1, c.which);
    left_.first = lesser(all, unit * units.first);
    left_.count = lesser(all - left_.first, unit * units.count);
  }

  // Moves on to the next batch, or says that there is none.
  bool next() noexcept {
    if (in_line_ != 0) {
      for (int i = 0; i < all_.between.count; ++i)
        at_[i] += count_ * all_.between.operands[i].steps[0];
    } else if (!next_line()) {
      return false;
    }
    const bool is_narrow = !all_.along && in_line_ < sizes_.block;
    if (widest_ == 0 || is_narrow != is_narrow_) lay_out(is_narrow);
    count_ = all_.along ? lesser(in_line_, widest_) : next_cut(in_line_, widest_);
    in_line_ -= count_;
    columns_ = is_narrow ? sizes_.block : count_;
    // Statistics are computed on whole registers.
    if (sizes_.block > 1)
      __builtin_memset(stack_row(0) + ((count_ * sizes_.total - 1) & -cache_line), 0, cache_line);

    home_ = {};
    if (use_ == usage::rescaled && writes_directly_) {
      home_ = tile_of(call_.tensors.inputs);
    } else if (use_ != usage::one_fold && span_ >= length()) {
      home_ = scratch({0, length()});
    }
    held_ = reads_directly_ ? tile_of(0) : home_;
    if (!reads_directly_ && home_.at != nullptr) fetch({0, length()}, home_);
    return true;
  }

  [[nodiscard]] LANEWISE_FOLDS bool along() const noexcept { return all_.along; }
  [[nodiscard]] LANEWISE_FOLDS std::int64_t length() const noexcept { return all_.length(); }
  [[nodiscard]] LANEWISE_FOLDS std::int64_t count() const noexcept { return count_; }
  // The batch's sequences, and for a narrow one, those that pad it to a block.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t padded_count() const noexcept { return columns_; }
  [[nodiscard]] LANEWISE_FOLDS std::byte* spare_row(int index) const noexcept {
    return totals_ + index * totals_pitch_;
  }

  // Gives the total of each sequence, until the next fold.
  std::byte* fold(const fold_kernels& kernels, const std::byte* centres = nullptr) const {
    return fold_into(kernels, centres, {});
  }

  // The same, where the terms are to take the place of the values, if there is room for them all.
  // `kept` says whether there was.
  std::byte* fold_and_keep(const fold_kernels& kernels, const std::byte* centres, bool& kept) {
    std::byte* const totals = fold_into(kernels, centres, home_);
    kept = home_.at != nullptr;
    if (kept) held_ = home_;
    return totals;
  }

  // Calls visit(piece, its values) for one piece after another, while it returns true. Unless
  // `in_scratch_pieces`, values that are held are one piece.
  template <class Visit>
  LANEWISE_FOLDS void each_piece(bool in_scratch_pieces, const Visit& visit) const {
    const std::int64_t span = held_.at != nullptr && !in_scratch_pieces ? length() : span_;
    for (piece p{0, 0}; p.first < length(); p.first += p.count) {
      const std::int64_t left = length() - p.first;
      p.count = all_.along ? next_cut(left, span) : lesser(left, span);
      if (!visit(p, values(p))) return;
    }
  }

  // The place of a piece in the scratch tile.
  [[nodiscard]] LANEWISE_FOLDS tile scratch(const piece& p) const noexcept {
    return shaped(call_.arena, scratch_pitch_, p.count);
  }

  // Whether kernels can take the output and the weights where they lie, and then a piece of one.
  [[nodiscard]] LANEWISE_FOLDS bool writes_directly() const noexcept { return writes_directly_; }
  [[nodiscard]] LANEWISE_FOLDS tile tile_of(int tensor, const piece& p) const noexcept {
    return part_of(tile_of(tensor), p);
  }

  // Takes a piece of results through the sink.
  void write(const piece& p, const tile& results) const {
    run_passage(call_.ways.sink, {call_.tensors, call_.ways.sources, true}, all_,
                {at_, count_, p, results, sizes_.value, all_.along});
  }

  // The same for one result of each sequence, which lie side by side.
  void write_totals(std::byte* totals) const {
    run_passage(call_.ways.sink, {call_.tensors, call_.ways.sources, true}, all_,
                {at_, count_, {0, 1}, {totals}, sizes_.value, false});
  }

  // Where those go.
  [[nodiscard]] LANEWISE_FOLDS std::byte* result(std::int64_t index) const noexcept {
    return at_[call_.tensors.inputs] + index * result_step();
  }
  [[nodiscard]] LANEWISE_FOLDS std::int64_t result_step() const noexcept {
    return all_.between.operands[call_.tensors.inputs].steps[0];
  }

 private:
  static constexpr int bit_width(std::int64_t n) {
    return n == 0 ? 0 : 64 - __builtin_clzll(static_cast<unsigned long long>(n));
  }

  // At most `most` of what is left, and fewer if that would leave less than a block.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t next_cut(std::int64_t left,
                                                     std::int64_t most) const noexcept {
    if (left <= most) return left;
    return left - most < sizes_.block && most > sizes_.block ? most - sizes_.block : most;
  }

  bool next_line() noexcept {
    if (left_.count == 0) return false;
    share one{left_.first, 1};
    const box b = take_box(all_.between, one);
    for (int i = 0; i < all_.between.count; ++i)
      at_[i] = call_.starts[i] + b.offset(all_.between, i);
    in_line_ = lesser(left_.count, all_.between.extents[0] - b.first[0]);
    left_ = {left_.first + in_line_, left_.count - in_line_};
    return true;
  }

  // Whether the rows of these tensors are contiguous, and long enough for a kernel.
  [[nodiscard]] bool lie_in_rows(int first, int end) const noexcept {
    bool found = all_.is_one_run() && (all_.along ? length() >= sizes_.narrowest : !is_narrow_);
    for (int i = first; i < end; ++i)
      found &= all_.steps_of(i).column == all_.within.operands[i].size;
    return found;
  }

  // Shares the arena between the scratch tile and the rows of totals, and so sets how many
  // sequences a batch has (widest_) and how many values of each fit the tile (span_).
  void lay_out(bool is_narrow) noexcept {
    is_narrow_ = is_narrow;
    const passages& ways = call_.ways;
    const bool rescales = use_ >= usage::rescaled;
    reads_directly_ = ways.source.is_plain && lie_in_rows(0, 1);
    writes_directly_ = rescales && ways.sink.is_plain && (all_.along || use_ != usage::weighed) &&
                       lie_in_rows(ways.sources, call_.tensors.count());
    sums_source_ = ways.sum_source != nullptr && all_.along && can_sum_source();
    const bool needs_scratch = !sums_source_ && !(reads_directly_ && writes_directly_ == rescales);
    const std::int64_t scratch_bytes = call_.arena_bytes / 3 * 2;
    // A batch that is met again should stay in the L1 cache, as one in the scratch tile does.
    const std::int64_t capacity = scratch_bytes >> (bit_width(sizes_.value) - 1);
    const bool is_bounded = needs_scratch || use_ != usage::one_fold;

    // The totals that may wait for a neighbour, and the latest.
    std::int64_t rows = bit_width((length() - 1) / chunk_length) + 1;
    if (!all_.along) rows += length() > accumulators ? 6 : 3;
    const std::int64_t spare = use_ == usage::one_fold ? 0 : spare_rows;
    totals_ = call_.arena + (needs_scratch ? scratch_bytes : 0);
    const std::int64_t unit = sizes_.block == 1 ? 8 : cache_line;
    totals_pitch_ = (call_.arena + call_.arena_bytes - totals_) / (rows + spare) & -unit;
    stack_ = totals_ + spare * totals_pitch_;
    widest_ = totals_pitch_ / sizes_.total;

    span_ = 0;
    if (all_.along && is_bounded) {
      // A crosswise input is read a cache line at a time only if several rows are.
      const std::int64_t together = all_.crosswise && needs_scratch ? all_.between.extents[0] : 1;
      const std::int64_t longest = capacity >> bit_width(lesser<std::int64_t>(together, 8) - 1);
      const std::int64_t least = lesser(chunk_length, capacity);
      span_ = lesser(length() < sizes_.narrowest ? sizes_.narrowest : length(),
                     longest < least ? least : longest);
      widest_ = lesser(widest_, capacity / span_);
      scratch_pitch_ = span_ * sizes_.value;
    } else if (!all_.along) {
      const bool fits = length() * sizes_.block <= capacity;
      if (fits && is_bounded && (length() <= 32 || (needs_scratch && use_ != usage::one_fold))) {
        widest_ = lesser(widest_, capacity / length());
      } else if (is_bounded) {
        widest_ = lesser(widest_, capacity / leaf_rows);
      }
      widest_ = lesser(widest_, (is_narrow ? 1 : all_.between.extents[0]) + sizes_.block - 1);
      // The totals have to stay in the L1 cache while a leaf of rows streams through it.
      widest_ = lesser(widest_, 2560 / sizes_.total);
      widest_ &= -sizes_.block;
      span_ = capacity / widest_;
      scratch_pitch_ = widest_ * sizes_.value;
    }
    if (!needs_scratch) span_ = 0;
    // Kernels compute on the padding too.
    if (is_narrow) {
      __builtin_memset(call_.arena, 0,
                       static_cast<std::size_t>(lesser(span_, length()) * scratch_pitch_));
      __builtin_memset(totals_, 0, static_cast<std::size_t>(stack_ - totals_));
    } else if (all_.along && span_ > length()) {
      const std::int64_t used = lesser(widest_, all_.between.extents[0]);
      __builtin_memset(call_.arena, 0, static_cast<std::size_t>(used * scratch_pitch_));
    }
  }

  [[nodiscard]] bool can_sum_source() const noexcept {
    bool found = length() >= sizes_.block && lie_in_rows(0, source_.inputs);
    for (int i = source_.tensors; i < source_.count; ++i) {
      const std::int64_t step = all_.steps_of(source_.operands[i]).column;
      found &= step == 0 || step == 4;
    }
    return found;
  }

  [[nodiscard]] LANEWISE_FOLDS std::byte* stack_row(std::int64_t index) const noexcept {
    return stack_ + index * totals_pitch_;
  }

  [[nodiscard]] LANEWISE_FOLDS tile shaped(std::byte* at, std::int64_t pitch,
                                           std::int64_t values) const noexcept {
    return all_.along ? tile{at, pitch, values, count_} : tile{at, pitch, columns_, values};
  }

  [[nodiscard]] LANEWISE_FOLDS tile tile_of(int tensor) const noexcept {
    return shaped(at_[tensor], all_.steps_of(tensor).row, length());
  }

  [[nodiscard]] LANEWISE_FOLDS tile part_of(const tile& t, const piece& p) const noexcept {
    if (t.at == nullptr) return {};
    return all_.along ? shaped(t.at + p.first * sizes_.value, t.pitch, p.count)
                      : shaped(t.row(p.first), t.pitch * p.step, p.count);
  }

  void fetch(const piece& p, const tile& to) const {
    run_passage(call_.ways.source, source_, all_, {at_, count_, p, to, sizes_.value, all_.along});
  }

  [[nodiscard]] tile values(const piece& p) const {
    if (held_.at != nullptr) return part_of(held_, p);
    fetch(p, scratch(p));
    return scratch(p);
  }

  std::byte* fold_into(const fold_kernels& kernels, const std::byte* centres,
                       const tile& kept) const {
    if (!all_.along) {
      fold_across(kernels, centres, kept);
    } else if (held_.at != nullptr) {
      kernels.along({held_, centres, kept}, stack_);
    } else if (sums_source_) {
      sum_source();
    } else {
      fold_pieces(kernels, centres);
    }
    return stack_;
  }

  void sum_source() const {
    std::byte* at[max_operands];
    std::int64_t pitches[max_operands];
    operand_set constants = 0;
    for (int i = 0; i < source_.count; ++i) {
      const int own = source_.operands[i];
      if (own == route::the_tile) continue;
      at[i] = at_[own];
      pitches[i] = all_.steps_of(own).row;
      constants |= operand_set{all_.steps_of(own).column == 0} << i;
    }
    call_.ways.sum_source(call_.ways.source.k, {at, length(), count_, pitches, {constants}},
                          stack_);
  }

  // Each piece is a power of two of chunks, and so a whole branch of their tree.
  void fold_pieces(const fold_kernels& kernels, const std::byte* centres) const {
    std::int64_t waiting = 0;
    for (std::int64_t index = 0, first = 0; first < length(); ++index, first += span_) {
      kernels.along({values({first, lesser(span_, length() - first)}), centres},
                    stack_row(waiting));
      for (int joins = joins_after(index, length() - first <= span_); joins != 0; --joins) {
        --waiting;
        kernels.merge(stack_row(waiting), stack_row(waiting + 1), count_);
      }
      ++waiting;
    }
  }

  // A chunk is cut into 2^k leaves of at most 8 rows, where leaf j has rows j, j + 2^k and so on.
  // With more than 64 rows, each leaf is one accumulator. With fewer, it is several, which halving
  // joins before any others. Taken with the bits of j reversed, as in 0, 4, 2, 6, 1, 5, 3, 7,
  // neighbouring leaves are those that halving joins next, just as neighbouring chunks are.
  void fold_across(const fold_kernels& kernels, const std::byte* centres, const tile& kept) const {
    std::int64_t waiting = 0;
    for (std::int64_t index = 0, first = 0; first < length(); ++index, first += chunk_length) {
      const std::int64_t rows = lesser(chunk_length, length() - first);
      const int levels = rows > accumulators ? 6 : bit_width((rows - 1) / leaf_rows);
      // As many neighbouring leaves as fit are fetched at once: those with one j modulo 2^groups.
      int groups = 0;
      while (held_.at == nullptr && (rows - 1) >> groups >= span_) ++groups;
      const auto every = [&](std::int64_t from, std::int64_t count, int shift) {
        return piece{from, ((count - 1 - from) >> shift) + 1, std::int64_t{1} << shift};
      };
      tile fetched;
      for (std::int64_t n = 0, j = 0; n >> levels == 0; ++n) {
        if (j >> groups == 0) {
          const piece group = every(j, rows, groups);
          fetched = values({first + j, group.count, group.step});
        }
        const piece leaf = every(j >> groups, fetched.rows, levels - groups);
        int joins = joins_after(n, false);
        if (joins == levels) joins += joins_after(index, first + rows == length());
        waiting -= joins;
        kernels.across({part_of(fetched, leaf), centres,
                        part_of(kept, {first + j, leaf.count, std::int64_t{1} << levels})},
                       rows <= accumulators, {stack_row(waiting), totals_pitch_, columns_, joins});
        ++waiting;
        // Adds 1 from the top bit down.
        std::int64_t bit = std::int64_t{1} << levels >> 1;
        for (; (j & bit) != 0; bit >>= 1) j ^= bit;
        j |= bit;
      }
    }
  }

  const fold_call call_;
  const fold_sizes sizes_;
  const usage use_;
  const sequences all_;
  const route source_;

  share left_;                // the sequences after the current line of `between`
  std::int64_t in_line_ = 0;  // those in it, after the batch

  // As laid out.
  bool is_narrow_ = false;  // less than a block of sequences, across
  bool reads_directly_ = false;
  bool writes_directly_ = false;
  bool sums_source_ = false;
  std::int64_t widest_ = 0;
  std::int64_t span_ = 0;
  std::int64_t scratch_pitch_ = 0;
  std::int64_t totals_pitch_ = 0;
  std::byte* totals_ = nullptr;
  std::byte* stack_ = nullptr;

  // The batch.
  std::byte* at_[max_operands];
  std::int64_t count_ = 0;
  std::int64_t columns_ = 0;
  tile home_;  // where all its values fit, if anywhere
  tile held_;  // where they are, if anywhere
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
