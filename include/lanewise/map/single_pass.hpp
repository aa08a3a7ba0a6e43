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

// Whether a kernel can take each plane of a small call as one pass, and a plan would gain nothing.
template <int Capacity>
LANEWISE_FOLDS bool is_single_pass(const small_call<Capacity>& small, const kernel_traits& k,
                                   int inputs, int count, bool in_place,
                                   row_classes& classes) noexcept {
  // Joining short rows costs about as much as this many partial tails.
  constexpr std::int64_t most_padded_rows = 4;
  constexpr std::int64_t most_partial_rows = 32;
  const std::int64_t columns = small.columns();
  const std::int64_t rows = small.all_rows();
  if (columns * rows > small_call_elements) {
    // One long row has only prefetching to gain.
    std::int64_t bytes = 0;
    for (int i = 0; i < count; ++i) bytes += small.sizes[i];
    if (rows != 1 || lesser(columns, prefetch_threshold) * bytes >= prefetch_threshold)
      return false;
  }
  classes =
      classify_rows(k, {small.sizes, inputs, count, count}, small.steps[0], columns, in_place);
  if (classes.staged != 0) return false;
  if (rows <= most_padded_rows) return true;
  return classes.by_register ? rows <= most_partial_rows || columns >= k.by_register->block
                             : k.covers(columns, in_place);
}

template <class B>
[[gnu::noinline]] void run_uneven_pass(const kernel& k, const operand_list& operands,
                                       const pass& p) {
  pass_runner<B>{k, operands}(p);
}

// `classes` must allow for `in_place`. It changes `starts`.
template <class B, int Capacity>
LANEWISE_FOLDS void run_single_pass(const small_call<Capacity>& small, const row_classes& classes,
                                    const kernel& k, std::byte** starts, int inputs, int count,
                                    bool in_place) {
  const std::int64_t columns = small.columns();
  const pass plane{starts,         columns,        alone(small.extents[1]),
                   small.steps[1], classes.sparse, nullptr,
                   false,          in_place};
  small.each_plane(starts, count, [&](std::byte* const*) LANEWISE_FOLDS_LAMBDA {
    if (classes.by_register) {
      k.run_by_register(k, plane);
    } else if (B::width == 1 ||
               (k.covers(columns, in_place) && columns < long_row_blocks * k.block)) {
      k.run(k, plane);
    } else {
      run_uneven_pass<B>(k, {small.sizes, inputs, count, count}, plane);
    }
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
