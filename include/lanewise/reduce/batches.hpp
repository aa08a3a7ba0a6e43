// Cuts one part's sequences into batches, and hands each to a function, in a fixed amount of stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/double_range.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/part.hpp"
#include "../core/stack.hpp"
#include "batch.hpp"
#include "batch_layout.hpp"
#include "sequences.hpp"
#include "tile_map.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A call that has passed its checks, and has results to write.
struct fold_call {
  const call& tensors;
  const folding& folded;
  tile_maps& ways;
  std::byte* const* starts;  // of all operands
  part which;
  share rest{0, 0};  // if not empty, the sequences of the part that are still to do
};

// What a batch_function does with the values.
enum class usage : std::uint8_t {
  one_fold,
  index,     // a fold and a search
  rescaled,  // folds, and then a result for each value; the output may hold the values meanwhile
  weighed,   // the same with weights, which the output may be
};

class batches {
 public:
  batches(const fold_call& c, sequences& all, const fold_traits& traits, usage use) noexcept
      : call_{c},
        all_{all},
        context_{
            c.ways, traits, {c.tensors, all, c.ways, false}, {c.tensors, all, c.ways, true}, at_},
        use_{use} {
    all.choose_way(c.tensors, c.ways.sources, traits.block, traits.narrowest);
  }

  template <class B>
  LANEWISE_FOLDS void run(batch_function work, const void* argument) {
    const tile_maps& ways = context_.ways;
    const stack_use below = stack_below();
    // The two smaller arenas are measured with workloads already.
    const std::int64_t taken = (below < stack_use::stages ? ways.callers_stack : 0) +
                               larger(ways.source.extra_stack, ways.sink.extra_stack);
    arena_bytes_ = larger(arena_bytes_beside<B>(below) - taken, least_arena_bytes);
    run_lines(work, argument);
  }

 private:
  // The most that the tile maps may take. A kernel stages nothing if every piece is one pass.
  [[nodiscard]] stack_use stack_below() const noexcept {
    const tile_maps& ways = context_.ways;
    // The kernels along have the large frames.
    if (!all_.along && use_ < usage::rescaled && ways.source.k.run == nullptr &&
        ways.sink.k.run == nullptr)
      return stack_use::plain_across;
    const int out = call_.tensors.inputs;
    bool in_place = false;
    for (int i = 0; i < out; ++i) in_place |= call_.starts[i] == call_.starts[out];
    // Without SIMD, a chunk of doubles does not fit the scratch tile, and the work may turn across.
    const fold_traits& t = context_.traits;
    const bool may_turn =
        t.block == 1 && t.is_ordered && t.value == 8 && all_.length() > chunk_length / 2;
    const auto use_of = [&](const tile_map& way, const bound_map& bound, bool is_in_rows) {
      if (way.k.run == nullptr) return stack_use::one_kernel;
      if (!is_in_rows || may_turn || way.k.dry != nullptr || way.k.block > context_.traits.block ||
          !bound.passes(all_.length(), in_place))
        return stack_use::staging;
      // A sum straight from the inputs takes about as much as a workload's stages.
      return way.has_slots || ways.sums.along != nullptr ? stack_use::stages
                                                         : stack_use::one_kernel;
    };
    const stack_use source = use_of(ways.source, context_.source, all_.along);
    // A kernel of one lane takes a reduction's results as they lie, however few.
    if (use_ < usage::rescaled && ways.sink.k.block == 1 && context_.sink.has_rows(false) &&
        ways.sink.k.dry == nullptr)
      return larger(source, stack_use::stages);
    if (writes_directly(all_.along, false)) return source;
    return larger(source, use_of(ways.sink, context_.sink, all_.along && use_ >= usage::rescaled));
  }

  [[nodiscard]] share own_share() const noexcept {
    if (call_.rest.count != 0) return call_.rest;
    const std::int64_t count = all_.between.elements;
    if (all_.along || call_.which.count == 1) return even_share(count, call_.which);
    // Across, parts are cut at whole blocks.
    const std::int64_t block = context_.traits.block;
    const share blocks = even_share((count - 1) / block + 1, call_.which);
    const std::int64_t first = lesser(count, block * blocks.first);
    return {first, lesser(count - first, block * blocks.count)};
  }

  [[gnu::noinline]] void run_lines(batch_function work, const void* argument) {
    arena_ = LANEWISE_STACK_BYTES(arena_bytes_);
    const std::int64_t line = all_.between.extents[0];
    const std::int64_t block = context_.traits.block;
    for (share left = own_share(); left.count != 0;) {
      for (int i = 0; i < all_.operands; ++i)
        at_[i] = call_.starts[i] + all_.offset(i, all_.between, left.first);
      std::int64_t in_line = lesser(left.count, line - left.first % line);
      left = {left.first + in_line, left.count - in_line};
      while (in_line != 0) {
        const bool is_narrow = !all_.along && in_line < block;
        if (context_.layout.widest == 0 || is_narrow != is_narrow_) lay_out(is_narrow);
        start_batch(next_cut(in_line, context_.layout.widest, batch_.along ? 1 : block));
        if (!work(batch_, argument)) {
          adjusts_ = true;
          context_.layout.widest = 0;
          continue;
        }
        in_line -= batch_.count;
        for (int i = 0; i < all_.operands && in_line != 0; ++i)
          at_[i] += batch_.count * all_.step(i, all_.between);
      }
    }
  }

  // Whether kernels can take a tile map's tensors as tiles, where they lie.
  [[nodiscard]] bool has_tiles(const bound_map& way, bool along, bool narrow) const noexcept {
    return (along ? all_.length() >= context_.traits.narrowest : !narrow) && way.has_rows(along);
  }
  [[nodiscard]] bool writes_directly(bool along, bool narrow) const noexcept {
    return use_ >= usage::rescaled && context_.ways.sink.is_plain &&
           (along || use_ != usage::weighed) && has_tiles(context_.sink, along, narrow);
  }

  // If the better way does not fit the arena, the other does: along needs room for a chunk, and
  // across for a block of every total that may wait.
  [[gnu::noinline]] void lay_out(bool is_narrow) noexcept {
    is_narrow_ = is_narrow;
    if (!try_lay_out(all_.along)) try_lay_out(!all_.along);
    const batch_layout& l = context_.layout;
    context_.scratch = arena_ + l.scratch_offset;
    batch_.context = &context_;
    batch_.length = all_.length();
    batch_.spares = arena_;
    batch_.spare_pitch = l.spare_pitch;
    batch_.totals = batch_.spare_row(spare_rows());
    // Kernels compute on the padding too.
    if (batch_.along ? l.span > all_.length() : is_narrow) {
      const std::int64_t rows =
          batch_.along ? lesser(l.widest, all_.between.extents[0]) : lesser(l.span, all_.length());
      __builtin_memset(context_.scratch, 0, static_cast<std::size_t>(rows * l.scratch_pitch));
    }
  }

  [[nodiscard]] int spare_rows() const noexcept {
    if (use_ >= usage::rescaled || adjusts_) return batch::most_spare_rows;
    return use_ == usage::index ? 1 : 0;
  }

  bool try_lay_out(bool along) noexcept {
    const tile_maps& ways = context_.ways;
    const bool has_source_tiles = has_tiles(context_.source, along, is_narrow_);
    reads_directly_ = ways.source.is_plain && has_source_tiles;
    writes_directly_ = writes_directly(along, is_narrow_);
    context_.sums_source =
        has_source_tiles && !adjusts_ &&
        (along ? ways.sums.along != nullptr && all_.length() >= context_.traits.block
               : ways.sums.across != nullptr);
    context_.source_pitch = all_.step(0, all_.within);
    // If the output is the values' home, they are fetched and adjusted there.
    const bool needs_scratch = use_ == usage::rescaled
                                   ? !writes_directly_
                                   : adjusts_ || !(reads_directly_ || context_.sums_source) ||
                                         (use_ == usage::weighed && !writes_directly_);
    const batch_needs needs{context_.traits,
                            all_.length(),
                            is_narrow_ && !along ? 1 : all_.between.extents[0],
                            spare_rows(),
                            use_ == usage::index,
                            needs_scratch,
                            use_ != usage::one_fold,
                            all_.crosswise == (along == all_.along)};
    batch_.along = along;
    context_.layout = (along ? lay_out_along : lay_out_across)(needs, arena_bytes_);
    return context_.layout.widest != 0;
  }

  [[nodiscard]] LANEWISE_FOLDS tile tile_of(int tensor) const noexcept {
    const std::int64_t pitch = all_.step(tensor, batch_.along ? all_.between : all_.within);
    return batch_.shaped(at_[tensor], pitch, all_.length());
  }

  LANEWISE_FOLDS void start_batch(std::int64_t count) {
    batch& b = batch_;
    const int out = call_.tensors.inputs;
    b.count = count;
    b.padded_count = is_narrow_ && !b.along ? context_.traits.block : count;
    b.adjustment = nullptr;
    if (context_.traits.block > 1) b.pad_totals(context_.traits.total);
    b.output = use_ < usage::rescaled ? tile{at_[out], all_.step(out, all_.between)}
               : writes_directly_     ? tile_of(out)
                                      : tile{};
    for (int i = context_.ways.sources; i < out && writes_directly_; ++i)
      b.weights[i - context_.ways.sources] = tile_of(i);
    const piece whole{0, b.length};
    const bool fits = use_ != usage::one_fold && context_.layout.span >= b.length;
    b.home = use_ == usage::rescaled && writes_directly_ ? b.output
             : fits                                      ? b.scratch(whole)
                                                         : tile{};
    b.held = reads_directly_ ? tile_of(0) : b.home;
    if (!reads_directly_ && b.home.at != nullptr) b.fetch(whole, b.home);
  }

  const fold_call& call_;
  const sequences& all_;
  std::byte* at_[max_fold_operands];
  batch_context context_;
  batch batch_;
  std::byte* arena_ = nullptr;
  std::int64_t arena_bytes_ = 0;
  const usage use_;
  bool adjusts_ = false;    // a batch has asked for a scratch tile
  bool is_narrow_ = false;  // less than a block of sequences is left in the line, across
  bool reads_directly_ = false;
  bool writes_directly_ = false;
};

// Where doubles stand in for 64-bit integers, this checks the inputs, and the results by a dry run.
// run(call) carries out a call. If a check fails, it returns false, and `found` says why.
template <class Run>
[[gnu::cold, gnu::noinline]] bool check_guarded_fold(const fold_call& c, const Run& run,
                                                     status& found) {
  dry_run dry{&c.tensors, check_inputs_in_double(c.tensors, c.starts)};
  if (dry.found.ok() && c.ways.sink.k.run != nullptr && has_64_bit_output(c.tensors)) {
    c.ways.sink.k.dry = &dry;
    run(c);
    c.ways.sink.k.dry = nullptr;
  }
  found = dry.found;
  return found.ok();
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
