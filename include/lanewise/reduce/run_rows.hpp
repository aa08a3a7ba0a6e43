// Carries out softmax, log_softmax and the norms on the CPU: folds find the statistics of each row,
// and a last pass rescales it. The typed interface and workloads both end here.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "across.hpp"
#include "batches.hpp"
#include "fold.hpp"
#include "formulas.hpp"
#include "kinds.hpp"
#include "rescale.hpp"
#include "statistics.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Gives the terms of a piece, in the scratch tile.
inline tile terms_of(const batch& b, const fold_kernels& fold, const std::byte* centres,
                     const piece& p, const tile& values) {
  const tile terms = b.scratch(p);
  if (b.along) fold.along({values, centres, terms}, b.totals);
  for (std::int64_t r = 0; !b.along && r < p.count; r += leaf_rows) {
    const piece leaf{r, lesser(leaf_rows, p.count - r)};
    fold.across({b.part_of(values, leaf), centres, b.part_of(terms, leaf)}, false, {b.totals});
  }
  return terms;
}

// The last pass, a piece at a time. The kernel takes the weights only if it writes to the output.
// If `terms` is not null, the values have yet to be turned into that fold's terms.
[[gnu::noinline]] inline void write_pieces(const batch& b, rescale_kernel kernel,
                                           const statistics& s, const fold_kernels* terms) {
  const bool is_direct = b.output.at != nullptr;
  b.each_piece(is_direct ? b.length : b.context->layout.span, [&](const piece& p, tile values) {
    if (terms != nullptr) values = terms_of(b, *terms, s.centres, p, values);
    const tile weights[] = {b.part_of(b.weights[0], p), b.part_of(b.weights[1], p)};
    kernel(values, is_direct ? b.part_of(b.output, p) : b.scratch(p), s, weights);
    if (!is_direct) b.write(p, b.scratch(p));
    return true;
  });
}

// Sets spare row 0 to the greatest magnitude in each sequence. Magnitudes rise with their bits, of
// which Bits is the integer type.
template <class Bits>
[[gnu::cold]] void find_magnitudes(const batch& b) {
  std::byte* const found = b.spare_row(0);
  __builtin_memset(found, 0, static_cast<std::size_t>(b.spare_pitch));
  const auto take = [&](const piece&, const tile& t) {
    for (std::int64_t r = 0; r < t.rows; ++r) {
      for (std::int64_t column = 0; column < t.columns; ++column) {
        const Bits size = value_at<Bits>(t.row(r), column) << 1 >> 1;
        const std::int64_t sequence = b.along ? r : column;
        if (size > value_at<Bits>(found, sequence)) set_value(found, sequence, size);
      }
    }
    return true;
  };
  b.each_piece(b.length, take);
}

// V is lanes of float or double. A norm has 0 to 2 Weights. Only a workload's softmax TakesBeta.
template <class V, row_op How, int Weights, bool TakesBeta = false>
class rows_on {
 public:
  static constexpr fold_traits traits = traits_of_lanes<V>(true);
  static constexpr usage use = Weights == 0 ? usage::rescaled : usage::weighed;

  // A batch_function, whose argument is a double: the epsilon or the beta.
  static bool run(batch& b, const void* argument) {
    const double parameter = *static_cast<const double*>(argument);
    const statistics s{b.spare_row(1), b.spare_row(2), b.spare_row(3)};
    const fold_kernels* terms = nullptr;
    if constexpr (!is_norm(How)) {
      terms = find_for_softmax(b, s, parameter);
    } else if (!find_for_norm(b, s, static_cast<T>(parameter))) {
      return false;
    }
    constexpr rescaling last = How == row_op::log_softmax || How == row_op::layer_norm
                                   ? rescaling::centred
                                   : rescaling::scaled;
    if (b.along && b.output.at != nullptr && b.is_held()) {
      rescale_along<V, last, Weights>(b.held, b.output, s, b.weights);
    } else {
      write_pieces(b,
                   !b.along                 ? &rescale_across<V, last>
                   : b.output.at != nullptr ? &rescale_along<V, last, Weights>
                                            : &rescale_along<V, last>,
                   s, terms);
    }
    return true;
  }

 private:
  using T = typename V::value_type;
  using R = register_lanes<V>;

  template <class Formula, class... Row>
  LANEWISE_INLINE static void set(const batch& b, std::byte* to, const Formula& formula,
                                  const Row*... rows) {
    set_entries<R>(b, to, formula, rows...);
  }

  // Returns the `terms` of write_pieces. A rough maximum will do: the sign of a zero makes no
  // difference, and a NaN reaches the total through its own exponential.
  static const fold_kernels* find_for_softmax(batch& b, const statistics& s, double beta) {
    const fold_kernels& exponentials = fold_on_lanes<V, join::sum, term::exponential>;
    if (!temper(b, s, beta)) {
      b.fold(fold_on_lanes<V, join::rough_maximum>);
      set(b, s.centres, [](const R& x) { return softmax_centre(x); }, b.totals);
    }
    if constexpr (How == row_op::softmax) {
      // The exponentials take the place of the values, if there is room for them all.
      b.fold(exponentials, s.centres, b.home);
      set(b, s.scales, [](const R& x) { return softmax_scale(x); }, b.totals);
      if (b.home.at == nullptr) return &exponentials;
      b.held = b.home;
    } else {
      b.fold(exponentials, s.centres);
      set(b, s.shifts, [](const R& x) { return log_softmax_shift(x); }, b.totals);
      set(b, s.scales, [] { return 1; });
    }
    return nullptr;
  }

  // If there is a beta, this makes the values (x - extreme) * beta, whose centre is 0.
  static bool temper([[maybe_unused]] batch& b, [[maybe_unused]] const statistics& s,
                     [[maybe_unused]] double beta) {
    if constexpr (TakesBeta) {
      if (beta == 1) return false;
      const double factor = split_beta{beta}.factor;
      b.fold(factor < 0 ? fold_on_lanes<V, join::minimum> : fold_on_lanes<V, join::rough_maximum>);
      set(b, b.spare_row(0), [=](const R& x) { return softmax_centre(x * factor); }, b.totals);
      set(b, s.centres, [] { return 0; });
      b.beta = beta;
      adjust_values<V, rescaling::tempered>(b);
    }
    return TakesBeta;
  }

  // Sets `to` to the mean of each sequence's terms.
  template <term Term>
  LANEWISE_FOLDS static void find_means(const batch& b, std::byte* to, const std::byte* centres) {
    b.fold(fold_on_lanes<V, join::sum, Term>, centres);
    set(b, to, [length = static_cast<T>(b.length)](const R& x) { return x / length; }, b.totals);
  }

  // Finds the centres and the shifts, and leaves the mean squares in the place of the scales.
  static void find_moments(const batch& b, const statistics& s) {
    if constexpr (How == row_op::rms_norm) {
      find_means<term::square>(b, s.scales, nullptr);
    } else {
      find_means<term::value>(b, s.centres, nullptr);
      find_means<term::squared_deviation>(b, s.scales, s.centres);
      // Most batches have no use for the mean of the deviations.
      const auto is_large = [](const auto&... x) { return is_large_mean(x...); };
      if (!any_entry<R>(b, is_large, s.centres, s.scales))
        return set(b, s.shifts, [] { return 0; });
      find_means<term::deviation>(b, s.shifts, s.centres);
      const auto lost = [](const auto&... x) { return lost_by_mean(x...); };
      set(b, s.shifts, lost, s.centres, s.scales, s.shifts);
    }
  }

  LANEWISE_INLINE static R scale_of(const R& mean_square, const R& shift, const R& epsilon) {
    return norm_scale<R>(mean_square, How == row_op::rms_norm ? R{0} : shift, epsilon);
  }

  static bool find_for_norm(batch& b, const statistics& s, T epsilon) {
    const std::byte* const shifts = How == row_op::rms_norm ? s.scales : s.shifts;
    find_moments(b, s);
    if (any_entry<R>(
            b, [=](const R& x) { return needs_scaling(x, R{epsilon}); }, s.scales)) [[unlikely]] {
      return b.can_adjust() && find_scaled(b, s, shifts, epsilon);
    }
    const auto scale = [=](const R& x, const R& shift) { return scale_of(x, shift, epsilon); };
    set(b, s.scales, scale, s.scales, shifts);
    return true;
  }

  // Does the batch again. The rows that were right get a factor of 1, and so keep their bits.
  [[gnu::noinline]] static bool find_scaled(batch& b, const statistics& s, const std::byte* shifts,
                                            T epsilon) {
    std::byte* const factors = b.spare_row(0);
    find_magnitudes<std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>>(b);
    const auto factor_of = [=](const R& magnitude, const R& mean_square) {
      return select(needs_scaling(mean_square, R{epsilon}), norm_factor(magnitude, R{epsilon}), 1);
    };
    set(b, factors, factor_of, factors, s.scales);
    adjust_values<R, rescaling::scaled>(b);
    find_moments(b, s);
    const auto scale = [=](const R& x, const R& shift, const R& factor) {
      return scale_of(x, shift, scaled_epsilon(R{epsilon}, factor));
    };
    set(b, s.scales, scale, s.scales, shifts, factors);
    return true;
  }
};

// Softmax of one row whose length is between a block and a chunk, with the steps of rows_on in one
// function. For such a row, the calls between those steps would take longer than they do.
template <class V>
[[gnu::noinline, gnu::flatten]] void softmax_of_row(std::byte* x, std::byte* y,
                                                    std::int64_t length) {
  using R = register_lanes<V>;
  using T = held_type<V>;
  constexpr joiner<join::rough_maximum> greater_one;
  if (length < V::backend::width) __builtin_unreachable();
  const R greatest =
      halved(extremes_of_row<V, join::rough_maximum>(x, length, [](const auto&) {}), greater_one);
  std::byte entry[sizeof(R)];
  write_element(entry, first_lane(softmax_centre(greatest)));
  sum_rows<V, true>(tile_reader<V, term::exponential>{{{x}, entry, {y}}}, length, 1, entry);
  write_element(entry, first_lane(softmax_scale(R{read_element<T>(entry)})));
  rescale_rows<V, rescaling::scaled>({y, 0, length, 1}, {y}, {nullptr, nullptr, entry}, nullptr);
}

// A rows_on with its types erased.
struct row_kernels {
  fold_traits traits;
  usage use;
  batch_function run;
};

template <class Rows>
inline constexpr row_kernels row_kernels_of{Rows::traits, Rows::use, &Rows::run};

template <class B>
[[gnu::noinline]] void run_rows(const fold_call& c, const row_kernels& k, double parameter) {
  sequences all{c.tensors, c.folded};
  batches{c, all, k.traits, k.use}.run<B>(k.run, &parameter);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
