// Carries out `reduce` on the CPU. The typed interface and workloads both end here.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../map/pipeline.hpp"
#include "across.hpp"
#include "batches.hpp"
#include "dense_rows.hpp"
#include "find.hpp"
#include "fold.hpp"
#include "kinds.hpp"
#include "wide.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// All of a reduction that depends on the type of its values.
struct reduction_kernels {
  fold_sizes sizes;
  fold_kernels fold;
  find_kernels find;  // for an index
  // Turns sums into means, if they are to be. With a length of 0, it makes the result of that.
  void (*finish)(std::byte* totals, std::int64_t count, std::int64_t length);
};

struct reduction {
  reduce_op how;
  const reduction_kernels* kernels;
  bool is_exact;
  int output_bits;  // its format_facts::integer_bits
  bool output_is_bool;
};

constexpr join join_of(reduce_op how) {
  return base_of(how) == reduce_op::sum       ? join::sum
         : base_of(how) == reduce_op::maximum ? join::maximum
                                              : join::minimum;
}

template <class V, reduce_op How>
[[gnu::flatten]] void finish_totals(std::byte* totals, std::int64_t count, std::int64_t length) {
  using T = typename V::value_type;
  using R = register_lanes<V>;
  for (std::int64_t i = 0; i < count; i += R::backend::width) {
    if (length == 0) {
      store_values(totals, i,
                   R{special_value<T>(How == reduce_op::maximum, join_of(How) != join::sum)});
    }
    if constexpr (How == reduce_op::mean)
      store_values(totals, i, load_values<R>(totals, i) / static_cast<T>(length));
  }
}

template <class V, reduce_op How>
inline constexpr reduction_kernels reduction_on_lanes = [] {
  reduction_kernels k{sizes_of_lanes<V>, fold_on_lanes<V, join_of(How)>, {}, nullptr};
  if constexpr (gives_index(How)) {
    k.find = find_on_lanes<V>;
  } else if constexpr (std::floating_point<typename V::value_type>) {
    k.finish = &finish_totals<V, How>;
  }
  return k;
}();

template <class T, reduce_op How, class Fold = wide_fold<T, join_of(How)>>
inline constexpr reduction_kernels wide_reduction{Fold::sizes, Fold::kernels, wide_find<T>::kernels,
                                                  nullptr};

// T is what a tile holds: float, double, std::int32_t, std::int64_t or whole_number. An integer
// value needs `value_bits`.
template <class B, class T, reduce_op How>
const reduction_kernels* kernels_for([[maybe_unused]] int value_bits,
                                     [[maybe_unused]] std::int64_t length) {
  if constexpr (std::floating_point<T>) {
    return &reduction_on_lanes<real_lanes<B, T>, How>;
  } else if constexpr (sizeof(T) > 4) {
    return &wide_reduction<T, How>;
  } else {
    if constexpr (How == reduce_op::sum) {
      if (length > std::int64_t{1} << (32 - value_bits)) return &wide_reduction<T, How>;
    }
    return &reduction_on_lanes<ints<B>, How>;
  }
}

// Writes the place of each sequence's first extreme.
inline void write_places(const batches& b, const reduction_kernels& k, const std::byte* extremes,
                         const integer_output& out) {
  std::byte* const places = b.spare_row(0);
  if (!b.along()) {
    __builtin_memset(places, 0xff, static_cast<std::size_t>(4 * b.padded_count()));
    b.each_piece(false, [&](const piece& p, const tile& values) {
      k.find.across(values, extremes, static_cast<std::int32_t>(p.first), places);
      return true;
    });
    for (std::int64_t i = 0; i < b.count(); ++i)
      out.put_bits(b.result(i), value_at<std::uint32_t>(places, i));
    return;
  }
  __builtin_memset(places, 0, static_cast<std::size_t>(b.count()));  // whether each was found
  std::int64_t missing = b.count();
  b.each_piece(false, [&](const piece& p, const tile& values) {
    for (std::int64_t i = 0; i < b.count(); ++i) {
      if (places[i] != std::byte{0}) continue;
      const std::int64_t found = k.find.along(values.row(i), p.count, extremes + i * k.sizes.total);
      if (found == p.count) continue;
      out.put_bits(b.result(i), static_cast<std::uint64_t>(p.first + found));
      places[i] = std::byte{1};
      --missing;
    }
    return missing != 0;
  });
}

inline void write_exactly(const batches& b, const reduction& r, const std::byte* totals) {
  const integer_output out{r.output_bits, r.output_is_bool};
  for (std::int64_t i = 0; i < b.count(); ++i) {
    out.put(b.result(i), r.kernels->sizes.total == 4
                             ? wide_total::of(value_at<std::int32_t>(totals, i))
                             : value_at<wide_total>(totals, i));
  }
}

// With nothing to fold, every result is the same. The output stands in for the inputs, which may
// have no address.
[[gnu::cold]] inline void write_empty_results(const fold_call& c, const reduction& r) {
  const tensor& written = c.tensors.tensors[c.tensors.inputs];
  const tensor both[] = {{written.where, written.element_size, nullptr, nullptr, {}}, written};
  const call own{both, 1, 1};
  std::byte* starts[4] = {c.starts[c.tensors.inputs], c.starts[c.tensors.inputs]};
  add_channel_starts(own, starts);
  const folding each{written.where->extents};
  const passages ways{1, {}, c.ways.sink};
  batches b{{own, each, ways, starts, c.which, c.arena, c.arena_bytes},
            r.kernels->sizes,
            usage::one_fold};
  while (b.next()) {
    if (!r.is_exact && (r.output_bits == 0 || r.how == reduce_op::mean)) {
      r.kernels->finish(b.spare_row(0), b.count(), 0);
      b.write_totals(b.spare_row(0));
      continue;
    }
    const integer_output out{r.output_bits, r.output_is_bool};
    const wide_total result = r.how == reduce_op::maximum   ? out.least
                              : r.how == reduce_op::minimum ? out.greatest
                                                            : wide_total{};
    for (std::int64_t i = 0; i < b.count(); ++i) out.put(b.result(i), result);
  }
}

// Whether a reduction can take the shortcut for dense rows: its totals are its results.
constexpr bool suits_dense_rows(reduce_op how, const passages& ways) {
  return how == base_of(how) && ways.sink.is_plain &&
         (ways.source.is_plain || ways.sum_source != nullptr);
}

LANEWISE_FOLDS void reduce_dense_rows(const dense_rows& all, const passages& ways,
                                      const fold_kernels& fold, std::byte* const* starts,
                                      const part& which) {
  const share own = even_share(all.rows, which);
  if (own.count == 0) return;
  std::byte* const totals = all.tile_of(starts, ways.sources, own).at;
  if (ways.source.is_plain) return fold.along({all.tile_of(starts, 0, own)}, totals);
  std::byte* at[max_inputs] = {};
  for (int i = 0; i < ways.sources; ++i) at[i] = all.tile_of(starts, i, own).at;
  ways.sum_source(ways.source.k, {at, all.length, own.count, all.pitches}, totals);
}

[[gnu::noinline]] inline void run_reduction(const fold_call& c, const reduction& r) {
  if (c.folded.length == 0) return write_empty_results(c, r);
  const reduction_kernels& k = *r.kernels;
  batches b{c, k.sizes, gives_index(r.how) ? usage::index : usage::one_fold};
  while (b.next()) {
    std::byte* const totals = b.fold(k.fold);
    if (r.how == reduce_op::mean) k.finish(totals, b.count(), b.length());
    if (gives_index(r.how)) {
      write_places(b, k, totals, {r.output_bits, false});
    } else if (r.is_exact) {
      write_exactly(b, r, totals);
    } else if (c.ways.sink.is_plain && b.result_step() == k.sizes.value) {
      __builtin_memcpy(b.result(0), totals, static_cast<std::size_t>(b.count() * k.sizes.value));
    } else {
      b.write_totals(totals);
    }
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
