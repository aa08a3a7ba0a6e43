// A tile map is an elementwise step between some of a call's tensors and a tile. A call has two:
// its source decodes the inputs and applies the op, and its sink applies a norm's weights and
// encodes the output. Each is a kernel of map/, for which the tile is one more operand.
//
// A tile is already cut to fit the cache, so a tile map needs no plan and no walk, whose frames
// would not fit the stack beside it. Operands that the kernel cannot take are staged here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/call.hpp"
#include "../call/double_range.hpp"
#include "../core/config.hpp"
#include "../core/stack.hpp"
#include "../map/kernel.hpp"
#include "../map/staging.hpp"
#include "../move/move.hpp"
#include "fold.hpp"
#include "sequences.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct tile_map {
  move_function move;
  kernel k;                // with no `run` if it only copies, or is not used
  bool is_plain;           // no op of the user's, and its tensors hold values just as the tile does
  bool has_slots = false;  // a workload's kernel of several stages, which takes more stack
  std::int32_t extra_stack = 0;  // the bytes by which its frames pass what the arena allows for

  // The bytes for its staged operands and its slots, which take half each. See arena_bytes_beside.
  template <class B>
  static constexpr std::int64_t room = B::width == 1 ? 384 : 3072;
};

// Kernels that sum straight from a source's inputs, with no tile in between. Either may be null.
struct source_sums {
  void (*along)(const kernel&, const pass&, std::byte* totals) = nullptr;
  across_kernel across = nullptr;  // its tile is the one input
};

struct tile_maps {
  int sources;  // the inputs that make the values; those after them are a norm's weights
  tile_map source;
  tile_map sink;
  source_sums sums{};
  std::int32_t callers_stack = 0;  // the bytes by which a workload's frames pass a typed call's
};

// An operand that is laid out crosswise uses much of each cache line only if so many rows are read.
inline constexpr std::int64_t crosswise_rows = 8;

// The values first, first + step and so on of a sequence.
struct piece {
  std::int64_t first;
  std::int64_t count;
  std::int64_t step = 1;
};

// A piece of some neighbouring sequences of a batch, and a tile that is shaped to hold it.
struct tile_end {
  piece taken;
  std::int64_t count;
  tile values;
  std::int64_t value_size;
  bool along;
  std::int64_t skipped = 0;  // the batch's sequences before these

  [[nodiscard]] LANEWISE_FOLDS std::int64_t columns() const { return along ? taken.count : count; }
  [[nodiscard]] LANEWISE_FOLDS std::int64_t rows() const { return along ? count : taken.count; }

  // The same for `height` rows of `width` columns, from a row and a column on.
  [[nodiscard]] LANEWISE_FOLDS tile_end cut(std::int64_t row, std::int64_t column,
                                            std::int64_t height, std::int64_t width) const {
    return {{taken.first + (along ? column : row) * taken.step, along ? width : height, taken.step},
            along ? height : width,
            {values.row(row) + column * value_size, values.pitch},
            value_size,
            along,
            along ? row : column};
  }
};

// A tile map, with those of a call's operands that it takes. Its kernel has them in the call's
// order, with the tile after a source's inputs, or before a sink's weights.
class bound_map {
 public:
  LANEWISE_FOLDS bound_map(const call& c, const sequences& all, const tile_maps& ways,
                           bool is_sink) noexcept
      : all_{all},
        way_{is_sink ? ways.sink : ways.source},
        inputs_{is_sink ? c.count() - ways.sources : ways.sources},
        tile_{is_sink ? 0 : ways.sources} {
    const auto below = [](int operand) { return (operand_set{1} << operand) - 1; };
    const operand_set scales = below(scales_operand(c, ways.sources)) - below(c.count());
    operands_ = (below(ways.sources) | scales) ^ (is_sink ? below(all.operands) : 0);
  }

  // Whether each of its tensors is contiguous in the direction of a tile's rows.
  [[nodiscard]] bool has_rows(bool along) const noexcept { return staged_by(along, 0) == 0; }

  // Whether its kernel can take whole rows of a tile with nothing staged.
  [[nodiscard]] bool passes(std::int64_t columns, bool in_place) const noexcept {
    return way_.k.covers(columns, in_place) && staged_by(true, way_.k.takes.constant) == 0;
  }

  // `at` has each operand's address at the start of the batch's first sequence.
  LANEWISE_FOLDS void run(std::byte* const* at, const tile_end& end) const {
    if (way_.k.run != nullptr) return run_kernel(at, end);
    const int own = __builtin_ctz(operands_);
    // Only in place does a tile start where its tensor does.
    if (at[own] != end.values.at) move(own, at[own], end, end.values, tile_ != 0);
  }

  // Sums the results of a source that has_rows along, and stores none.
  [[gnu::noinline]] void sum(decltype(source_sums::along) summer, std::byte* const* at,
                             const tile_end& end, std::byte* totals) const {
    std::byte* starts[max_operands];
    std::int64_t pitches[max_operands];
    summer(way_.k, pass_of(at, end, 0, starts, pitches), totals);
  }

 private:
  // Calls visit(its index in the kernel, its index in the call) for each operand but the tile.
  template <class Visit>
  LANEWISE_FOLDS void each(const Visit& visit) const {
    int index = 0;
    for (operand_set left = operands_; left != 0; left &= left - 1, ++index) {
      index += index == tile_ ? 1 : 0;
      visit(index, __builtin_ctz(left));
    }
  }

  // The kernel's operands that have gaps along a row. Scales and zero points may instead be
  // constant there, and so may the given inputs.
  [[nodiscard]] operand_set staged_by(bool along, operand_set constants) const noexcept {
    const axis_list& row = along ? all_.within : all_.between;
    operand_set staged = 0;
    each([&](int i, int own) {
      const bool is_even = all_.is_one_run() || !all_.varies_within(own);
      const bool suits = all_.is_contiguous(own, row) ||
                         (all_.step(own, row) == 0 && (i > inputs_ || contains(constants, i)));
      staged |= operand_set{!is_even || !suits} << i;
    });
    return staged;
  }

  // It leaves the entries of the staged operands to its caller.
  LANEWISE_FOLDS pass pass_of(std::byte* const* at, const tile_end& end, operand_set staged,
                              std::byte** starts, std::int64_t* pitches) const {
    pass p{starts, end.columns(), end.rows(), pitches};
    starts[tile_] = end.values.at;
    pitches[tile_] = end.values.pitch;
    each([&](int i, int own) {
      if (contains(staged, i)) return;
      const std::int64_t to_value = all_.step(own, all_.within);
      const std::int64_t to_sequence = all_.step(own, all_.between);
      starts[i] = at[own] + end.taken.first * to_value + end.skipped * to_sequence;
      pitches[i] = end.along ? to_sequence : end.taken.step * to_value;
      p.sparse.constant |= operand_set{(end.along ? to_value : to_sequence) == 0} << i;
    });
    p.sparse.constant &= way_.k.takes.constant;
    return p;
  }

  // Cuts the tile into strips of columns, and those into as many rows as there is room to stage. A
  // strip that the kernel does not cover is "joined": all of it is staged, as one padded row.
  [[gnu::noinline]] void run_kernel(std::byte* const* at, const tile_end& end) const {
    const kernel& k = way_.k;
    const int count = __builtin_popcount(operands_) + 1;
    const operand_set with_gaps =
        staged_by(end.along, k.takes.constant) | operand_set{k.dry != nullptr} << inputs_;
    std::byte** const starts = LANEWISE_STACK_ARRAY(std::byte*, count);
    std::int64_t* const pitches = LANEWISE_STACK_ARRAY(std::int64_t, count);
    std::int64_t gap_bytes = 0;
    std::int64_t all_bytes = end.value_size;
    bool in_place = false;
    bool crosswise = false;
    const std::byte* const out = tile_ == 0 ? at[all_.output] : end.values.at;
    each([&](int i, int own) {
      all_bytes += all_.size(own);
      in_place |= i < inputs_ && at[own] == out;
      if (!contains(with_gaps, i)) return;
      gap_bytes += all_.size(own);
      crosswise |= all_.is_contiguous(own, end.along ? all_.between : all_.within);
    });
    if (with_gaps == 0 && k.covers(end.columns(), in_place))
      return k.run(k, pass_of(at, end, 0, starts, pitches));

    const std::int64_t room = larger(k.room, k.block * all_bytes);
    std::byte* const copies = LANEWISE_STACK_BYTES(room);
    for (std::int64_t column = 0, width = 0; column < end.columns(); column += width) {
      const std::int64_t left = end.columns() - column;
      const bool joins = left < k.block;
      const operand_set staged = joins ? (1U << count) - 1 : with_gaps;
      const std::int64_t capacity =
          staged == 0 ? left * end.rows() : room / (joins ? all_bytes : gap_bytes) & -k.block;
      const std::int64_t least_height = crosswise ? lesser(end.rows(), crosswise_rows) : 1;
      width = lesser(left, larger(k.block, capacity / least_height & -k.block));
      if (!joins && !k.covers(width, in_place)) width &= -k.block;
      for (std::int64_t row = 0, height = capacity / width; row < end.rows(); row += height) {
        const tile_end part = end.cut(row, column, lesser(height, end.rows() - row), width);
        pass p = pass_of(at, part, staged, starts, pitches);
        if (joins) p = {starts, (width * p.rows + k.block - 1) & -k.block};
        run_staged(at, part, p, staged, {starts, pitches, copies, capacity});
      }
    }
  }

  struct copy_room {
    std::byte** starts;
    std::int64_t* pitches;
    std::byte* next;
    std::int64_t elements;  // for each staged operand
  };

  // Moves the staged inputs into their copies, runs the pass, and moves a staged output out.
  [[gnu::noinline]] void run_staged(std::byte* const* at, const tile_end& end, const pass& p,
                                    operand_set staged, copy_room room) const {
    const kernel& k = way_.k;
    const std::int64_t elements = end.columns() * end.rows();
    const auto move_operand = [&](int i, int own, std::int64_t size) {
      const tile copy{room.starts[i], end.columns() * size};
      if (i != tile_) return move(own, at[own], end, copy, i != inputs_);
      move_tile(copy.at, end.values.at, {size, copy.pitch}, {size, end.values.pitch}, end.columns(),
                end.rows(), size, i != inputs_);
    };
    const auto stage = [&](int i, int own) {
      if (!contains(staged, i)) return;
      const std::int64_t size = i == tile_ ? end.value_size : all_.size(own);
      room.starts[i] = room.next;
      room.pitches[i] = end.columns() * size;
      room.next += room.elements * size;
      if (i == inputs_) return;
      move_operand(i, own, size);
      if (p.columns <= elements) return;
      __builtin_memset(room.starts[i] + elements * size,
                       contains(k.pads_with_ones, i) ? float_padding : 0,
                       static_cast<std::size_t>((p.columns - elements) * size));
    };
    stage(tile_, 0);
    each(stage);
    k.run(k, p);
    const std::int64_t size = tile_ == 0 ? all_.size(all_.output) : end.value_size;
    if (k.dry != nullptr) {
      check_results(room.starts[inputs_], elements);
    } else if (contains(staged, inputs_)) {
      move_operand(inputs_, all_.output, size);
    }
  }

  [[gnu::cold, gnu::noinline]] void check_results(const std::byte* from, std::int64_t count) const {
    dry_run& dry = *way_.k.dry;
    dry.found.update(check_double_range(*dry.guarded, all_.output, from, 8, count));
  }

  // Copies an operand's side of `end` into a packed tile, or out of one. It is cut into boxes on
  // the first two axes of `within`. With the line, a box has three axes, of which the two longest
  // make each rectangle.
  [[gnu::noinline]] void move(int own, std::byte* start, const tile_end& end, const tile& packed,
                              bool is_read) const {
    struct axis {
      std::int64_t extent;
      std::int64_t packed_step;
      std::int64_t own_step;
    };
    const axis_list& within = all_.within;
    const piece& taken = end.taken;
    const std::int64_t size = all_.size(own);
    const std::int64_t to_value = end.along ? size : packed.pitch;
    const axis line{end.count, end.along ? packed.pitch : size, all_.step(own, all_.between)};
    for (std::int64_t done = 0; done < taken.count;) {
      const std::int64_t index = taken.first + done * taken.step;
      const std::int64_t left = taken.count - done;
      axis box[3] = {{left, to_value, taken.step * all_.step(own, within)}, line, {1, 0, 0}};
      if (!all_.is_one_run()) {
        const std::int64_t run = within.extents[0];
        box[0].extent = lesser(left, (run - index % run - 1) / taken.step + 1);
        if (box[0].extent == run && taken.step == 1) {
          box[2] = {lesser(left / run, within.extents[1] - index / run % within.extents[1]),
                    run * to_value, all_.step(own, within, 1)};
        }
      }
      std::byte* const from = start + all_.offset(own, within, index) + end.skipped * line.own_step;
      std::byte* const to = packed.at + done * to_value;
      done += box[0].extent * box[2].extent;
      const int shortest = box[0].extent < box[1].extent ? 0 : 1;
      const axis outer = box[box[shortest].extent < box[2].extent ? shortest : 2];
      if (box[shortest].extent < box[2].extent) box[shortest] = box[2];
      for (std::int64_t i = 0; i < outer.extent; ++i) {
        move_tile(to + i * outer.packed_step, from + i * outer.own_step,
                  {box[0].packed_step, box[1].packed_step}, {box[0].own_step, box[1].own_step},
                  box[0].extent, box[1].extent, size, is_read);
      }
    }
  }

  LANEWISE_FOLDS void move_tile(std::byte* packed, std::byte* other, stepping packed_step,
                                stepping other_step, std::int64_t columns, std::int64_t rows,
                                std::int64_t size, bool is_read) const {
    line_shuffle shuffle;
    way_.move(is_read ? rectangle{packed, other, packed_step, other_step, columns, rows, size}
                      : rectangle{other, packed, other_step, packed_step, columns, rows, size},
              shuffle);
  }

  const sequences& all_;
  const tile_map& way_;
  int inputs_;  // of the kernel
  int tile_;
  operand_set operands_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
