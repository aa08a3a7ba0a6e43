// Other arrangements of the same elements: reshaped, permuted, or with an axis dropped.
#pragma once

#include <cstdint>

#include "config.hpp"
#include "layout.hpp"
#include "quantization.hpp"
#include "shape.hpp"
#include "status.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Replaces one extent of -1 by whatever makes the given number of elements.
inline status infer_extent(shape& extents, std::int64_t elements) noexcept {
  for (int axis = 0; axis < extents.rank(); ++axis) {
    if (extents[axis] != -1) continue;
    extents[axis] = 1;
    const std::int64_t others = extents.elements();
    if (others != 0 && elements % others != 0) {
      return {errc::shape_mismatch, "cannot reshape {} elements into groups of {}", elements,
              others};
    }
    extents[axis] = others == 0 ? -1 : elements / others;
    break;
  }
  return extents.status();
}

// Finds the axis of `to` that numbers the same elements as the quantized axis of `from`.
inline status follow_channels(const shape& from, const shape& to, channel_map& map) noexcept {
  if (map.axis < 0) return {};
  if (map.step == 0 || from.elements() == 0 || from[map.axis] == 1) {
    map.axis = -1;
    return {};
  }
  std::int64_t outer = 1;
  for (int axis = 0; axis < map.axis; ++axis) outer *= from[axis];
  std::int64_t passed = 1;
  for (int axis = 0; axis < to.rank(); passed *= to[axis++]) {
    if (passed == outer && to[axis] == from[map.axis]) {
      map.axis = axis;
      return {};
    }
  }
  return {errc::invalid_quantization, "the reshape splits or merges the quantized axis {}",
          map.axis};
}

inline status reshape(layout& l, channel_map& map, shape to) noexcept {
  if (const status s = infer_extent(to, l.elements); !s.ok()) return s;
  if (to.elements() != l.elements) {
    return {errc::shape_mismatch, "cannot reshape {} elements to a shape of {}", l.elements,
            to.elements()};
  }
  // From the inside out, each new axis takes its extent from a run of evenly spaced elements.
  strides steps = layout{to, 1}.steps;
  int source = l.extents.rank();
  std::int64_t run = 1;
  std::int64_t step = 1;
  for (int axis = to.rank() - 1; axis >= 0 && l.elements != 0; --axis) {
    while (run % to[axis] != 0) {
      if (l.extents[--source] == 1) continue;
      if (run == 1) step = l.steps[source];
      if (l.steps[source] != step * run) {
        return {errc::invalid_shape,
                "cannot reshape without a copy: axis {} does not continue the axis inside it",
                source};
      }
      run *= l.extents[source];
    }
    steps[axis] = step;
    step *= to[axis];
    run /= to[axis];
  }
  if (const status s = follow_channels(l.extents, to, map); !s.ok()) return s;
  l = {to, steps};
  return {};
}

inline status permute(layout& l, channel_map& map, const index_list& order) noexcept {
  const int rank = l.extents.rank();
  if (order.length() != rank) {
    return {errc::invalid_argument, "a permutation of rank {} was given {} axes", rank,
            order.length()};
  }
  shape extents;
  strides steps;
  bool taken[max_rank] = {};
  const int quantized_axis = map.axis;
  for (int axis = 0; axis < rank; ++axis) {
    int source = 0;
    if (const status s = normalize_axis(order[axis], rank, source); !s.ok()) return s;
    if (taken[source]) return {errc::invalid_argument, "the permutation repeats axis {}", source};
    taken[source] = true;
    extents.push_back(l.extents[source]);
    steps.push_back(l.steps[source]);
    if (source == quantized_axis) map.axis = axis;
  }
  l = {extents, steps};
  return {};
}

// Repeats the elements along new leading axes, and along axes of extent 1, by steps of 0.
inline status broadcast(layout& l, channel_map& map, const shape& to) noexcept {
  if (const status s = to.status(); !s.ok()) return s;
  const int shift = to.rank() - l.extents.rank();
  if (shift < 0) {
    return {errc::shape_mismatch, "cannot broadcast rank {} to rank {}", l.extents.rank(),
            to.rank()};
  }
  strides steps;
  for (int axis = 0; axis < to.rank(); ++axis) {
    const std::int64_t extent = axis < shift ? 1 : l.extents[axis - shift];
    if (extent != 1 && extent != to[axis]) {
      return {errc::shape_mismatch, "cannot broadcast extent {} to {} on axis {}", extent, to[axis],
              axis};
    }
    steps.push_back(extent == 1 ? 0 : l.steps[axis - shift]);
  }
  if (map.axis >= 0 && l.extents[map.axis] == 1) map.step = 0;
  if (map.axis >= 0) map.axis += shift;
  l = {to, steps};
  return {};
}

// Keeps one index of an axis, and removes the axis. `offset` is that of the new first element.
inline status drop_axis(layout& l, channel_map& map, std::int64_t axis, std::int64_t index,
                        std::int64_t& offset) noexcept {
  int dropped = 0;
  if (const status s = normalize_axis(axis, l.extents.rank(), dropped); !s.ok()) return s;
  const std::int64_t extent = l.extents[dropped];
  if (index < -extent || index >= extent) {
    return {errc::out_of_bounds, "index {} is out of bounds on axis {}, of extent {}", index,
            dropped, extent};
  }
  if (index < 0) index += extent;
  // The strides of an empty tensor are not checked for overflow.
  if (l.elements != 0) offset = index * l.steps[dropped];
  if (map.axis == dropped && map.scales != nullptr) {
    map.scales += index * map.step;
    if (map.zero_points != nullptr) map.zero_points += index * map.step;
  }
  if (map.axis >= dropped) map.axis = map.axis == dropped ? -1 : map.axis - 1;
  l.erase(dropped);
  return {};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
