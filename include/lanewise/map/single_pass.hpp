// Runs a small call (see call/small_call.hpp) straight from its tensors: no plan, no tiles.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/small_call.hpp"
#include "../core/config.hpp"
#include "kernel.hpp"
#include "pass_runner.hpp"
#include "row_classes.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Whether a plan would gain nothing. One long row has only prefetching to gain.
template <int Capacity>
LANEWISE_FOLDS bool is_worth_no_plan(const small_call<Capacity>& small, int count) noexcept {
  if (small.all_rows() != 1) return small.columns() * small.all_rows() <= small_call_elements;
  std::int64_t bytes = 0;
#pragma GCC unroll 8
  for (int i = 0; i < count; ++i) bytes += small.sizes[i];
  return small.columns() < prefetch_threshold && small.columns() * bytes < prefetch_threshold;
}

// Whether a kernel can take each plane of a small call as one pass, and if so, in which way.
template <int Capacity>
LANEWISE_FOLDS bool is_single_pass(const small_call<Capacity>& small, const kernel_traits& k,
                                   int inputs, int count, bool in_place,
                                   row_classes& classes) noexcept {
  // Joining short rows costs about as much as this many partial tails.
  constexpr std::int64_t most_padded_rows = 4;
  constexpr std::int64_t most_partial_rows = 32;
  const std::int64_t columns = small.columns();
  classes =
      classify_rows(k, {small.sizes, inputs, count, count}, small.steps[0], columns, in_place);
  if (classes.staged != 0 || !is_worth_no_plan(small, count)) return false;
  if (classes.by_register)
    return columns >= k.by_register->block || small.all_rows() <= most_partial_rows;
  return small.all_rows() <= most_padded_rows || k.covers(columns, in_place);
}

// It changes `k` and `starts`.
template <class B, int Capacity>
LANEWISE_FOLDS void run_single_pass(const small_call<Capacity>& small, const row_classes& classes,
                                    kernel& k, std::byte** starts, int inputs, int count,
                                    bool in_place) {
  if (classes.by_register) k.use_registers();
  const pass_runner<B> run{k, {small.sizes, inputs, count, count}};
  const pass plane{starts,  small.columns(), small.extents[1], small.steps[1], classes.sparse,
                   nullptr, false,           in_place};
  small.each_plane(starts, count, [&](std::byte* const*) { run(plane); });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
