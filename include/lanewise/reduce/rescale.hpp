// The kernels that end softmax and the norms; see formulas.hpp. All may work in place.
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
};

// `to` has the shape of `from`, and so have the weights and the biases, if the kernel takes any.
using rescale_kernel = void (*)(const tile& from, const tile& to, const statistics&,
                                const tile* weights);

// Unless `Centred`, the centres and the shifts are 0, and are not read. A row is whole blocks, then
// whole registers, then a last register that may overlap those. That one is computed first.
template <class V, bool Centred, int Weights>
[[gnu::noinline, gnu::flatten]] void rescale_along(const tile& given, const tile& given_to,
                                                   const statistics& s, const tile* weights) {
  using T = typename V::value_type;
  using R = register_lanes<V>;
  constexpr std::int64_t block = V::backend::width;
  constexpr std::int64_t unit = R::backend::width;
  const tile from = given;
  const tile to = given_to;
  const tile weight = Weights > 0 ? weights[0] : tile{};
  const tile bias = Weights > 1 ? weights[1] : tile{};
  const std::int64_t last = from.columns < unit ? 0 : from.columns - unit;
  const bool is_ragged = from.columns % unit != 0;
  for (std::int64_t r = 0; r < from.rows; ++r) {
    const T centre = Centred ? value_at<T>(s.centres, r) : 0;
    const T shift = Centred ? value_at<T>(s.shifts, r) : 0;
    const T scale = value_at<T>(s.scales, r);
    const auto result = [&]<class U>(std::int64_t i) LANEWISE_INLINE_LAMBDA {
      const U x = load_values<U>(from.row(r), i);
      const U y = Centred ? rescaled<U>(x, centre, shift, scale) : x * scale;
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

template <class V, bool Centred>
[[gnu::noinline, gnu::flatten]] void rescale_across(const tile& given, const tile& given_to,
                                                    const statistics& given_s, const tile*) {
  constexpr std::int64_t block = V::backend::width;
  const tile from = given;
  const tile to = given_to;
  const statistics s = given_s;
  const std::int64_t last = from.columns - block;
  for (std::int64_t r = 0; r < from.rows; ++r) {
    const auto result = [&](std::int64_t i) LANEWISE_INLINE_LAMBDA {
      const auto at = [i](const std::byte* row) { return load_values<V>(row, i); };
      return Centred ? rescaled(at(from.row(r)), at(s.centres), at(s.shifts), at(s.scales))
                     : at(from.row(r)) * at(s.scales);
    };
    const V end = result(last);
    for (std::int64_t i = 0; i < last; i += block) store_values(to.row(r), i, result(i));
    store_values(to.row(r), last, end);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
