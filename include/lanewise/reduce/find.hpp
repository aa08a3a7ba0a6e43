// The kernels that find where a sequence first has its extreme.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/halving.hpp"
#include "../lanes/horizontal.hpp"
#include "along.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// `indices` has a std::int32_t for each sequence, which is negative until its extreme is found. The
// tile starts at the index `first`. The result says whether any may still be missing.
using find_kernel = bool (*)(const tile&, const std::byte* extremes, std::int32_t first,
                             std::byte* indices);

struct find_kernels {
  find_kernel along;
  find_kernel across;
  // If not null, it takes the place of both the fold and `along`, for whole rows of a register or
  // more.
  void (*whole_rows)(const tile&, std::byte* indices) = nullptr;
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

// The first column of a row that holds the extreme. If none does, it is `columns` or more.
template <class V, class T = held_type<V>>
LANEWISE_INLINE std::int64_t column_of(T extreme, const std::byte* row, std::int64_t columns) {
  using R = register_lanes<V>;
  using One = typename R::backend;
  std::int64_t i = 0;
  if constexpr (has_narrow_lanes<One>) {
    // The last register ends with the row, unless the row is shorter than one.
    const auto bits_at = [&](std::int64_t column) {
      return lane_bits<One>::of(load_values<R>(row, column) == extreme);
    };
    const auto lane = [](std::uint64_t bits) {
      return static_cast<unsigned>(__builtin_ctzll(bits)) / lane_bits<One>::per_lane;
    };
    const std::int64_t last = columns < One::width ? 0 : columns - One::width;
    for (; i < last; i += One::width) {
      if (const std::uint64_t bits = bits_at(i); bits != 0) return i + lane(bits);
    }
    const std::uint64_t bits = bits_at(last);
    return bits != 0 ? last + lane(bits) : columns;
  } else {
    const auto skip = [&]<class B>(const lanes<T, B>& extremes) LANEWISE_INLINE_LAMBDA {
      for (; B::width > 1 && i <= columns - B::width; i += B::width) {
        if (any_lane(is_extreme(load_values<lanes<T, B>>(row, i), extremes))) return;
      }
    };
    skip(V{extreme});
    skip(R{extreme});
    for (; i < columns; ++i) {
      const auto found = is_extreme(R{value_at<T>(row, i)}, R{extreme});
      if (first_lane(select(found, ints<One>{1}, 0)) != 0) break;
    }
    return i;
  }
}

template <class V>
[[gnu::noinline, gnu::flatten]] bool find_along(const tile& given, const std::byte* extremes,
                                                std::int32_t first, std::byte* indices) {
  const tile t = given;
  bool is_missing = false;
  for (std::int64_t r = 0; r < t.rows; ++r) {
    if (value_at<std::int32_t>(indices, r) >= 0) continue;
    const std::int64_t found =
        column_of<V>(value_at<held_type<V>>(extremes, r), t.row(r), t.columns);
    if (found < t.columns) [[likely]] {
      set_value(indices, r, static_cast<std::int32_t>(first + found));
    } else {
      is_missing = true;
    }
  }
  return is_missing;
}

// A row of narrow lanes is a few registers, and two loops over rows would double its cost.
template <class V, join Join>
[[gnu::noinline, gnu::flatten]] void fold_and_find(const tile& given, std::byte* indices) {
  const tile t = given;
  if (t.columns < register_lanes<V>::backend::width) __builtin_unreachable();
  for (std::int64_t r = 0; r < t.rows; ++r) {
    const auto extreme =
        extreme_lane < Join ==
        join::maximum > (extremes_of_row<V, Join>(t.row(r), t.columns, [](const auto&) {}));
    set_value(indices, r, static_cast<std::int32_t>(column_of<V>(extreme, t.row(r), t.columns)));
  }
}

// The tile and the extremes hold T, which V's lanes may be wider than.
template <class V, class T = held_type<V>>
[[gnu::noinline, gnu::flatten]] bool find_across(const tile& given, const std::byte* extremes,
                                                 std::int32_t first, std::byte* indices) {
  using B = typename V::backend;
  const tile t = given;
  for (std::int64_t next = 0; next < t.columns; next += B::width) {
    const std::int64_t column = lesser(next, t.columns - B::width);
    const std::int64_t offset = column * std::int64_t{sizeof(T)};
    const V extreme = load<T, B>(extremes + offset);
    ints<B> index = -1;
    for (auto r = static_cast<std::int32_t>(t.rows); r-- != 0;)
      index = select(is_extreme(load<T, B>(t.row(r) + offset), extreme), first + r, index);
    const auto before = load_values<ints<B>>(indices, column);
    store_values(indices, column, select(before < 0, index, before));
  }
  return true;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
