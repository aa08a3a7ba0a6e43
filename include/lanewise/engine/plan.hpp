// The order in which to walk an input and an output together. It knows no types and no addresses.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/quantization.hpp"
#include "../core/shape.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// One side of a call.
struct operand {
  const layout* where;
  std::int64_t element_size;
  const channel_map* channels;  // null unless it is quantized per axis
};

// A place, or a step, in all that is walked: bytes of each tensor, and entries of its channel map.
struct offsets {
  std::int64_t in;
  std::int64_t out;
  std::int64_t in_channel;
  std::int64_t out_channel;

  LANEWISE_INLINE void add(const offsets& step, std::int64_t times) noexcept {
    in += step.in * times;
    out += step.out * times;
    in_channel += step.in_channel * times;
    out_channel += step.out_channel * times;
  }

  friend bool operator==(const offsets&, const offsets&) = default;
};

// The output is written in rising order of address, over as few axes as the layouts allow.
struct plan {
  struct axis {
    std::int64_t extent;
    offsets step;
  };

  axis axes[max_rank];  // innermost first: the columns, then the rows
  int rank;             // at least 2
  offsets origin;
  std::int64_t elements;
  std::int64_t in_size;
  std::int64_t out_size;

  // The operands have one shape, and the output does not overlap itself.
  plan(const operand& in, const operand& out) noexcept
      : rank{0},
        origin{},
        elements{out.where->elements},
        in_size{in.element_size},
        out_size{out.element_size} {
    for (int i = out.where->extents.rank() - 1; i >= 0 && elements != 0; --i) {
      const std::int64_t extent = out.where->extents[i];
      if (extent == 1) continue;
      insert({extent,
              {in.where->steps[i] * in_size, out.where->steps[i] * out_size, channel_step(in, i),
               channel_step(out, i)}});
    }
    merge();
    if (rank == 0) axes[rank++] = {1, {in_size, out_size, 0, 0}};
    if (rank == 1) axes[rank++] = {1, {}};
  }

  // Whether one side, &offsets::in or &offsets::out, is walked without a gap from end to end.
  [[nodiscard]] bool is_dense(std::int64_t offsets::* side, std::int64_t size) const noexcept {
    for (int i = 0; i < rank; size *= axes[i++].extent) {
      if (axes[i].extent > 1 && axes[i].step.*side != size) return false;
    }
    return true;
  }

 private:
  static std::int64_t channel_step(const operand& side, int i) noexcept {
    return side.channels != nullptr && side.channels->axis == i ? side.channels->step : 0;
  }

  void insert(axis next) noexcept {
    if (next.step.out < 0) {
      origin.add(next.step, next.extent - 1);
      next.step.add(offsets{next.step}, -2);
    }
    int at = rank++;
    for (; at > 0 && axes[at - 1].step.out > next.step.out; --at) axes[at] = axes[at - 1];
    axes[at] = next;
  }

  void merge() noexcept {
    int kept = lesser(rank, 1);
    for (int i = 1; i < rank; ++i) {
      axis& inner = axes[kept - 1];
      offsets continued{};
      continued.add(inner.step, inner.extent);
      if (continued == axes[i].step) {
        inner.extent *= axes[i].extent;
      } else {
        axes[kept++] = axes[i];
      }
    }
    rank = kept;
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
