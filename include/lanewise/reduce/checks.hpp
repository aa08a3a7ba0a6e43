// What a call folds, and whether it may. Typed calls, workloads and OpenCL
// use these checks in the place of check_layouts.
#pragma once

#include <cstdint>

#include "../call/arithmetic.hpp"
#include "../call/call.hpp"
#include "../call/plan.hpp"
#include "../core/config.hpp"
#include "../core/shape.hpp"
#include "../core/status.hpp"
#include "kinds.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct folding {
  shape whole;              // that the inputs broadcast to
  axis_set axes = 0;        // those that are folded
  std::int64_t length = 1;  // of the sequence of values behind each result
};

// `index_bits` is the output's format_facts::integer_bits, or 0 for bool.
inline status check_index(reduce_op how, int index_bits, std::int64_t length) noexcept {
  const char* const name = reduce_op_names[static_cast<int>(how)];
  if (index_bits == 0)
    return {errc::unsupported, "{} gives an index, and needs an output of plain integers", name};
  if (length == 0) return {errc::invalid_shape, "{} of an empty axis has no index", name};
  if (index_bits >= 64 || (length - 1) >> (index_bits - 1) == 0) return {};
  return {errc::overflow,
          "the output's type is too narrow for {}: it ends at {}, the indices at {}", name,
          (std::int64_t{1} << (index_bits - 1)) - 1, length - 1};
}

// Names the shape that the user probably meant: the axes whose extents the output has, in their
// order, and 1 on the others.
[[gnu::cold]] inline status refuse_rank(const shape& whole, const shape& out) noexcept {
  std::int64_t meant[max_rank] = {};
  for (int axis = 0, next = 0; axis < whole.rank(); ++axis)
    meant[axis] = next < out.rank() && out[next] == whole[axis] ? out[next++] : 1;
  constexpr const char* patterns[] = {
      "the input has rank 0, the output {}: give the output the shape []",
      "the input has rank 1, the output {}: give it a shape such as [{}], or rank 0",
      "the input has rank 2, the output {}: give it 1 on the folded axes, as in [{}, {}]",
      "the input has rank 3, the output {}: give it 1 on the folded axes, as in [{}, {}, {}]",
      "the input has rank 4, the output {}: give it 1 on the folded axes, as in [{}, {}, {}, {}]"};
  if (whole.rank() > 4) {
    return {errc::shape_mismatch,
            "the input has rank {}, the output {}: give it the input's shape, with 1 on the folded "
            "axes",
            whole.rank(), out.rank()};
  }
  return {errc::shape_mismatch,
          patterns[whole.rank()],
          out.rank(),
          meant[0],
          meant[1],
          meant[2],
          meant[3]};
}

inline status check_reduction(const call& c, reduce_op how, int index_bits, folding& f) noexcept {
  for (int i = 0; i < c.count(); ++i) {
    if (!c.tensors[i].where->error.ok()) return c.tensors[i].where->error;
  }
  if (const status s = broadcast_inputs(c, f.whole); !s.ok()) return s;
  if (c.inputs > 1 && !f.whole.status().ok()) return f.whole.status();
  const layout& out = c.result();
  const char* const in_name = c.inputs == 1 ? "input" : "broadcast of the inputs";
  const bool folds_all = out.extents.rank() == 0;
  if (out.extents.rank() != f.whole.rank() && !folds_all) return refuse_rank(f.whole, out.extents);
  f.axes = 0;
  f.length = 1;
  for (int axis = 0; axis < f.whole.rank(); ++axis) {
    const std::int64_t kept = folds_all ? 1 : out.extents[axis];
    if (kept == f.whole[axis]) continue;
    if (kept != 1) {
      return {errc::shape_mismatch,
              "shapes differ on axis {}: the {} has {}, and the output {}, where 1 would fold it",
              axis,
              in_name,
              f.whole[axis],
              kept};
    }
    f.axes |= 1U << axis;
    // Only beside an empty axis can the others overflow.
    if (__builtin_mul_overflow(f.length, f.whole[axis], &f.length)) f.length = INT64_MAX;
  }
  if (gives_index(how)) {
    if (const status s = check_index(how, index_bits, f.length); !s.ok()) return s;
  }
  return out.dense || out.elements == 0 ? status{} : check_output_layout(out, "output");
}

constexpr ending ending_of(reduce_op how) {
  return gives_index(how) ? ending::located : ending::folded;
}

// For a reduction that has passed its checks. `starts` is as for check_overlaps. Only where nothing
// is folded may the output be an input.
inline status check_folded_overlaps(const call& c, const folding& f,
                                    std::byte* const* starts) noexcept {
  if (f.length == 0 || c.result().elements == 0) return {};
  for (int i = 0; i < c.inputs; ++i) {
    const std::int64_t distance = distance_between(starts[i], starts[c.inputs]);
    if (const status s = check_overlap(c, i, c.inputs, distance, f.length == 1); !s.ok()) return s;
  }
  return {};
}

// By its bits, which no compiler flag can take for granted.
constexpr bool is_finite_as_float(double x) {
  return (__builtin_bit_cast(std::uint64_t, x) & INT64_MAX) <=
         __builtin_bit_cast(std::uint64_t, double{__FLT_MAX__});
}

constexpr bool is_valid_epsilon(double x) { return is_finite_as_float(x) && x >= 0; }

inline status check_rows(const call& c, row_op how, std::int64_t axis, double epsilon,
                         folding& f) noexcept {
  if (const status s = check_layouts(c); !s.ok()) return s;
  const char* const name = row_op_names[static_cast<int>(how)];
  if (is_norm(how) && !is_valid_epsilon(epsilon)) {
    return {errc::invalid_argument, "the epsilon of {} is {}: it must be finite and not negative",
            name, static_cast<float>(epsilon)};
  }
  f.whole = c.result().extents;
  // Rank 0 is a row of one.
  const bool has_axes = f.whole.rank() != 0;
  int along = 0;
  if (const status s = normalize_axis(axis, has_axes ? f.whole.rank() : 1, along); !s.ok())
    return s;
  f.axes = has_axes ? 1U << along : 0;
  f.length = has_axes ? f.whole[along] : 1;
  return {};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
