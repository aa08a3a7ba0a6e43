// The kernels that find where a sequence first has its extreme.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/halving.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct find_kernels {
  // The first such column of a row, or `columns`.
  std::int64_t (*along)(const std::byte* row, std::int64_t columns, const std::byte* extreme);
  // The same for each column, whose std::int32_t in `places` is negative until it is found. The
  // tile's first row has the place `first`.
  void (*across)(const tile&, const std::byte* extremes, std::int32_t first, std::byte* places);
};

// A sequence that has a NaN has that for its extreme, and nothing equals it.
template <class V>
LANEWISE_INLINE auto is_extreme(const V& x, const V& extreme) {
  if constexpr (std::integral<typename V::value_type>) {
    return x == extreme;
  } else {
    // Under -ffast-math, is_nan compares integers, and == may be true of a NaN.
    const auto nan = is_nan(x);
    const std::remove_const_t<decltype(nan)> equal{(x == extreme).raw};
    return (LANEWISE_FLAG(__FINITE_MATH_ONLY__) == 1 ? equal && !is_nan(extreme) : equal) || nan;
  }
}

template <class V>
[[gnu::noinline, gnu::flatten]] std::int64_t find_along(const std::byte* row, std::int64_t columns,
                                                        const std::byte* wanted) {
  using T = typename V::value_type;
  using R = register_lanes<V>;
  const T extreme = value_at<T>(wanted, 0);
  std::int64_t i = 0;
  if constexpr (V::backend::width > 1) {
    const auto skip = [&]<class B>(const lanes<T, B>& extremes) LANEWISE_INLINE_LAMBDA {
      for (; i <= columns - B::width; i += B::width) {
        const auto found = is_extreme(load_values<lanes<T, B>>(row, i), extremes);
        if (B::any_above(select(found, ints<B>{1}, 0).raw, 0)) return;
      }
    };
    skip(V{extreme});
    skip(R{extreme});
  }
  for (; i < columns; ++i) {
    const auto found = is_extreme(R{value_at<T>(row, i)}, R{extreme});
    if (first_lane(select(found, ints<typename R::backend>{1}, 0)) != 0) break;
  }
  return i;
}

template <class V>
[[gnu::noinline, gnu::flatten]] void find_across(const tile& given, const std::byte* extremes,
                                                 std::int32_t first, std::byte* places) {
  using I = ints<typename V::backend>;
  constexpr std::int64_t block = V::backend::width;
  const tile t = given;
  for (std::int64_t next = 0; next < t.columns; next += block) {
    const std::int64_t column = lesser(next, t.columns - block);
    const V extreme = load_values<V>(extremes, column);
    I place = -1;
    for (auto r = static_cast<std::int32_t>(t.rows); r-- != 0;)
      place = select(is_extreme(load_values<V>(t.row(r), column), extreme), first + r, place);
    const I before = load_values<I>(places, column);
    store_values(places, column, select(before < 0, place, before));
  }
}

template <class V>
inline constexpr find_kernels find_on_lanes{&find_along<V>, &find_across<V>};

}  // namespace lanewise::detail::inline LANEWISE_ISA
