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

// The operands of a call are its tensors, and then two more inputs for each tensor that is
// quantized per axis: its scales (float) and its zero points (int32), broadcast like any other.
inline constexpr int max_operands = 3 * max_tensors;

// The operand that holds a tensor's scales, if it has any. Its zero points are the next.
inline int scales_operand(const call& c, int tensor) noexcept {
  int operand = c.count();
  for (int i = 0; i < tensor; ++i) operand += c.tensors[i].channels != nullptr ? 2 : 0;
  return operand;
}

// A set of axes, with one bit for each.
using axis_set = std::uint32_t;

// The first output is written in rising order of address, over as few axes as the layouts allow.
// An operand that is broadcast along an axis has a step of 0 there.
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
  operand operands[max_operands];

  plan() = default;  // for a caller that fills it in

  // The call has passed check_layouts.
  explicit plan(const call& c) noexcept : elements{c.result().elements} {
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
    for (int i = 0; i < kept; ++i)
      append(c, order[i], out.extents[order[i]], out.steps[order[i]] < 0);
    finish();
  }

  // Walks some axes of a shape that all tensors broadcast to, in row-major order.
  plan(const call& c, const shape& whole, axis_set axes) noexcept : elements{1} {
    start(c);
    for (int axis = whole.rank() - 1; axis >= 0; --axis) {
      if ((axes >> axis & 1U) == 0 || whole[axis] == 1) continue;
      append(c, axis, whole[axis], false);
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

  // Of one element of each operand.
  [[nodiscard]] std::int64_t element_bytes() const noexcept {
    std::int64_t total = 0;
    for (int i = 0; i < count; ++i) total += operands[i].size;
    return total;
  }

  // Whether an operand is walked without a gap from end to end.
  [[nodiscard]] bool is_dense(int index) const noexcept {
    std::int64_t next = operands[index].size;
    for (int axis = 0; axis < rank; next *= extents[axis++]) {
      if (extents[axis] > 1 && operands[index].steps[axis] != next) return false;
    }
    return true;
  }

 private:
  LANEWISE_FOLDS void start(const call& c) noexcept {
    rank = 0;
    inputs = c.inputs;
    count = tensors = c.count();
    const auto set = [&](int index, std::int64_t size) {
      operands[index].size = size;
      operands[index].origin = 0;
    };
    for (int i = 0; i < tensors; ++i) {
      set(i, c.tensors[i].element_size);
      if (c.tensors[i].channels == nullptr) continue;
      set(count++, 4);
      set(count++, 4);
    }
  }

  // Adds an axis of the output, or merges it into the one before if every operand continues there.
  void append(const call& c, int axis, std::int64_t extent, bool backwards) noexcept {
    const layout& out = c.result();
    bool continues = rank > 0;
    const auto set = [&](int index, std::int64_t step) {
      operand& o = operands[index];
      if (backwards) o.origin += step * (extent - 1);
      o.steps[rank] = backwards ? -step : step;
      continues = continues && o.steps[rank] == o.steps[rank - 1] * extents[rank - 1];
    };
    for (int i = 0, next = tensors; i < tensors; ++i) {
      const tensor& t = c.tensors[i];
      const int own = axis - out.extents.rank() + t.where->extents.rank();
      const bool varies = own >= 0 && t.where->extents[own] != 1;
      set(i, varies ? t.where->steps[own] * t.element_size : 0);
      if (t.channels == nullptr) continue;
      const std::int64_t step = varies && t.channels->axis == own ? 4 * t.channels->step : 0;
      set(next++, step);
      set(next++, t.channels->zero_points == nullptr ? 0 : step);
    }
    if (continues) {
      extents[rank - 1] *= extent;
    } else {
      extents[rank++] = extent;
    }
  }
};

// Follows the addresses of a call's tensors with those of its other operands. Inputs are never
// written, though one array holds all.
inline void add_channel_starts(const call& c, std::byte** starts) noexcept {
  static constexpr std::int32_t zero = 0;
  const auto address = [](const void* array) {
    return static_cast<std::byte*>(const_cast<void*>(array));
  };
  for (int i = 0, next = c.count(); i < c.count(); ++i) {
    const channel_map* const map = c.tensors[i].channels;
    if (map == nullptr) continue;
    starts[next++] = address(map->scales);
    starts[next++] = address(map->zero_points == nullptr ? &zero : map->zero_points);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
