// Cuts one part's share of a plan into boxes, each of which is a whole range on every axis.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/part.hpp"
#include "../core/quantization.hpp"
#include "../core/stack.hpp"
#include "../core/status.hpp"
#include "call.hpp"
#include "plan.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A run of elements, numbered in the order of a plan.
struct share {
  std::int64_t first;
  std::int64_t count;
};

// An even share of so many things.
LANEWISE_FOLDS share even_share(std::int64_t things, const part& which) noexcept {
  if (which.count == 1) return {0, things};
  const std::int64_t each = things / which.count;
  const std::int64_t surplus = things % which.count;
  return {each * which.index + lesser(which.index, surplus),
          each + (which.index < surplus ? 1 : 0)};
}

struct box {
  std::int64_t first[max_rank];
  std::int64_t extents[max_rank];

  // Of the box's first element, in bytes from the operand's start.
  [[nodiscard]] LANEWISE_FOLDS std::int64_t offset(const plan& p, int operand) const noexcept {
    std::int64_t total = p.operands[operand].origin;
    for (int axis = 0; axis < p.rank; ++axis)
      total += first[axis] * p.operands[operand].steps[axis];
    return total;
  }
};

// Takes the largest box off the front of a share. For example, elements 7 to 32 of rows of 10 give
// the last 3 of row 0, then rows 1 and 2, then the first 3 of row 3.
inline box take_box(const plan& p, share& work) noexcept {
  box b;
  std::int64_t position = work.first;
  std::int64_t taken = 1;
  bool grows = true;  // the box spans all of each axis so far
  for (int axis = 0; axis < p.rank; ++axis) {
    const std::int64_t extent = p.extents[axis];
    b.first[axis] = position == 0 ? 0 : position % extent;
    position = position == 0 ? 0 : position / extent;
    const std::int64_t left = extent - b.first[axis];
    b.extents[axis] = !grows ? 1 : taken * left <= work.count ? left : work.count / taken;
    grows = grows && b.extents[axis] == extent;
    taken *= b.extents[axis];
  }
  work = {work.first + taken, work.count - taken};
  return b;
}

// Where a part begins: at an even share, moved on to the first element in a new cache line.
[[gnu::noinline]] inline std::int64_t part_start(const plan& p, const std::byte* out,
                                                 std::int64_t index, std::int64_t parts) noexcept {
  std::int64_t start = p.elements / parts * index + lesser(index, p.elements % parts);
  if (start == 0) return 0;
  const std::int64_t step = p.operands[p.inputs].steps[0];
  std::uintptr_t line = 0;
  for (std::int64_t at = start - 1; at < p.elements;) {
    share one{at, 1};
    const box b = take_box(p, one);
    const auto address = reinterpret_cast<std::uintptr_t>(out + b.offset(p, p.inputs));
    if (at >= start && address / cache_line != line) return at;
    line = address / cache_line;
    const auto room = cache_line - static_cast<std::int64_t>(address % cache_line);
    at += lesser((room + step - 1) / step, p.extents[0] - b.first[0]);
  }
  return p.elements;
}

// `out` is the start of the first output.
LANEWISE_FOLDS share share_of(const plan& p, const std::byte* out, const part& which) noexcept {
  if (which.count == 1) return {0, p.elements};
  const std::int64_t first = part_start(p, out, which.index, which.count);
  return {first, part_start(p, out, which.index + 1, which.count) - first};
}

// Checks the per-axis scales that a share uses and no others, so that many parts together take no
// longer over it than one.
inline status check_channels_in(const call& c, const plan& p, share work) noexcept {
  while (work.count != 0) {
    const box b = take_box(p, work);
    for (int i = 0; i < p.tensors; ++i) {
      const channel_map* const map = c.tensors[i].channels;
      if (map == nullptr) continue;
      const int scales = scales_operand(c, i);
      std::int64_t first = map->step == 0 ? 0 : b.offset(p, scales) / (4 * map->step);
      std::int64_t count = 1;
      for (int axis = 0; axis < p.rank; ++axis) {
        const std::int64_t step = p.operands[scales].steps[axis];
        if (step != 0) count = b.extents[axis];
        if (step != 0 && step != 4 * map->step) first -= count - 1;
      }
      const status s =
          check_channels(*map, first, count, c.tensors[i].limits, i < c.inputs, c.name(i));
      if (!s.ok()) return s;
    }
  }
  return {};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
