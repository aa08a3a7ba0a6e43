// Carries out `reduce` on the CPU. The typed interface and workloads both end here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "batches.hpp"
#include "integer_output.hpp"
#include "kinds.hpp"
#include "reduction_kernels.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct reduction {
  reduce_op how;
  bool is_exact;  // its totals go straight to an integer_output, and not through the sink
  integer_output output;
  const reduction_kernels* kernels = nullptr;

  // Whether a fold's totals are the output's elements already.
  [[nodiscard]] LANEWISE_FOLDS bool ends_with_fold(const tile_maps& ways) const noexcept {
    return how == base_of(how) &&
           (is_exact ? kernels->total_bits == output.bits && !output.is_bool : ways.sink.is_plain);
  }

  // Whether direct_rows::reduce can do it, for rows of this length.
  [[nodiscard]] LANEWISE_FOLDS bool is_direct(const tile_maps& ways,
                                              std::int64_t length) const noexcept {
    return ends_with_fold(ways) && length >= kernels->traits.narrowest &&
           (ways.source.is_plain || ways.sums.along != nullptr);
  }
};

// Writes the index of each sequence's first extreme. The kernels count in 32 bits. So in a longer
// sequence they count from the start of each piece, and an index is written as soon as it is found.
inline void write_indices(const batch& b, const reduction& r) {
  const reduction_kernels& k = *r.kernels;
  std::byte* const indices = b.spare_row(0);
  const bool is_long = b.length > INT32_MAX;
  __builtin_memset(indices, 0xff, static_cast<std::size_t>(4 * b.padded_count));
  b.each_piece(std::int64_t{1} << 30, [&](const piece& p, const tile& values) {
    const bool goes_on = (b.along ? k.find.along : k.find.across)(
        values, b.totals, is_long ? 0 : static_cast<std::int32_t>(p.first), indices);
    for (std::int64_t i = 0; is_long && i < b.count; ++i) {
      const auto found = value_at<std::int32_t>(indices, i);
      if (found < 0 || found == INT32_MAX) continue;
      r.output.put(b.output.row(i), p.first + found);
      set_value<std::int32_t>(indices, i, INT32_MAX);
    }
    return goes_on;
  });
  if (!is_long) k.put(indices, b.count, b.output, r.output);
}

// A batch_function, whose argument is a reduction.
inline bool reduce_batch(batch& b, const void* argument) {
  const reduction& r = *static_cast<const reduction*>(argument);
  const reduction_kernels& k = *r.kernels;
  if (k.find.whole_rows != nullptr && b.along && b.is_held() && b.length >= k.traits.narrowest &&
      b.length <= INT32_MAX) {
    k.find.whole_rows(b.held, b.spare_row(0));
    k.put(b.spare_row(0), b.count, b.output, r.output);
    return true;
  }
  b.fold(k.fold);
  if (k.divide != nullptr && !k.divide(b)) return false;
  if (gives_index(r.how)) {
    write_indices(b, r);
  } else if (r.is_exact) {
    k.put(b.totals, b.count, b.output, r.output);
  } else if (b.context->ways.sink.is_plain && (b.output.pitch == k.traits.total || b.count == 1)) {
    __builtin_memcpy(b.output.at, b.totals, static_cast<std::size_t>(b.count * k.traits.total));
  } else {
    b.write_totals();
  }
  return true;
}

// The same for sequences of no values. Plain integers get their limits where reals get infinities.
[[gnu::cold]] inline bool reduce_empty_batch(batch& b, const void* argument) {
  const reduction& r = *static_cast<const reduction*>(argument);
  const bool is_real = !r.is_exact && (r.output.bits == 0 || r.how == reduce_op::mean);
  const bool is_maximum = r.how == reduce_op::maximum;
  const bool is_minimum = r.how == reduce_op::minimum;
  const std::uint64_t exponent = r.kernels->traits.total == 4 ? 0x7f800000U : 0x7ff0000000000000U;
  const std::uint64_t lowest_bit = exponent & (0 - exponent);
  const std::uint64_t bits = r.how == reduce_op::mean ? exponent + lowest_bit / 2  // NaN
                             : is_maximum             ? 2 * exponent + lowest_bit  // -infinity
                             : is_minimum             ? exponent
                                                      : 0;
  for (std::int64_t i = 0; i < b.count; ++i) {
    if (!is_real) {
      r.output.put(b.output.row(i), is_minimum ? wide_total{UINT64_MAX, 0, 0}
                                               : wide_total::of(is_maximum ? r.output.least() : 0));
    } else if (r.kernels->traits.total == 4) {
      set_value(b.totals, i, static_cast<std::uint32_t>(bits));
    } else {
      set_value(b.totals, i, bits);
    }
  }
  if (is_real) b.write_totals();
  return true;
}

// The extreme of a small window, as in max pooling, is an elementwise op over slices of the input,
// one for each place in the window. The slices are read side by side, and more of them than this
// would be more streams than a prefetcher follows.
inline constexpr std::int64_t largest_window = 32;

// Says whether the call is of that kind, with contiguous lines, and if so, carries it out.
[[gnu::noinline]] inline bool reduce_windows(const fold_call& c, const sequences& all,
                                             const reduction& r) {
  const axis_list& between = all.between;
  const std::int64_t line = between.extents[0];
  if (all.length() > largest_window || line < r.kernels->traits.narrowest ||
      !all.is_contiguous(0, between) || !all.is_contiguous(1, between) ||
      between.elements / line < c.which.count) {
    return false;
  }
  std::byte* slices[largest_window];
  for (std::int64_t i = 0; i < all.length(); ++i)
    slices[i] = c.starts[0] + all.offset(0, all.within, i);
  // Each run of the kernel takes the lines on the second axis of `between`.
  const std::int64_t height = between.extents[1];
  const std::int64_t pitches[] = {all.step(0, between, 1), all.step(1, between, 1)};
  for (share left = even_share(between.elements / line, c.which); left.count != 0;) {
    const std::int64_t row = left.first % height;
    const std::int64_t rows = lesser(left.count, height - row);
    const auto offset = [&](int i) {
      return row * pitches[i] + all.offset(i, between, left.first / height, 2);
    };
    r.kernels->fold.slices(slices, all.length(), offset(0), pitches[0],
                           {c.starts[1] + offset(1), pitches[1], line, rows});
    left = {left.first + rows, left.count - rows};
  }
  return true;
}

template <class B>
[[gnu::noinline]] void run_reduction(const fold_call& c, const reduction& r) {
  sequences all{c.tensors, c.folded};
  const bool is_empty = c.folded.length == 0;
  if (!small_code && !is_empty && r.kernels->fold.slices != nullptr && c.ways.source.is_plain &&
      r.ends_with_fold(c.ways) && reduce_windows(c, all, r)) {
    return;
  }
  batches{c, all, r.kernels->traits, gives_index(r.how) ? usage::index : usage::one_fold}.run<B>(
      is_empty ? &reduce_empty_batch : &reduce_batch, &r);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
