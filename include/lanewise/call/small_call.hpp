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

// A call of up to Capacity tensors, none quantized per axis, as planes of rows of columns. It holds
// no address, so a workload finds it once and keeps it. The first columns of two float matrices
// [4, 100] give the extents {32, 4, 1}, and the steps {4, 4} and {400, 400}.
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
    const layout& out = c.result();
    extents[0] = out.elements;  // 0 for a view with an error
    extents[1] = extents[2] = 1;
    const int count = c.count();
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) {
      const layout& l = *c.tensors[i].where;
      if (!l.dense || (i != c.inputs && !(l.extents == out.extents))) return false;
      steps[0][i] = sizes[i] = c.tensors[i].element_size;
      steps[1][i] = steps[2][i] = lowest_[i] = 0;
      end_[i] = out.elements * sizes[i];
    }
    return out.elements != 0;
  }

  // Any elementwise call whose axes merge into three.
  LANEWISE_FOLDS bool find(const call& c) noexcept { return find(c, c.result().extents, false); }

  // The inputs must broadcast to `whole`. With `keeps_rows`, the columns are its last axis and no
  // more, and the caller checks whether the output has that axis or folds it.
  LANEWISE_FOLDS bool find(const call& c, const shape& whole, bool keeps_rows) noexcept {
    const int count = c.count();
    const int rank = whole.rank();
    std::int64_t found[std::size_t{Capacity}];  // of each tensor's elements
    int input_rank = c.inputs == 0 ? rank : 0;
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) {
      const layout& l = *c.tensors[i].where;
      if (l.elements == 0 || (i >= c.inputs && l.extents.rank() != rank)) return false;
      if (i < c.inputs && l.extents.rank() > input_rank) input_rank = l.extents.rank();
      steps[0][i] = sizes[i] = c.tensors[i].element_size;
      steps[1][i] = steps[2][i] = lowest_[i] = 0;
      end_[i] = sizes[i];
      found[i] = 1;
    }
    if (input_rank != rank) return false;

    extents[0] = extents[1] = extents[2] = 1;
    int used = keeps_rows && rank != 0 && whole[rank - 1] == 1 ? 1 : 0;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const std::int64_t extent = whole[axis];
      if (extent == 1) continue;
      std::int64_t next[std::size_t{Capacity}]{};
      bool is_given = c.inputs == 0;  // by some input
      bool merges = used > int{keeps_rows};
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) {
        const layout& l = *c.tensors[i].where;
        const int own = axis - rank + l.extents.rank();
        next[i] = 0;
        if (own >= 0 && l.extents[own] == extent) {
          next[i] = l.steps[own] * sizes[i];
          (next[i] < 0 ? lowest_[i] : end_[i]) += next[i] * (extent - 1);
          found[i] *= extent;
          is_given |= i < c.inputs;
        }
        merges = merges && next[i] == steps[used - 1][i] * extents[used - 1];
      }
      if (!is_given || (!merges && used == axes)) return false;
      if (merges) {
        extents[used - 1] *= extent;
        continue;
      }
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) steps[used][i] = next[i];
      extents[used++] = extent;
    }
    if (!keeps_rows && steps[1][c.inputs] == sizes[c.inputs]) transpose(count);

#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) {
      // Any extent that is neither 1 nor that of `whole` shows in the number of elements.
      if (found[i] != c.tensors[i].where->elements) return false;
      if (i >= c.inputs && !is_nested(i, keeps_rows)) return false;
    }
    return true;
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
        if (distance >= end_[i] - lowest_[out] || distance <= lowest_[i] - end_[out]) continue;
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
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) starts[i] += steps[2][i];
    }
  }

 private:
  // Swaps the columns and the rows, for an output that is contiguous along its rows.
  LANEWISE_FOLDS void transpose(int count) noexcept {
    const auto swap = [](std::int64_t& a, std::int64_t& b) {
      const std::int64_t first = a;
      a = b;
      b = first;
    };
    swap(extents[0], extents[1]);
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) swap(steps[0][i], steps[1][i]);
  }

  // Whether each step of an output passes all that the ones before it reach.
  [[nodiscard]] LANEWISE_FOLDS bool is_nested(int out, bool may_fold) const noexcept {
    if (steps[0][out] != sizes[out] && !(may_fold && steps[0][out] == 0)) return false;
    const std::int64_t row = sizes[out] + steps[0][out] * (extents[0] - 1);
    const std::int64_t plane = row + magnitude(steps[1][out]) * (extents[1] - 1);
    return (extents[1] == 1 || magnitude(steps[1][out]) >= row) &&
           (extents[2] == 1 || magnitude(steps[2][out]) >= plane);
  }

  // The bytes that each tensor spans, from its first element.
  std::int64_t lowest_[std::size_t{Capacity}];
  std::int64_t end_[std::size_t{Capacity}];
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
