// Walks the tensors of a call together, over all axes but the call's own.
//
// Each place on those other axes is a column, which runs along the call's axis. Neighbouring
// columns make a sheet. For example, a [B, T, D] tensor along axis 1 has B sheets of D columns, and
// along axis 2 one sheet of B * T columns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "checks.hpp"
#include "transfer.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Whether to take a sheet's elements in lines across it. Lines follow the shorter step, unless they
// would be too short to pay for starting one.
inline bool goes_across(const grid& g, std::int64_t columns, std::int64_t length) noexcept {
  constexpr std::int64_t short_line = 16;
  if (lesser(columns, length) < short_line) return columns > length;
  return magnitude(g.across) < magnitude(g.along);
}

// For a call that has passed its checks, and none of whose tensors is empty.
class sheets {
 public:
  std::int64_t columns = 1;  // in all sheets together

  // With an axis, sheets lie where the first output's columns are closest together. With none,
  // columns are numbered in row-major order.
  void lay_out(const index_call& c) noexcept {
    tensors_ = c.inputs + c.outputs;
    for (int i = 0; i < tensors_; ++i) {
      const channel_map* const map = c.tensors[i].channels;
      const void* const scales = map == nullptr ? nullptr : map->scales;
      first_[i] = {
          {c.starts[i], c.tensors[i].element_size, 0, step_of(c, 2 * i, c.axis)},
          {static_cast<std::byte*>(const_cast<void*>(scales)), 4, 0, step_of(c, 2 * i + 1, c.axis)},
          c.formats[i]};
    }
    const shape& whole = c.extents(c.inputs);
    for (int axis = whole.rank() - 1; axis >= 0; --axis) {
      if (axis != c.axis && whole[axis] != 1) append(c, axis, whole[axis]);
    }
    for (int axis = 1; axis < rank_ && c.axis >= 0; ++axis) {
      const int out = 2 * c.inputs;
      if (magnitude(axes_[axis].steps[out]) >= magnitude(axes_[0].steps[out])) continue;
      const other_axis closer = axes_[axis];
      axes_[axis] = axes_[0];
      axes_[0] = closer;
    }
    if (rank_ == 0) axes_[rank_++] = {1, {}};
    for (int i = 0; i < 2 * tensors_; ++i) grid_of(first_, i).across = axes_[0].steps[i];
  }

  // Calls visit(sheets, columns) for each sheet of a share of the columns, with a sheet for each
  // tensor. Sheets are cut to be no wider than `widest`.
  template <class Visit>
  LANEWISE_FOLDS void each(share work, std::int64_t widest, const Visit& visit) const {
    sheet at[3];
    while (work.count != 0) {
      const std::int64_t taken = lesser(lesser(locate(work.first, at), widest), work.count);
      visit(at, taken);
      work = {work.first + taken, work.count - taken};
    }
  }

 private:
  // Grids are numbered in pairs: a tensor's elements, then its scales.
  struct other_axis {
    std::int64_t extent;
    std::int64_t steps[6];
  };

  static grid& grid_of(sheet* all, int index) noexcept {
    return index % 2 == 0 ? all[index / 2].elements : all[index / 2].scales;
  }

  static std::int64_t step_of(const index_call& c, int index, int axis) noexcept {
    const tensor& t = c.tensors[index / 2];
    if (axis < 0 || t.where->extents[axis] == 1) return 0;
    if (index % 2 == 0) return t.where->steps[axis] * t.element_size;
    return t.channels != nullptr && t.channels->axis == axis ? 4 * t.channels->step : 0;
  }

  // Adds an axis, or merges it into the one before if every grid continues there.
  void append(const index_call& c, int axis, std::int64_t extent) noexcept {
    other_axis& added = axes_[rank_] = {extent, {}};
    other_axis& before = axes_[rank_ == 0 ? 0 : rank_ - 1];
    bool continues = rank_ != 0;
    for (int i = 0; i < 2 * tensors_; ++i) {
      added.steps[i] = step_of(c, i, axis);
      continues = continues && added.steps[i] == before.steps[i] * before.extent;
    }
    columns *= extent;
    if (continues) before.extent *= extent;
    if (!continues) ++rank_;
  }

  // Sets `at` to a column, and says how many are left in its sheet.
  std::int64_t locate(std::int64_t column, sheet* at) const noexcept {
    for (int i = 0; i < tensors_; ++i) at[i] = first_[i];
    const std::int64_t left = axes_[0].extent - (column == 0 ? 0 : column % axes_[0].extent);
    for (const other_axis* axis = axes_; column != 0; column /= axis++->extent) {
      for (int i = 0; i < 2 * tensors_; ++i)
        grid_of(at, i).at += column % axis->extent * axis->steps[i];
    }
    return left;
  }

  int tensors_ = 0;
  int rank_ = 0;
  sheet first_[3];
  other_axis axes_[max_rank];  // the one that sheets lie on comes first
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
