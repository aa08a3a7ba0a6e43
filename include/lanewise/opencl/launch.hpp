// Cuts a plan into kernel launches. Most tensors need one.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../engine/plan.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// The kernel argument that takes an item's number to its place. Numbers have 32 bits, which GPUs
// divide far faster, and places have 64.
struct walk {
  // An axis beyond the first. The index so far is divided by the extent of the axis before, and the
  // quotient counts steps. Those are net of that whole axis, which spares the remainder.
  struct carry {
    offsets step;
    std::uint32_t multiplier;  // n / extent == (mul_hi(n, multiplier) + n) >> shift, below 2^31
    std::uint32_t shift;
  };

  offsets origin;
  offsets item_step;
  offsets element_step;  // inside an item
  carry carries[max_rank - 1];
  std::uint32_t carry_count;
  std::uint32_t items;
  std::uint32_t in_is_vector;  // an item's input is contiguous and aligned
  std::uint32_t unused;
};
static_assert(sizeof(walk) == 392, "kernel_text.hpp declares the same struct");

struct launch {
  bool wide;  // an item is an aligned vector of the output, and not one element
  walk items;
};

class launch_list {
 public:
  static constexpr std::int64_t default_item_limit = std::int64_t{1} << 30;

  // Below this many elements, a launch for the ends of the rows costs more than vectors save.
  static constexpr std::int64_t peeling_threshold = 1 << 14;

  // The plan is not empty, and counts from addresses that are aligned for vectors of `width`
  // elements. A width of 1 asks for no vectors.
  launch_list(const plan& p, std::int64_t width, std::int64_t item_limit = default_item_limit)
      : item_limit_{item_limit}, element_step_{p.axes[0].step} {
    const std::int64_t columns = p.axes[0].extent;
    const std::int64_t head = (-p.origin.out & (width * p.out_size - 1)) / p.out_size;
    const std::int64_t vectors = (columns - head) / width;
    const std::int64_t tail = columns - head - vectors * width;
    if (width == 1 || vectors <= 0 || !has_aligned_rows(p, &offsets::out, p.out_size, width) ||
        (head + tail != 0 && p.elements < peeling_threshold)) {
      add(p, false, false);
      return;
    }
    const plan body = columns_of(p, head, vectors, width);
    add(body, true,
        has_aligned_rows(p, &offsets::in, p.in_size, width) &&
            body.origin.in % (width * p.in_size) == 0);
    if (head != 0) add(columns_of(p, 0, head, 1), false, false);
    if (tail != 0) add(columns_of(p, columns - tail, tail, 1), false, false);
  }

  [[nodiscard]] const std::vector<launch>& all() const { return launches_; }

 private:
  // Whether the rows of one side are contiguous, and whole vectors apart.
  static bool has_aligned_rows(const plan& p, std::int64_t offsets::* side, std::int64_t size,
                               std::int64_t width) {
    return p.axes[0].step.*side == size &&
           std::all_of(p.axes + 1, p.axes + p.rank, [&](const plan::axis& axis) {
             return axis.step.*side % (width * size) == 0;
           });
  }

  static plan columns_of(plan p, std::int64_t first, std::int64_t count, std::int64_t spacing) {
    const offsets step = p.axes[0].step;
    p.origin.add(step, first);
    p.axes[0].extent = count;
    p.axes[0].step.add(step, spacing - 1);
    return p;
  }

  // NOLINTNEXTLINE(misc-no-recursion): each level halves the items
  void add(plan p, bool wide, bool in_is_vector) {
    std::int64_t items = 1;
    int outer = 0;
    for (int i = 0; i < p.rank; ++i) {
      items *= p.axes[i].extent;
      if (p.axes[i].extent > 1) outer = i;
    }
    if (items > item_limit_) {
      plan::axis& axis = p.axes[outer];
      const std::int64_t rest = axis.extent / 2;
      axis.extent -= rest;
      add(p, wide, in_is_vector);
      p.origin.add(axis.step, axis.extent);
      axis.extent = rest;
      return add(p, wide, in_is_vector);
    }
    walk w{};
    w.origin = p.origin;
    w.element_step = element_step_;
    w.items = static_cast<std::uint32_t>(items);
    w.in_is_vector = in_is_vector ? 1 : 0;
    const plan::axis* inner = nullptr;
    for (const plan::axis& axis : std::span{p.axes, p.axes + p.rank}) {
      if (axis.extent == 1) continue;
      if (inner == nullptr) w.item_step = axis.step;
      if (inner != nullptr) w.carries[w.carry_count++] = carry_between(*inner, axis);
      inner = &axis;
    }
    launches_.push_back({wide, w});
  }

  static walk::carry carry_between(const plan::axis& inner, const plan::axis& outer) {
    offsets step = outer.step;
    step.add(inner.step, -inner.extent);
    const auto extent = static_cast<std::uint64_t>(inner.extent);
    const std::uint64_t power = std::bit_ceil(extent);
    return {step, static_cast<std::uint32_t>(((power - extent) << 32) / extent + 1),
            static_cast<std::uint32_t>(std::countr_zero(power))};
  }

  std::int64_t item_limit_;
  offsets element_step_;
  std::vector<launch> launches_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
