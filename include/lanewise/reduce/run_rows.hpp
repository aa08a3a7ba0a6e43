// Carries out softmax, log_softmax and the norms on the CPU: folds find the statistics of each row,
// and a last pass rescales it. The typed interface and workloads both end here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "across.hpp"
#include "batches.hpp"
#include "dense_rows.hpp"
#include "fold.hpp"
#include "formulas.hpp"
#include "kinds.hpp"
#include "rescale.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct rescale_kernels {
  rescale_kernel along;
  rescale_kernel across;
  rescale_kernel along_with_weights;
  // If not null, the values have yet to be turned into this fold's terms.
  const fold_kernels* terms;
};

// Gives the terms of a piece, in the scratch tile.
inline tile terms_of(const batches& b, const fold_kernels& fold, const std::byte* centres,
                     const piece& p, const tile& values) {
  const tile terms = b.scratch(p);
  std::byte* const unused_totals = b.spare_row(1);
  if (b.along()) fold.along({values, centres, terms}, unused_totals);
  for (std::int64_t r = 0; !b.along() && r < p.count; r += leaf_rows) {
    const tile leaf{values.row(r), values.pitch, values.columns, lesser(leaf_rows, p.count - r)};
    fold.across({leaf, centres, {terms.row(r), terms.pitch}}, false, {unused_totals});
  }
  return terms;
}

[[gnu::noinline]] inline void write_rescaled(const fold_call& c, const batches& b,
                                             const rescale_kernels& k, const statistics& s) {
  const int weights = c.tensors.inputs - c.ways.sources;
  b.each_piece(!b.writes_directly(), [&](const piece& p, tile values) {
    if (k.terms != nullptr) values = terms_of(b, *k.terms, s.centres, p, values);
    if (!b.writes_directly()) {
      (b.along() ? k.along : k.across)(values, b.scratch(p), s, nullptr);
      b.write(p, b.scratch(p));
      return true;
    }
    tile others[2];
    for (int i = 0; i < weights; ++i) others[i] = b.tile_of(c.ways.sources + i, p);
    (b.along() ? k.along_with_weights : k.across)(values, b.tile_of(c.tensors.inputs, p), s,
                                                  others);
    return true;
  });
}

// V is lanes of float or double.
template <class V, row_op How>
class rows_on {
 public:
  [[gnu::noinline]] static void run(const fold_call& c, double epsilon) {
    batches b{c, sizes_of_lanes<V>, is_norm(How) ? usage::weighed : usage::rescaled};
    while (b.next()) {
      const statistics s{b.spare_row(0), b.spare_row(1), b.spare_row(2)};
      const rescale_kernels k{&rescale_along<V, centred, 0>, &rescale_across<V, centred>,
                              &rescale_along<V, centred, weights>, find(b, s, epsilon)};
      write_rescaled(c, b, k, s);
    }
  }

  // For a call whose passages are plain.
  [[gnu::noinline]] static void run_dense(const dense_rows& all, std::byte* const* starts,
                                          const part& which, double epsilon) {
    dense_batches b{all, starts, 1 + weights, which, sizeof(T)};
    while (b.next()) {
      const statistics s{b.spare_row(0), b.spare_row(1), b.spare_row(2)};
      find(b, s, epsilon);
      b.write(&rescale_along<V, centred, weights>, s);
    }
  }

 private:
  using T = typename V::value_type;
  using R = register_lanes<V>;
  static constexpr bool centred = How == row_op::log_softmax || How == row_op::layer_norm;
  static constexpr int weights = weights_of(How);

  // to[i] = formula(from[i]...), for each sequence of the batch.
  template <class Formula, class... From>
  [[gnu::flatten]] static void set(const auto& b, std::byte* to, const Formula& formula,
                                   const From*... from) {
    for (std::int64_t i = 0; i < b.padded_count(); i += R::backend::width)
      store_values(to, i, R{formula(load_values<R>(from, i)...)});
  }

  // Finds a batch's statistics, and returns what rescale_kernels::terms is to be.
  static const fold_kernels* find(auto& b, const statistics& s, [[maybe_unused]] double epsilon) {
    if constexpr (is_norm(How)) {
      find_for_norm(b, s, static_cast<T>(epsilon));
      return nullptr;
    } else {
      return find_for_softmax(b, s);
    }
  }

  // A rough maximum will do: the sign of a zero makes no difference, and a NaN reaches the total
  // through its own exponential.
  static const fold_kernels* find_for_softmax(auto& b, const statistics& s) {
    const fold_kernels& exponentials = fold_on_lanes<V, join::sum, term::exponential>;
    set(
        b, s.centres, [](const R& x) { return softmax_centre(x); },
        b.fold(fold_on_lanes<V, join::rough_maximum>));
    if constexpr (How == row_op::softmax) {
      bool kept = false;
      set(
          b, s.scales, [](const R& x) { return softmax_scale(x); },
          b.fold_and_keep(exponentials, s.centres, kept));
      return kept ? nullptr : &exponentials;
    } else {
      set(
          b, s.shifts, [](const R& x) { return log_softmax_shift(x); },
          b.fold(exponentials, s.centres));
      set(b, s.scales, [] { return 1; });
      return nullptr;
    }
  }

  // Sets `to` to the mean of each sequence's terms.
  template <term Term>
  static void find_means(auto& b, std::byte* to, const std::byte* centres) {
    set(
        b, to, [length = static_cast<T>(b.length())](const R& x) { return x / length; },
        b.fold(fold_on_lanes<V, join::sum, Term>, centres));
  }

  static void find_for_norm(auto& b, const statistics& s, T epsilon) {
    std::byte* const mean_squares = s.scales;
    if constexpr (How == row_op::rms_norm) {
      find_means<term::square>(b, mean_squares, nullptr);
      set(b, s.scales, [=](const R& x) { return norm_scale<R>(x, 0, epsilon); }, mean_squares);
    } else {
      find_means<term::value>(b, s.centres, nullptr);
      find_means<term::squared_deviation>(b, mean_squares, s.centres);
      // Most batches have no use for the mean of the deviations.
      R large_means = 0;
      const auto note = [&](const R& centre, const R& mean_square) {
        large_means = select(is_large_mean(centre, mean_square), 1, large_means);
        return 0;
      };
      set(b, s.shifts, note, s.centres, mean_squares);
      if (halved(large_means, joiner<join::sum>{}) != 0) {
        find_means<term::deviation>(b, s.shifts, s.centres);
        set(
            b, s.shifts, [](const auto&... x) { return lost_by_mean(x...); }, s.centres,
            mean_squares, s.shifts);
      }
      set(
          b, s.scales, [=](const R& x, const R& shift) { return norm_scale<R>(x, shift, epsilon); },
          mean_squares, s.shifts);
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
