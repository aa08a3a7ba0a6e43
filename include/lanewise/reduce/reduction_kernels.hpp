// All of a reduction that depends on the type of its values, and the choice of it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../call/arithmetic.hpp"
#include "../call/call.hpp"
#include "../codecs/quantized.hpp"
#include "../core/config.hpp"
#include "../lanes/narrow.hpp"
#include "across.hpp"
#include "batch.hpp"
#include "find.hpp"
#include "integer_output.hpp"
#include "kinds.hpp"
#include "statistics.hpp"
#include "wide.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct reduction_kernels {
  fold_traits traits;
  fold_kernels fold;
  int total_bits;                    // as integer_output::bits, or 0 for reals and wide totals
  put_kernel put = nullptr;          // for integer totals, or for the indices
  find_kernels find{};               // for an index
  bool (*divide)(batch&) = nullptr;  // turns sums into means; the result is a batch_function's
};

constexpr join join_of(reduce_op how) {
  return base_of(how) == reduce_op::sum       ? join::sum
         : base_of(how) == reduce_op::maximum ? join::maximum
                                              : join::minimum;
}

// Where a sum is not finite, the batch is summed again with its values scaled down.
template <class V>
bool divide_reals(batch& b) {
  using R = register_lanes<V>;
  const auto length = static_cast<held_type<V>>(b.length);
  R probe = 0;  // not finite if any mean is not
  const auto divide = [&](const R& sum) {
    const R average = sum / length;
    probe = probe + average;
    return average;
  };
  set_entries<R>(b, b.totals, divide, b.totals);
  if (!any_lane(is_not_finite(probe))) [[likely]] {
    return true;
  }
  if (b.spares == b.totals) return false;
  set_entries<R>(b, b.spare_row(1), [](const R& first) { return first; }, b.totals);
  set_entries<R>(b, b.spare_row(0), [] { return mean_factor; });
  adjust_values<R, rescaling::scaled>(b);
  b.fold(fold_on_lanes<V, join::sum>);
  const auto either = [=](const R& first, const R& scaled) {
    return select(is_not_finite(first), unscaled_mean(scaled / length), first);
  };
  set_entries<R>(b, b.totals, either, b.spare_row(1), b.totals);
  return true;
}

// Truncates. With 2^shift the least power of two from the length n up, and m the least integer
// above 2^(31 + shift) / n, |sum| / n is (|sum| * m) >> (31 + shift) for all |sum| below 2^31.
template <class B>
bool divide_integers(batch& b) {
  using R = register_lanes<ints<B>>;
  const int shift = bit_width(b.length - 1);
  const auto multiplier =
      static_cast<std::int32_t>((std::int64_t{1} << (31 + shift)) / b.length + 1);
  const auto quotient = [=](const R& sum) {
    const R size = greater_of(sum, -sum);
    // The product is unsigned, and may have its top bit set.
    const R whole = (upper_product<typename R::backend>(size + size, multiplier, 0) >> shift) &
                    static_cast<std::int32_t>(UINT32_MAX >> shift);
    return select(sum < 0, -whole, whole);
  };
  set_entries<R>(b, b.totals, quotient, b.totals);
  return true;
}

inline bool divide_wide(batch& b) {
  for (std::int64_t i = 0; i < b.count; ++i)
    set_value(b.totals, i, value_at<wide_total>(b.totals, i) / b.length);
  return true;
}

// For a tile of T, which is float, double or an integer of up to 32 bits.
template <class B, class T, reduce_op How>
inline constexpr reduction_kernels reduction_on_lanes = [] {
  constexpr join joined = join_of(How);
  using Usual =
      typename std::conditional_t<std::integral<T>, std::type_identity<ints<B>>,
                                  values_on<B, sizeof(T) == 8 ? in_doubles : in_floats>>::type;
  reduction_kernels k{traits_of_lanes<Usual>(std::floating_point<T> && joined == join::sum), {}, 0};
  if constexpr (sizeof(T) >= 4) {
    k.fold = fold_on_lanes<Usual, joined>;
    if constexpr (gives_index(How)) k.find = {&find_along<Usual>, &find_across<Usual>};
  } else {
    constexpr int unit = B::register_bytes / int{sizeof(T)};
    using Narrow = ints<narrow_backend<T, B, B::registers * unit>>;
    k.traits.value = sizeof(T);
    k.traits.narrowest = unit;
    if constexpr (joined == join::sum) {
      k.fold = {&narrow_sum_along<B, T>, &sum_across<Usual, term::value, plain<T>>,
                &merge_totals<Usual, joined>};
    } else {
      k.traits.total = sizeof(T);
      k.fold = fold_on_lanes<Narrow, joined>;
      if constexpr (gives_index(How))
        k.find = {&find_along<Narrow>, &find_across<Usual, T>, &fold_and_find<Narrow, joined>};
    }
  }
  using Result = std::conditional_t<gives_index(How) || (std::integral<T> && joined == join::sum),
                                    std::int32_t, T>;
  if constexpr (std::integral<Result>) {
    k.total_bits = integer_bits_of<plain<Result>>;
    k.put = &put_totals<B, Result>;
    if constexpr (How == reduce_op::mean) k.divide = &divide_integers<B>;
  } else if constexpr (How == reduce_op::mean) {
    k.divide = &divide_reals<Usual>;
  }
  return k;
}();

template <class B, class T, reduce_op How>
inline constexpr reduction_kernels wide_reduction = [] {
  using fold = wide_fold<T, join_of(How)>;
  reduction_kernels k{fold::traits, fold::kernels, 0};
  if constexpr (sizeof(T) < 4)
    k.fold.along = &wide_fold<T, join::sum, &narrow_sum_along<B, T>>::along;
  k.put = &put_totals<B, std::conditional_t<gives_index(How), std::int32_t, wide_total>>;
  if constexpr (gives_index(How)) k.find = {&wide_find<T, true>, &wide_find<T, false>};
  if constexpr (How == reduce_op::mean) k.divide = &divide_wide;
  return k;
}();

// T is what a tile holds: float, double, an integer type or whole_number. An integer value needs
// `value_bits`.
template <class B, class T, reduce_op How>
const reduction_kernels* kernels_for([[maybe_unused]] int value_bits,
                                     [[maybe_unused]] std::int64_t length) {
  if constexpr (!std::floating_point<T> && sizeof(T) > 4) {
    return &wide_reduction<B, T, How>;
  } else {
    if constexpr (std::integral<T> && join_of(How) == join::sum) {
      if (length >= std::int64_t{1} << (32 - value_bits)) return &wide_reduction<B, T, How>;
    }
    return &reduction_on_lanes<B, T, How>;
  }
}

template <class Format, class S = typename Format::storage>
concept stores_narrow_integers =
    (plain_integer<Format> || quantized_format<Format>) && sizeof(S) <= 2 && !std::same_as<S, bool>;

// A lone input of 8- or 16-bit integers, with no op, may be folded as it is stored, on lanes of its
// own width. A sum may be so if it is exact. Extremes and their indices may be so even if the call
// computes in reals, and only the results are then decoded, if the input keeps_order.
template <class B>
constexpr bool folds_stored(reduce_op how, lane_kind kind) {
  return B::width > 1 && (kind == lane_kind::integers || join_of(how) != join::sum);
}

// An empty input is left out: its extremes are infinities, which it cannot store.
inline bool keeps_order(const tensor& in) noexcept {
  return in.where->elements != 0 && (in.whole == nullptr || keeps_order(*in.whole));
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
