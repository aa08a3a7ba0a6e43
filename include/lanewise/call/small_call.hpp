// A call on a few rows, as in decoding one token, would spend longer on its checks and its plan
// than on its elements. This is the one place that recognises such a call, if it is plainly valid.
// It gives no errors: a call that it declines may well be valid, and takes the full checks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "call.hpp"
#include "overlap.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// With more elements than this in several rows, a plan costs little beside what it may gain.
inline constexpr std::int64_t small_call_elements = 8192;

// Keeps GCC from loading a number in one vector with its neighbour. That load would wait for the
// two stores to reach the cache, which takes a quarter of a small call.
LANEWISE_FOLDS std::int64_t alone(std::int64_t n) noexcept {
  if (!__builtin_constant_p(n)) __asm__("" : "+r"(n));
  return n;
}

// A call of up to Capacity tensors, none quantized per axis, as planes of rows of columns. It holds
// no address, so a workload finds it once and keeps it. The first columns of two float matrices
// [4, 100] give the extents {32, 4, 1}, and the steps {4, 4} and {400, 400}. No step is negative.
template <int Capacity>
struct small_call {
  static constexpr int axes = 3;

  std::int64_t extents[axes];                       // columns, rows, planes
  std::int64_t steps[axes][std::size_t{Capacity}];  // in bytes, for each tensor
  std::int64_t sizes[std::size_t{Capacity}];        // of an element

  [[nodiscard]] LANEWISE_FOLDS std::int64_t columns() const noexcept { return extents[0]; }
  [[nodiscard]] LANEWISE_FOLDS std::int64_t all_rows() const noexcept {
    return extents[1] * extents[2];
  }

  // The commonest case, which is short enough to inline: dense tensors of one shape are one row.
  LANEWISE_FOLDS bool find_row(const call& c) noexcept {
    const int count = c.count();
    const layout& out = c.result();
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) {
      if (!c.tensors[i].where->dense) return false;
    }
    extents[0] = out.elements;  // 0 for a view with an error
    extents[1] = extents[2] = 1;
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) {
      if (i != c.inputs && !(c.tensors[i].where->extents == out.extents)) return false;
      steps[0][i] = sizes[i] = c.tensors[i].element_size;
      steps[1][i] = steps[2][i] = 0;
      spans_[i] = out.elements * sizes[i];
    }
    return out.elements != 0;
  }

  // Any elementwise call whose axes merge into three.
  LANEWISE_FOLDS bool find(const call& c) noexcept { return find(c, c.result().extents, false); }

  // The inputs must broadcast to `whole`. With `keeps_rows`, the columns are its last axis and no
  // more, and the caller checks whether the output has that axis or folds it.
  LANEWISE_FOLDS bool find(const call& c, const shape& whole, bool keeps_rows) noexcept {
    const int count = c.count();
    const int rank = whole.length();
    int missing[std::size_t{Capacity}]{};  // of each tensor's leading axes
    bool has_rank = c.inputs == 0;         // some input
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) {
      const layout& l = *c.tensors[i].where;
      missing[i] = rank - l.extents.length();
      if (l.elements == 0 || missing[i] < 0 || (i >= c.inputs && missing[i] != 0)) return false;
      has_rank |= i < c.inputs && missing[i] == 0;
      steps[0][i] = sizes[i] = c.tensors[i].element_size;
      steps[1][i] = steps[2][i] = 0;
      spans_[i] = sizes[i];
    }
    extents[0] = extents[1] = extents[2] = 1;

    int used = 0;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const std::int64_t extent = whole[axis];
      std::int64_t next[std::size_t{Capacity}]{};
      bool is_given = c.inputs == 0;  // by some input
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) {
        const layout& l = *c.tensors[i].where;
        const int own = i >= c.inputs ? axis : axis - missing[i];
        const std::int64_t own_extent = own < 0 ? 1 : l.extents[own];
        if (own_extent == 1) continue;
        next[i] = l.steps[own] * c.tensors[i].element_size;
        // An output's step of 0 would be taken for a folded axis.
        if (own_extent != extent || next[i] < (i >= c.inputs ? 1 : 0)) return false;
        spans_[i] += next[i] * (extent - 1);
        is_given |= i < c.inputs;
      }
      if (extent == 1) {
        used += keeps_rows && used == 0 ? 1 : 0;
        continue;
      }
      if (!is_given) return false;
      bool merges = used > int{keeps_rows};
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i)
        merges = merges && next[i] == steps[used - 1][i] * extents[used - 1];
      if (merges) {
        extents[used - 1] *= extent;
        continue;
      }
      if (used == axes) return false;
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) steps[used][i] = next[i];
      extents[used++] = extent;
    }
    if (!keeps_rows && steps[1][c.inputs] == sizes[c.inputs]) transpose(count);
    return has_rank && is_nested(c.inputs, keeps_rows) &&
           (c.outputs == 1 || is_nested(count - 1, keeps_rows));
  }

  // Whether each output is aligned, and is apart from every other tensor or in an input's very
  // place. `starts` has the address of each tensor's first element.
  [[nodiscard]] LANEWISE_FOLDS bool suits(std::byte* const* starts, int inputs, int count,
                                          bool& in_place) const noexcept {
    in_place = false;
#pragma GCC unroll 2
    for (int out = inputs; out < count; ++out) {
      const auto below_size = static_cast<std::uintptr_t>((sizes[out] - 1) & ~sizes[out] & 7);
      if ((reinterpret_cast<std::uintptr_t>(starts[out]) & below_size) != 0) return false;
#pragma GCC unroll 8
      for (int i = 0; i < out; ++i) {
        const std::int64_t distance = distance_between(starts[i], starts[out]);
        if (are_apart(distance, spans_[i], spans_[out])) continue;
        if (distance != 0 || i >= inputs || sizes[i] != sizes[out] ||
            steps[0][i] != steps[0][out] || steps[1][i] != steps[1][out] ||
            steps[2][i] != steps[2][out]) {
          return false;
        }
        in_place = true;
      }
    }
    return true;
  }

  // Calls visit(starts) for each plane, and moves `starts` on as it goes.
  template <class Visit>
  LANEWISE_FOLDS void each_plane(std::byte** starts, int count, const Visit& visit) const {
    for (std::int64_t left = extents[2];;) {
      visit(starts);
      if (--left == 0) return;
      for (int i = 0; i < count; ++i) starts[i] += alone(steps[2][i]);
    }
  }

 private:
  // Swaps the columns and the rows, for an output that is contiguous along its rows.
  LANEWISE_FOLDS void transpose(int count) noexcept {
    const auto swap = [](std::int64_t& left, std::int64_t& right) {
      const std::int64_t first = alone(left);
      left = alone(right);
      right = first;
    };
    swap(extents[0], extents[1]);
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) swap(steps[0][i], steps[1][i]);
  }

  // Whether each step of an output passes all that the ones before it reach.
  [[nodiscard]] LANEWISE_FOLDS bool is_nested(int out, bool may_fold) const noexcept {
    if (steps[0][out] != sizes[out] && !(may_fold && steps[0][out] == 0)) return false;
    const std::int64_t row = sizes[out] + steps[0][out] * (extents[0] - 1);
    if (extents[1] != 1 && steps[1][out] < row) return false;
    return extents[2] == 1 || steps[2][out] >= row + steps[1][out] * (extents[1] - 1);
  }

  std::int64_t spans_[std::size_t{Capacity}];  // in bytes, from each tensor's first element
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
