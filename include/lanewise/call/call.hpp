// The tensors of a call, lowered to plain data, and their checks. Typed calls, workloads and OpenCL
// all start from this form.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/limits.hpp"
#include "../core/quantization.hpp"
#include "../core/shape.hpp"
#include "../core/status.hpp"
#include "overlap.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr int max_tensors = max_inputs + max_outputs;

// The operands of a call are its tensors, and then two more inputs for each tensor that is
// quantized per axis: its scales (float) and its zero points (int32), broadcast like any other.
inline constexpr int max_operands = 3 * max_tensors;

// A set of operands, with one bit for each.
using operand_set = std::uint32_t;

LANEWISE_FOLDS constexpr bool contains(operand_set set, int operand) noexcept {
  return (set >> operand & 1U) != 0;
}

template <std::size_t Count>
consteval operand_set set_of(const bool (&members)[Count]) {
  operand_set set = 0;
  for (std::size_t i = 0; i < Count; ++i) set |= operand_set{members[i]} << i;
  return set;
}

// The operand that holds the scales of one of so many tensors. Its zero points are the next.
LANEWISE_FOLDS constexpr int scales_operand(operand_set per_axis, int tensors, int index) noexcept {
  return tensors + 2 * __builtin_popcount(per_axis & ((1U << index) - 1));
}

// An input or an output. It borrows all that it points to.
struct tensor {
  const layout* where;
  std::int64_t element_size;
  const quantization* whole;    // null unless it is quantized as a whole
  const channel_map* channels;  // null unless it is quantized per axis
  integer_limits limits;        // of its elements, if it is quantized
  int integer_bits = 0;         // see format_facts
  int alignment = 1;            // that its address needs, if it is an output
};

// As a message names tensor `index` of a call: "input" if there is one, else "second input".
constexpr const char* tensor_name(int index, int inputs, int outputs) noexcept {
  constexpr const char* input_names[max_inputs] = {"first input",  "second input", "third input",
                                                   "fourth input", "fifth input",  "sixth input"};
  if (index < inputs) return inputs == 1 ? "input" : input_names[index];
  return outputs == 1 ? "output" : index == inputs ? "first output" : "second output";
}

struct call {
  const tensor* tensors;  // the inputs, then the outputs
  int inputs;
  int outputs;

  [[nodiscard]] LANEWISE_FOLDS int count() const noexcept { return inputs + outputs; }
  [[nodiscard]] LANEWISE_FOLDS const layout& result() const noexcept {
    return *tensors[inputs].where;
  }
  [[nodiscard]] LANEWISE_FOLDS operand_set per_axis() const noexcept {
    operand_set set = 0;
    for (int i = 0; i < count(); ++i) set |= operand_set{tensors[i].channels != nullptr} << i;
    return set;
  }
  [[nodiscard]] LANEWISE_FOLDS int operands() const noexcept {
    return scales_operand(per_axis(), count(), count());
  }
  [[nodiscard]] const char* name(int index) const noexcept {
    return tensor_name(index, inputs, outputs);
  }
};

inline int scales_operand(const call& c, int index) noexcept {
  return scales_operand(c.per_axis(), c.count(), index);
}

// Widens `common` to take in `next`, by NumPy's rules. Axes are counted in the wider of the two.
inline status broadcast_shapes(shape& common, const shape& next, const char* name) noexcept {
  const bool is_wider = next.rank() > common.rank();
  shape wide = is_wider ? next : common;
  const shape& narrow = is_wider ? common : next;
  const int shift = wide.rank() - narrow.rank();
  for (int axis = shift; axis < wide.rank(); ++axis) {
    const std::int64_t extent = narrow[axis - shift];
    if (extent == 1 || extent == wide[axis]) continue;
    if (wide[axis] != 1) {
      return {errc::shape_mismatch,
              "shapes do not broadcast on axis {}: the {} has {}, and those before it {}",
              axis,
              name,
              is_wider ? wide[axis] : extent,
              is_wider ? extent : wide[axis]};
    }
    wide[axis] = extent;
  }
  common = wide;
  return {};
}

inline bool broadcasts_to(const shape& own, const shape& whole) noexcept {
  const int shift = whole.rank() - own.rank();
  for (int axis = 0; axis < own.rank() && shift >= 0; ++axis) {
    if (own[axis] != 1 && own[axis] != whole[axis + shift]) return false;
  }
  return shift >= 0;
}

// The shape that a call's inputs broadcast to.
inline status broadcast_inputs(const call& c, shape& common) noexcept {
  common = c.tensors[0].where->extents;
  for (int i = 1; i < c.inputs; ++i) {
    const status s = broadcast_shapes(common, c.tensors[i].where->extents, c.name(i));
    if (!s.ok()) return s;
  }
  return {};
}

// All that can be known without addresses, bar the scales.
inline status check_layouts(const call& c) noexcept {
  // Mostly one input has the output's shape, and then nothing need be broadcast to see that.
  bool is_given = false;
  bool all_fit = true;
  for (int i = 0; i < c.count(); ++i) {
    const layout& l = *c.tensors[i].where;
    if (!l.error.ok()) return l.error;
    if (small_code || i == c.inputs) continue;
    const bool is_same = l.extents == c.result().extents;
    is_given |= is_same && i < c.inputs;
    all_fit &= is_same || (i < c.inputs && broadcasts_to(l.extents, c.result().extents));
  }
  if (!is_given || !all_fit) {
    shape common;
    status s = broadcast_inputs(c, common);
    for (int i = c.inputs; i < c.count() && s.ok(); ++i) {
      s = check_same_shape(common, c.inputs == 1 ? "input" : "broadcast of the inputs",
                           c.tensors[i].where->extents, c.name(i));
    }
    if (!s.ok()) return s;
  }
  for (int i = c.inputs; i < c.count() && c.result().elements != 0; ++i) {
    if (c.tensors[i].where->dense) continue;
    if (const status s = check_output_layout(*c.tensors[i].where, c.name(i)); !s.ok()) return s;
  }
  return {};
}

// For a call that is not empty, in which output `out` starts `distance` bytes after an earlier
// tensor. Inputs may overlap each other, and an output may be the very same view as an input.
inline status check_overlap(const call& c, int earlier, int out, std::int64_t distance,
                            bool may_be_in_place = true) noexcept {
  const tensor& other = c.tensors[earlier];
  const tensor& written = c.tensors[out];
  if (may_be_in_place && distance == 0 && earlier < c.inputs &&
      other.element_size == written.element_size && same_places(*other.where, *written.where)) {
    return {};
  }
  const overlap found = find_overlap(*other.where, other.element_size, *written.where,
                                     written.element_size, distance);
  if (found == overlap::none) return {};
  return refuse_overlap(found, c.name(earlier), c.name(out), distance);
}

// `starts` has the address of each tensor's element whose indices are all 0. Inputs may have any.
inline status check_alignment(const call& c, std::byte* const* starts) noexcept {
  for (int i = c.inputs; i < c.count(); ++i) {
    const auto unit = static_cast<std::uintptr_t>(c.tensors[i].alignment);
    const std::uintptr_t excess = reinterpret_cast<std::uintptr_t>(starts[i]) & (unit - 1);
    if (excess == 0) continue;
    return {errc::misaligned, "the {} is misaligned: {} bytes past a multiple of {}", c.name(i),
            excess, unit};
  }
  return {};
}

inline status check_overlaps(const call& c, std::byte* const* starts) noexcept {
  for (int out = c.inputs; out < c.count(); ++out) {
    for (int i = 0; i < out; ++i) {
      const status s = check_overlap(c, i, out, distance_between(starts[i], starts[out]));
      if (!s.ok()) return s;
    }
  }
  return {};
}

// A scale is checked only where it is used: a bit-for-bit copy accepts any. Of per-axis scales,
// this leaves the entries to check_channels.
inline status check_whole_scales(const call& c) noexcept {
  for (int i = 0; i < c.count(); ++i) {
    const tensor& t = c.tensors[i];
    if (t.whole == nullptr && t.channels == nullptr) continue;
    const quantization q = t.whole != nullptr ? *t.whole : quantization{1, 0, t.channels->rounding};
    if (const status s = check_quantization(q, t.limits, c.name(i)); !s.ok()) return s;
  }
  return {};
}

// All of the scales and zero points that a call uses.
inline status check_scales(const call& c) noexcept {
  status s = check_whole_scales(c);
  for (int i = 0; i < c.count() && s.ok() && c.result().elements != 0; ++i) {
    const tensor& t = c.tensors[i];
    // A reduction may have results and an empty input, whose arrays may then be empty too.
    if (t.channels == nullptr || t.where->elements == 0) continue;
    s = check_channels(*t.channels, 0, channel_count(*t.channels, t.where->extents), t.limits,
                       i < c.inputs, c.name(i));
  }
  return s;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
