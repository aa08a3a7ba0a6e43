// A call of this folder as plain data, and its checks. Typed calls and workloads both lower to it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/call.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/quantization.hpp"
#include "../core/shape.hpp"
#include "../core/status.hpp"
#include "kinds.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The tensors are in the order of the typed call's arguments.
struct index_call {
  int inputs;
  int outputs;
  tensor tensors[3];
  std::byte* starts[3];    // of each one's element whose indices are all 0
  const void* formats[3];  // see format_address
  part which{};
  int axis = -1;  // from 0, or -1 for none: each element is then a row of its own

  [[nodiscard]] LANEWISE_FOLDS call as_call() const noexcept { return {tensors, inputs, outputs}; }
  [[nodiscard]] LANEWISE_FOLDS const shape& extents(int index) const noexcept {
    return tensors[index].where->extents;
  }
  [[nodiscard]] LANEWISE_FOLDS bool is_empty() const noexcept {
    return tensors[inputs].where->elements == 0;
  }
  // A tensor's extent on the axis.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t length(int index) const noexcept {
    return axis < 0 ? 1 : extents(index)[axis];
  }
};

inline status differ_on_axis(int axis, const char* first, std::int64_t first_extent,
                             const char* second, std::int64_t second_extent) noexcept {
  return {errc::shape_mismatch,
          "shapes differ on axis {}: the extent of the {} is {}, and of the {} {}",
          axis,
          first,
          first_extent,
          second,
          second_extent};
}

// For gather and scatter.
inline status check_pick_shapes(const index_call& c, bool scatters) noexcept {
  const shape& out = c.extents(2);
  for (int axis = 0; axis < out.rank(); ++axis) {
    for (int i = 0; i < 2 && axis != c.axis; ++i) {
      if (const std::int64_t extent = c.extents(i)[axis]; extent != 1 && extent != out[axis])
        return differ_on_axis(axis, i == 0 ? "input" : "indices", extent, "output", out[axis]);
    }
  }
  // The side that is not picked from has an element for each index. A lone input serves all.
  const std::int64_t listed = c.length(scatters ? 0 : 2);
  if (listed == c.length(1) || (scatters && listed == 1)) return {};
  return differ_on_axis(c.axis, scatters ? "input" : "output", listed, "indices", c.length(1));
}

inline status check_top_shapes(const index_call& c) noexcept {
  for (int axis = 0; axis <= c.axis; ++axis) {
    const std::int64_t extent = c.extents(1)[axis];
    if (axis != c.axis && c.extents(0)[axis] != extent)
      return differ_on_axis(axis, "input", c.extents(0)[axis], "values", extent);
    if (c.extents(2)[axis] != extent)
      return differ_on_axis(axis, "values", extent, "indices", c.extents(2)[axis]);
  }
  const std::int64_t length = c.length(0);
  if (c.length(1) > length) {
    return {errc::shape_mismatch, "k is {}, and the input has only {} elements on its last axis",
            c.length(1), length};
  }
  const int bits = c.tensors[2].integer_bits;
  if (bits >= 64 || (length - 1) >> (bits - 1) <= 0) return {};
  return {errc::overflow,
          "the indices' type is too narrow for top_k: it ends at {}, the input at {}",
          (std::int64_t{1} << (bits - 1)) - 1, length - 1};
}

// All that can be known without addresses, bar the scales. It sets the call's axis.
inline status check_index_layouts(index_call& c, index_op op, std::int64_t axis,
                                  bool indices_are_bool) noexcept {
  const int rank = c.extents(0).rank();
  c.axis = rank - 1;
  if (op == index_op::cumsum) return check_layouts(c.as_call());
  for (const tensor& t : c.tensors) {
    if (!t.where->error.ok()) return t.where->error;
  }
  const char* const name = index_op_names[static_cast<int>(op)];
  if (c.tensors[op == index_op::top_k ? 2 : 1].integer_bits == 0 || indices_are_bool)
    return {errc::unsupported, "the indices of {} must be plain integers", name};
  if (c.extents(1).rank() != rank || c.extents(2).rank() != rank) {
    return {errc::shape_mismatch,
            "the tensors of {} must have one rank, and have {}, {} and {}",
            name,
            rank,
            c.extents(1).rank(),
            c.extents(2).rank()};
  }
  status s = op == index_op::top_k ? check_top_shapes(c) : normalize_axis(axis, rank, c.axis);
  if (s.ok() && op != index_op::top_k) s = check_pick_shapes(c, op == index_op::scatter);
  for (int i = c.inputs; i < 3 && s.ok(); ++i) {
    const layout& out = *c.tensors[i].where;
    if (!out.dense && out.elements != 0) s = check_output_layout(out, c.as_call().name(i));
  }
  return s;
}

// The part, and the addresses. Only a cumsum may be in place.
inline status check_index_memory(const index_call& c, index_op op) noexcept {
  const call all = c.as_call();
  status s = c.which.status();
  if (s.ok() && !c.is_empty()) s = check_alignment(all, c.starts);
  for (int out = c.inputs; out < all.count(); ++out) {
    for (int i = 0; i < out && s.ok(); ++i) {
      if (c.tensors[i].where->elements == 0 || c.tensors[out].where->elements == 0) continue;
      s = check_overlap(all, i, out, distance_between(c.starts[i], c.starts[out]),
                        op == index_op::cumsum);
    }
  }
  return s;
}

// Both, for a call on views.
[[gnu::noinline]] inline status check_index_call(index_call& c, index_op op, std::int64_t axis,
                                                 bool indices_are_bool) noexcept {
  const status s = check_index_layouts(c, op, axis, indices_are_bool);
  return s.ok() ? check_index_memory(c, op) : s;
}

// Whether each element of the input has the same channel as the element of the first output that it
// goes to. Only then can two formats agree, so that bits are copied.
inline bool keeps_channels(const index_call& c) noexcept {
  const auto keeps = [&](const channel_map* map) {
    return map == nullptr || map->step == 0 || map->axis < 0 ||
           (map->axis != c.axis && c.extents(0)[map->axis] == c.extents(c.inputs)[map->axis]);
  };
  return keeps(c.tensors[0].channels) && keeps(c.tensors[c.inputs].channels);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
