// The order in which to walk the operands of a call together. It knows no types and no addresses.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/quantization.hpp"
#include "../core/shape.hpp"
#include "call.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A set of axes, with one bit for each.
using axis_set = std::uint32_t;

// The first output is written in rising order of address, over as few axes as the layouts allow.
// An operand that is broadcast along an axis has a step of 0 there. For example, floats of shape
// [2, 3, 8] plus a bias of [8] give the extents {8, 6}, and the steps {4, 32}, {4, 0} and {4, 32}.
//
// A plan borrows the room for its operands, so that a call pays only for those that it has.
struct plan {
  // All in bytes.
  struct operand {
    std::int64_t size;    // of an element
    std::int64_t origin;  // from the element whose indices are all 0 to the first one walked
    std::int64_t steps[max_rank];
  };

  int rank;  // at least 2
  int inputs;
  int tensors;
  int count;  // of operands
  std::int64_t elements;
  std::int64_t extents[max_rank];  // innermost first: the columns, then the rows
  operand* operands;

  // For a caller that fills it in.
  explicit plan(operand* room) noexcept : operands{room} {}

  // The call has passed check_layouts.
  plan(operand* room, const call& c) noexcept : elements{c.result().elements}, operands{room} {
    start(c);
    const layout& out = c.result();
    int order[max_rank];
    int kept = 0;
    for (int axis = out.extents.rank() - 1; axis >= 0 && elements != 0; --axis) {
      if (out.extents[axis] == 1) continue;
      int at = kept++;
      for (; at > 0 && magnitude(out.steps[order[at - 1]]) > magnitude(out.steps[axis]); --at)
        order[at] = order[at - 1];
      order[at] = axis;
    }
    for (int i = 0; i < kept; ++i) append(c, out.extents, order[i], out.steps[order[i]] < 0);
    finish();
  }

  // Walks some axes of a shape that all tensors broadcast to, in row-major order.
  plan(operand* room, const call& c, const shape& whole, axis_set axes) noexcept
      : elements{1}, operands{room} {
    start(c);
    for (int axis = whole.rank() - 1; axis >= 0; --axis) {
      if ((axes >> axis & 1U) == 0 || whole[axis] == 1) continue;
      append(c, whole, axis, false);
      elements *= whole[axis];
    }
    finish();
  }

  // Adds axes of extent 1, up to the least rank.
  LANEWISE_FOLDS void finish() noexcept {
    for (; rank < 2; ++rank) {
      extents[rank] = 1;
      for (int i = 0; i < count; ++i)
        operands[i].steps[rank] = rank == 0 && i < tensors ? operands[i].size : 0;
    }
  }

  [[nodiscard]] LANEWISE_FOLDS bool is_output(int index) const noexcept {
    return index >= inputs && index < tensors;
  }

 protected:
  // A copy would share the room; see plan_for.
  plan(const plan&) = default;
  plan& operator=(const plan&) = default;

 private:
  LANEWISE_FOLDS void start(const call& c) noexcept {
    rank = 0;
    inputs = c.inputs;
    tensors = c.count();
    count = c.operands();
    for (int i = 0; i < count; ++i) {
      operands[i].size = i < tensors ? c.tensors[i].element_size : 4;
      operands[i].origin = 0;
    }
  }

  // Adds an axis of `whole`, or merges it into the one before if every operand continues there.
  void append(const call& c, const shape& whole, int axis, bool backwards) noexcept {
    const std::int64_t extent = whole[axis];
    bool continues = rank > 0;
    const auto set = [&](int index, std::int64_t step) {
      operand& o = operands[index];
      if (backwards) o.origin += step * (extent - 1);
      o.steps[rank] = backwards ? -step : step;
      continues = continues && o.steps[rank] == o.steps[rank - 1] * extents[rank - 1];
    };
    for (int i = 0; i < tensors; ++i) {
      const tensor& t = c.tensors[i];
      const int own = axis - whole.rank() + t.where->extents.rank();
      const bool varies = own >= 0 && t.where->extents[own] != 1;
      set(i, varies ? t.where->steps[own] * t.element_size : 0);
      if (t.channels == nullptr) continue;
      const std::int64_t step = varies && t.channels->axis == own ? 4 * t.channels->step : 0;
      set(scales_operand(c, i), step);
      set(scales_operand(c, i) + 1, t.channels->zero_points == nullptr ? 0 : step);
    }
    if (continues) {
      extents[rank - 1] *= extent;
    } else {
      extents[rank++] = extent;
    }
  }
};

template <int Operands>
struct plan_room {
  plan::operand room[std::size_t{Operands}];
};

// A plan with room of its own.
template <int Operands = max_operands>
class plan_for : plan_room<Operands>, public plan {
 public:
  plan_for() noexcept : plan{this->room} {}
  explicit plan_for(const call& c) noexcept : plan{this->room, c} {}
  plan_for(const call& c, const shape& whole, axis_set axes) noexcept
      : plan{this->room, c, whole, axes} {}

  explicit plan_for(const plan& other) noexcept : plan{other} {
    __builtin_memcpy(this->room, operands, sizeof(operand) * static_cast<std::size_t>(count));
    operands = this->room;
  }
  plan_for(const plan_for& other) noexcept : plan_for{static_cast<const plan&>(other)} {}
  plan_for& operator=(const plan_for&) = delete;
  ~plan_for() = default;
};

// Follows the addresses of a call's tensors with those of its other operands. Inputs are never
// written, though one array holds all.
inline void add_channel_starts(const call& c, std::byte** starts) noexcept {
  static constexpr std::int32_t zero = 0;
  const auto address = [](const void* array) {
    return static_cast<std::byte*>(const_cast<void*>(array));
  };
  for (int i = 0; i < c.count(); ++i) {
    const channel_map* const map = c.tensors[i].channels;
    if (map == nullptr) continue;
    std::byte** const own = starts + scales_operand(c, i);
    own[0] = address(map->scales);
    own[1] = address(map->zero_points == nullptr ? &zero : map->zero_points);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
