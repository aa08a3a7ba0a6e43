// A call on a few rows, as in decoding one token, would spend longer on its checks and its plan
// than on its elements. This recognises the plainly valid ones, which are a single pass.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/call.hpp"
#include "../call/overlap.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "kernel.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Beyond this, a plan costs little beside what it may gain.
inline constexpr std::int64_t small_call_elements = 8192;

// The axes of an output that are longer than 1, counted from the last, or -1.
struct two_axes {
  int column = -1;  // along which it is contiguous
  int row = -1;
};

// Says whether the call is valid, bar its scales, and the kernel can take all of it where it lies.
// If so, it fills in the pass. If not, the call may still be valid. On success, `k.run` is the loop
// to use.
//
// The call has one output, and nothing quantized per axis.
inline bool find_single_pass(const call& c, kernel& k, pass& p, std::int64_t* pitches) noexcept {
  const layout& out = c.result();
  const int rank = out.extents.rank();
  if (out.elements == 0 || !(c.tensors[0].where->extents == out.extents)) return false;
  two_axes axes;
  p.columns = p.rows = 1;
  for (int axis = 0; axis < rank; ++axis) {
    if (out.extents[axis] == 1) continue;
    const bool is_column = out.steps[axis] == 1;
    int& found = is_column ? axes.column : axes.row;
    if (found >= 0) return false;
    found = rank - 1 - axis;
    (is_column ? p.columns : p.rows) = out.extents[axis];
  }
  const bool is_short = k.prefers_registers(p.columns);
  if (p.columns < k.block && !is_short) return false;

  std::int64_t out_span = 0;
  bool any_in_place = false;
  for (int i = c.inputs; i >= 0; --i) {
    const layout& l = *c.tensors[i].where;
    const std::int64_t size = c.tensors[i].element_size;
    std::int64_t elements = 1;
    const auto stride_on = [&](int from_last, std::int64_t extent) -> std::int64_t {
      const int axis = l.extents.rank() - 1 - from_last;
      if (from_last < 0 || axis < 0 || l.extents[axis] != extent) return 0;
      elements *= extent;
      return l.steps[axis];
    };
    const std::int64_t column = stride_on(axes.column, p.columns);
    const std::int64_t row = stride_on(axes.row, p.rows);
    // Any other extent but 1 would show in the number of elements.
    if (l.elements != elements || l.extents.rank() > rank || row < 0) return false;
    p.sparse.constant |= operand_set{column == 0} << i & k.takes.constant;
    p.sparse.alternating |= operand_set{column == 2} << i & k.takes.alternating;
    if (column != p.sparse.stride(i)) return false;
    pitches[i] = row * size;

    const std::int64_t span = ((p.rows - 1) * row + (p.columns - 1) * column + 1) * size;
    if (i == c.inputs) {
      if (p.rows > 1 && row < p.columns) return false;
      out_span = span;
      continue;
    }
    const std::int64_t distance = distance_between(p.at[i], p.at[c.inputs]);
    const bool is_in_place = distance == 0 && column == 1 && pitches[i] == pitches[c.inputs] &&
                             size == c.tensors[c.inputs].element_size;
    if (!is_in_place && !are_apart(distance, span, out_span)) return false;
    any_in_place |= is_in_place;
  }
  const bool by_register = is_short && p.sparse.alternating == 0;
  if (!covers_row(by_register ? k.register_block : k.block, p.columns, any_in_place)) return false;
  if (by_register) k.run = k.run_by_register;
  p.pitches = pitches;
  return true;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
