// The geometry of a call that folds: which axes run within one sequence and which between
// sequences, each operand's steps on them, and whether kernels should work along or across.
//
// For example, [8, 49, 576] to [8, 1, 576] has 4,608 sequences of 49 values. `within` is one axis
// of 49, and `between` is 576 and then 8. Neighbouring sequences are neighbours in memory, so the
// kernels work across.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/call.hpp"
#include "../call/plan.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "checks.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr int max_fold_operands = 3 * (max_inputs + 1);

// Some axes of a call, innermost first. An axis is merged into the one before it wherever every
// operand continues there. Axes of extent 1 pad the list to two.
struct axis_list {
  int rank = 0;
  std::int64_t elements = 1;
  std::int64_t extents[max_rank];
  std::uint8_t axes[max_rank];  // the call's axis whose steps apply
};

// It borrows the call's layouts. Operands are numbered as in a plan.
class sequences {
 public:
  axis_list within;   // the values of one sequence, in their order; none if it is empty
  axis_list between;  // from one sequence to another; a "line" of them lies on the first axis
  int operands;
  int output;
  bool along = true;       // how the kernels work; see tile
  bool crosswise = false;  // the largest input is laid out for the other way

  // The output is not empty.
  sequences(const call& c, const folding& f) noexcept
      : operands{c.count()}, output{c.inputs}, folded_{f.axes} {
    for (int i = 0; i < c.count(); ++i) add_operands(c.tensors[i], i, f.whole.rank());
    for (int axis = f.whole.rank() - 1; axis >= 0; --axis) {
      const bool is_folded = (f.axes >> axis & 1U) != 0;
      if (f.whole[axis] != 1 && (!is_folded || f.length != 0))
        append(is_folded ? within : between, axis, f.whole[axis]);
    }
    pad(within);
    pad(between);
  }

  [[nodiscard]] LANEWISE_FOLDS std::int64_t length() const noexcept { return within.elements; }

  // Whether each operand has one step from value to value.
  [[nodiscard]] LANEWISE_FOLDS bool is_one_run() const noexcept { return within.extents[1] == 1; }

  // An operand's element size, and its step on an axis of a list, in bytes.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t size(int operand) const noexcept {
    return own_[operand].size;
  }
  [[nodiscard]] LANEWISE_FOLDS std::int64_t step(int operand, const axis_list& list,
                                                 int index = 0) const noexcept {
    return step_on(operand, list.axes[index]);
  }

  // Whether an operand has no gaps on the first axis of a list.
  [[nodiscard]] LANEWISE_FOLDS bool is_contiguous(int operand,
                                                  const axis_list& list) const noexcept {
    return list.extents[0] == 1 || step(operand, list) == size(operand);
  }

  // Whether an operand has a step on any axis of `within`.
  [[nodiscard]] LANEWISE_FOLDS bool varies_within(int operand) const noexcept {
    return (own_[operand].varies & folded_) != 0;
  }

  // Of an operand's element at an index of a list, in row-major order over its axes from `axis` on.
  // In bytes.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t offset(int operand, const axis_list& list,
                                                   std::int64_t index,
                                                   int axis = 0) const noexcept {
    if (index == 0) return 0;
    std::int64_t total = 0;
    for (; index >= list.extents[axis]; index /= list.extents[axis++])
      total += index % list.extents[axis] * step(operand, list, axis);
    return total + index * step(operand, list, axis);
  }

  // A plan over one of the lists.
  [[nodiscard]] plan_for<> plan_over(const call& c, const axis_list& list) const noexcept {
    plan_for<> p{c, {}, 0};
    p.rank = list.rank;
    p.elements = list.elements;
    for (int axis = 0; axis < list.rank && list.elements != 1; ++axis) {
      p.extents[axis] = list.extents[axis];
      for (int i = 0; i < operands; ++i) p.operands[i].steps[axis] = step(i, list, axis);
    }
    return p;
  }

  // Sets `along` and `crosswise` to suit the largest of the first `sources` inputs, and moves the
  // axis of `between` that suits it to the front. Kernels take `block` sequences at once across,
  // and `narrowest` values along.
  void choose_way(const call& c, int sources, std::int64_t block, std::int64_t narrowest) noexcept {
    int largest = 0;
    for (int i = 1; i < sources; ++i) {
      if (c.tensors[i].where->elements > c.tensors[largest].where->elements) largest = i;
    }
    const std::int64_t wide = block < least_across ? least_across : block;
    const std::int64_t value_step =
        length() == 1 ? size(largest) : magnitude(step(largest, within));
    const auto step_of = [&](int axis) { return magnitude(step(largest, between, axis)); };
    int longest = 0;   // or the first that is wide
    int closest = -1;  // among those with a shorter step than the values have
    for (int axis = 0; axis < between.rank; ++axis) {
      if (between.extents[longest] < wide && between.extents[axis] > between.extents[longest])
        longest = axis;
      if (step_of(axis) != 0 && (step_of(axis) < value_step || value_step == 0) &&
          (closest < 0 || step_of(axis) < step_of(closest))) {
        closest = axis;
      }
    }
    const bool is_short = length() < short_sequence || length() < narrowest;
    const bool suits_across = closest >= 0 && between.extents[closest] >= wide;
    // Indices across are counted in 32 bits.
    along = length() > INT32_MAX ||
            !(suits_across || (is_short && between.extents[longest] >= least_transposed));
    const int side = closest >= 0 && (suits_across || !is_short) ? closest : longest;
    crosswise = along == (side == closest);
    const std::int64_t extent = between.extents[side];
    const std::uint8_t axis = between.axes[side];
    between.extents[side] = between.extents[0];
    between.axes[side] = between.axes[0];
    between.extents[0] = extent;
    between.axes[0] = axis;
  }

 private:
  // Shorter sequences are quicker to transpose than to fold one by one, if a line has so many.
  static constexpr std::int64_t short_sequence = 24;
  static constexpr std::int64_t least_transposed = 8;
  // Without SIMD too, work across should use each cache line that it reads.
  static constexpr std::int64_t least_across = 16;
  static constexpr std::uint8_t no_axis = max_rank;

  // Steps are worked out when they are needed. A table of them would take 2 KiB of stack.
  struct stepper {
    const std::int64_t* strides;  // from its first axis on
    std::uint16_t varies;         // an axis_set
    std::int8_t first_axis;       // for scales and zero points, the one on which they vary
    std::int8_t size;
  };
  static_assert(max_rank < 16);

  [[nodiscard]] LANEWISE_FOLDS std::int64_t step_on(int operand, int axis) const noexcept {
    const stepper& s = own_[operand];
    return (s.varies >> axis & 1) == 0 ? 0 : s.size * s.strides[axis - s.first_axis];
  }

  // An empty input has no address to step from.
  LANEWISE_FOLDS void add_operands(const tensor& t, int index, int rank) noexcept {
    const auto set = [&](int i, const std::int64_t* strides, axis_set varies, int first,
                         std::int64_t size) {
      own_[i] = {strides, static_cast<std::uint16_t>(varies), static_cast<std::int8_t>(first),
                 static_cast<std::int8_t>(size)};
    };
    const int first = rank - t.where->extents.rank();
    axis_set varies = 0;
    for (int axis = first; axis < rank && t.where->elements != 0; ++axis)
      varies |= axis_set{t.where->extents[axis - first] != 1} << axis;
    set(index, t.where->steps.begin(), varies, first, t.element_size);
    if (t.channels == nullptr) return;
    const int axis = first + t.channels->axis;
    varies &= t.channels->axis < 0 ? 0 : 1U << axis;
    set(operands++, &t.channels->step, varies, axis, 4);
    set(operands++, &t.channels->step, t.channels->zero_points == nullptr ? 0 : varies, axis, 4);
  }

  LANEWISE_FOLDS void append(axis_list& list, int axis, std::int64_t extent) const noexcept {
    const int last = list.rank - 1;
    bool continues = last >= 0;
    for (int i = 0; i < operands && continues; ++i)
      continues = step_on(i, axis) == step(i, list, last) * list.extents[last];
    list.elements *= extent;
    if (continues) {
      list.extents[last] *= extent;
    } else {
      list.axes[list.rank] = static_cast<std::uint8_t>(axis);
      list.extents[list.rank++] = extent;
    }
  }

  LANEWISE_FOLDS static void pad(axis_list& list) noexcept {
    for (; list.rank < 2; ++list.rank) {
      list.axes[list.rank] = no_axis;
      list.extents[list.rank] = 1;
    }
  }

  axis_set folded_;
  stepper own_[max_fold_operands];
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
