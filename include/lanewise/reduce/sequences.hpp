// The sequences of a call: where their values come from, and where their results go.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../call/call.hpp"
#include "../call/plan.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../map/copy_walk.hpp"
#include "../map/kernel.hpp"
#include "../map/walk.hpp"
#include "checks.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// An elementwise step between some of a call's tensors and a tile, which the engine carries out.
struct passage {
  walk_function walk;
  kernel k;
  bool is_plain;  // no op of the user's, and its tensors hold values just as the tile does
};

template <class B, size_set Sizes>
void walk_with_copy(const plan& p, const kernel&, std::byte* const* starts, share work) {
  run_copy<B, Sizes>(p, starts, work);
}

struct passages {
  int sources;     // the inputs that make the values; those after them are a norm's weights
  passage source;  // from those to a tile
  passage sink;    // from a tile, and the weights, to the output
  // If not null, sums along the rows of a pass of the source's kernel, with no tile in between.
  void (*sum_source)(const kernel&, const pass&, std::byte* totals) = nullptr;
};

// The places first, first + step and so on of a sequence.
struct piece {
  std::int64_t first;
  std::int64_t count;
  std::int64_t step = 1;
};

// Sequences are worked on in batches of neighbours along the first axis of `between`.
class sequences {
 public:
  plan_for<> within;       // the values of one sequence, in their order
  plan_for<> between;      // from one sequence to another
  bool along;              // how the kernels work; see tile
  bool crosswise = false;  // the largest input is laid out for the other way

  // Neither the inputs nor the output are empty. The kernels take `block` values at once.
  sequences(const call& c, const folding& f, int sources, std::int64_t block) noexcept
      : within{c, f.whole, f.axes}, between{c, f.whole, ~f.axes} {
    int largest = 0;
    for (int i = 1; i < sources; ++i) {
      if (c.tensors[i].where->elements > c.tensors[largest].where->elements) largest = i;
    }
    choose_way(largest, block < 16 ? 16 : block);
  }

  [[nodiscard]] LANEWISE_FOLDS std::int64_t length() const noexcept { return within.elements; }

  // Whether each operand has one step from value to value.
  [[nodiscard]] LANEWISE_FOLDS bool is_one_run() const noexcept { return within.extents[1] == 1; }

  // An operand's steps, as the columns and the rows of a tile.
  [[nodiscard]] LANEWISE_FOLDS stepping steps_of(int operand) const noexcept {
    const std::int64_t to_value = within.operands[operand].steps[0];
    const std::int64_t to_sequence = between.operands[operand].steps[0];
    return along ? stepping{to_value, to_sequence} : stepping{to_sequence, to_value};
  }

 private:
  // Shorter rows than this are quicker to transpose than to fold one by one.
  static constexpr std::int64_t short_run = 24;

  void choose_way(int operand, std::int64_t block) noexcept {
    const std::int64_t* const steps = between.operands[operand].steps;
    const std::int64_t value_step = magnitude(within.operands[operand].steps[0]);
    int longest = 0;
    int closest = -1;  // among those with a shorter step than the values have
    for (int axis = 0; axis < between.rank; ++axis) {
      const std::int64_t step = magnitude(steps[axis]);
      if (between.extents[longest] < block && between.extents[axis] > between.extents[longest])
        longest = axis;
      if (between.extents[axis] > 1 && step != 0 && (step < value_step || value_step == 0) &&
          (closest < 0 || step < magnitude(steps[closest]))) {
        closest = axis;
      }
    }
    const bool is_short = length() < short_run;
    const bool suits_across = closest >= 0 && between.extents[closest] >= block;
    // Places across are counted in 32 bits.
    along = length() > INT32_MAX || !(suits_across || (is_short && between.extents[longest] >= 8));
    const int side = closest >= 0 && (suits_across || !is_short) ? closest : longest;
    crosswise = along == (side == closest);
    if (side != 0) swap_with_first(side);
  }

  void swap_with_first(int axis) noexcept {
    const auto swap_in = [axis](std::int64_t* list) {
      const std::int64_t first = list[0];
      list[0] = list[axis];
      list[axis] = first;
    };
    swap_in(between.extents);
    for (int i = 0; i < between.count; ++i) swap_in(between.operands[i].steps);
  }
};

// Which operands of the call a passage takes, in the order of its kernel.
struct route {
  static constexpr int the_tile = -1;

  int inputs;
  int tensors;
  int count = 0;
  int operands[max_operands];

  route(const call& c, int sources, bool is_sink) noexcept {
    const int first = is_sink ? sources : 0;
    const int end = is_sink ? c.count() : sources;
    inputs = end - first;
    tensors = inputs + 1;
    if (is_sink) operands[count++] = the_tile;
    for (int i = first; i < end; ++i) operands[count++] = i;
    if (!is_sink) operands[count++] = the_tile;
    for (int i = 0, scales = c.count(); i < end; ++i) {
      if (c.tensors[i].channels == nullptr) continue;
      if (i >= first) {
        operands[count++] = scales;
        operands[count++] = scales + 1;
      }
      scales += 2;
    }
  }
};

// A batch's side of a passage: a tile of values, for `count` sequences whose first has the
// addresses `at`.
struct batch_piece {
  std::byte* const* at;
  std::int64_t count;
  piece places;
  tile values;
  std::int64_t value_size;
  bool along;
};

// Runs a passage over a piece of a batch. It makes a plan for each box of the piece, whose axes are
// those of the box and the batch's own, in the order in which the tile has them.
[[gnu::noinline]] inline void run_passage(const passage& way, const route& r, const sequences& s,
                                          const batch_piece& b) {
  const std::int64_t to_value = b.along ? b.value_size : b.values.pitch;
  const std::int64_t to_sequence = b.along ? b.values.pitch : b.value_size;
  plan_for<> p;
  p.inputs = r.inputs;
  p.tensors = r.tensors;
  p.count = r.count;
  std::byte* starts[max_operands];
  for (std::int64_t done = 0; done < b.places.count;) {
    share work{b.places.first + done * b.places.step,
               b.places.step == 1 || s.is_one_run() ? b.places.count - done : 1};
    const box taken = take_box(s.within, work);
    for (int i = 0; i < r.count; ++i) {
      const int own = r.operands[i];
      const bool is_tile = own == route::the_tile;
      p.operands[i].size = is_tile ? b.value_size : s.within.operands[own].size;
      p.operands[i].origin = 0;
      starts[i] = is_tile ? b.values.at + done * to_value : b.at[own] + taken.offset(s.within, own);
    }
    p.rank = 0;
    p.elements = 1;
    const auto add_axis = [&](const plan& from, int axis, std::int64_t extent, std::int64_t times,
                              std::int64_t in_tile) {
      if (extent == 1) return;
      for (int i = 0; i < r.count; ++i) {
        const int own = r.operands[i];
        p.operands[i].steps[p.rank] =
            own == route::the_tile ? in_tile : times * from.operands[own].steps[axis];
      }
      p.extents[p.rank++] = extent;
      p.elements *= extent;
    };
    if (!b.along) add_axis(s.between, 0, b.count, 1, to_sequence);
    std::int64_t values = 1;
    for (int axis = 0; axis < s.within.rank; values *= taken.extents[axis++])
      add_axis(s.within, axis, taken.extents[axis], b.places.step, values * to_value);
    if (b.along) add_axis(s.between, 0, b.count, 1, to_sequence);
    p.finish();
    way.walk(p, way.k, starts, {0, p.elements});
    done += values;
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
