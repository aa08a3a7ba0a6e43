// The kernels that turn each value of a tile into another, by the statistics of its sequence. They
// end softmax and the norms, and adjust values before a fold. All may work in place.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/halving.hpp"
#include "formulas.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Arrays with an entry for each sequence, and room up to a whole register.
struct statistics {
  std::byte* centres;
  std::byte* shifts;
  std::byte* scales;
  double beta = 1;
};

// What becomes of a value x; see formulas.hpp.
enum class rescaling : std::uint8_t {
  scaled,    // x * scale
  centred,   // rescaled(x, centre, shift, scale)
  tempered,  // by the centre and the beta
};

template <rescaling How, class V>
LANEWISE_INLINE V rescale(const V& x, const V& centre, const V& shift, const V& scale,
                          const split_beta& beta) {
  if constexpr (How == rescaling::scaled) {
    return x * scale;
  } else if constexpr (How == rescaling::centred) {
    return rescaled(x, centre, shift, scale);
  } else {
    return tempered<V>(x * beta.factor, centre, beta.gain);
  }
}

// `to` has the shape of `from`, and so have the weights and the biases, if the kernel takes any.
using rescale_kernel = void (*)(const tile& from, const tile& to, const statistics&,
                                const tile* weights);

// A row is whole blocks, then whole registers, then a last register that may overlap those. That
// one is computed first, while its values are still there.
template <class V, rescaling How, int Weights = 0>
LANEWISE_INLINE void rescale_rows(const tile& given, const tile& given_to,
                                  const statistics& given_s, const tile* weights) {
  using T = typename V::value_type;
  using R = register_lanes<V>;
  constexpr std::int64_t block = V::backend::width;
  constexpr std::int64_t unit = R::backend::width;
  const tile from = given;
  const tile to = given_to;
  const statistics s = given_s;
  const split_beta beta{s.beta};
  const tile weight = Weights > 0 ? weights[0] : tile{};
  const tile bias = Weights > 1 ? weights[1] : tile{};
  const std::int64_t last = from.columns < unit ? 0 : from.columns - unit;
  const bool is_ragged = from.columns % unit != 0;
  for (std::int64_t r = 0; r < from.rows; ++r) {
    const T centre = How != rescaling::scaled ? value_at<T>(s.centres, r) : 0;
    const T shift = How == rescaling::centred ? value_at<T>(s.shifts, r) : 0;
    const T scale = How != rescaling::tempered ? value_at<T>(s.scales, r) : 0;
    const auto result = [&]<class U>(std::int64_t i) LANEWISE_INLINE_LAMBDA {
      const U y = rescale<How, U>(load_values<U>(from.row(r), i), centre, shift, scale, beta);
      if constexpr (Weights == 0) {
        return y;
      } else if constexpr (Weights == 1) {
        return weigh_op{}(y, load_values<U>(weight.row(r), i));
      } else {
        return weigh_op{}(y, load_values<U>(weight.row(r), i), load_values<U>(bias.row(r), i));
      }
    };
    const R end = is_ragged ? result.template operator()<R>(last) : R {};
    std::int64_t i = 0;
    for (; i <= from.columns - block; i += block)
      store_values(to.row(r), i, result.template operator()<V>(i));
    if constexpr (block > unit) {
#pragma GCC unroll 1
      for (; i <= from.columns - unit; i += unit)
        store_values(to.row(r), i, result.template operator()<R>(i));
    }
    if (is_ragged) store_values(to.row(r), last, end);
  }
}

template <class V, rescaling How, int Weights = 0>
[[gnu::noinline, gnu::flatten]] void rescale_along(const tile& from, const tile& to,
                                                   const statistics& s, const tile* weights) {
  rescale_rows<V, How, Weights>(from, to, s, weights);
}

template <class V, rescaling How>
[[gnu::noinline, gnu::flatten]] void rescale_across(const tile& given, const tile& given_to,
                                                    const statistics& given_s, const tile*) {
  constexpr std::int64_t block = V::backend::width;
  const tile from = given;
  const tile to = given_to;
  const statistics s = given_s;
  const split_beta beta{s.beta};
  const std::int64_t last = from.columns - block;
  for (std::int64_t r = 0; r < from.rows; ++r) {
    const auto result = [&](std::int64_t i) LANEWISE_INLINE_LAMBDA {
      const auto at = [i](const std::byte* row, bool is_used) {
        return is_used ? load_values<V>(row, i) : V{};
      };
      return rescale<How>(at(from.row(r), true), at(s.centres, How != rescaling::scaled),
                          at(s.shifts, How == rescaling::centred),
                          at(s.scales, How != rescaling::tempered), beta);
    };
    const V end = result(last);
    for (std::int64_t i = 0; i < last; i += block) store_values(to.row(r), i, result(i));
    store_values(to.row(r), last, end);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
