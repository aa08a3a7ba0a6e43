// A fold turns each sequence into one total: it makes a term of each value, and joins the terms.
// Here are the terms, the ways to join them, and a fold's kernels with their types erased.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/halving.hpp"
#include "../ops/maximum.hpp"
#include "../ops/minimum.hpp"
#include "formulas.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The last three are taken about a centre, of which each sequence has its own.
enum class term : std::uint8_t { value, square, deviation, squared_deviation, exponential };

template <term Term, class V, class Centre>
LANEWISE_INLINE V term_of(const V& x, [[maybe_unused]] const Centre& centre) {
  if constexpr (Term == term::value) {
    return x;
  } else if constexpr (Term == term::square) {
    return x * x;
  } else if constexpr (Term == term::deviation) {
    return x - centre();
  } else if constexpr (Term == term::squared_deviation) {
    return squared_deviation<V>(x, centre());
  } else {
    return exponential<V>(x, centre());
  }
}

// A rough extreme may miss a NaN, and take either zero. It is one instruction on x86, where the
// exact one is five.
enum class join : std::uint8_t { sum, maximum, minimum, rough_maximum, rough_minimum };

template <join Join>
struct joiner {
  template <class T, class B>
  LANEWISE_INLINE lanes<T, B> operator()(const lanes<T, B>& a, const lanes<T, B>& b) const {
    constexpr bool greater = Join == join::maximum || Join == join::rough_maximum;
    if constexpr (Join == join::sum) {
      return a + b;
    } else if constexpr (std::integral<T> || (Join >= join::rough_maximum && !has_extremes<B, T>)) {
      return extreme_fn<greater>{}(a, b);
    } else {
      return std::conditional_t<greater, maximum_op, minimum_op>::evaluate(a, b);
    }
  }
};

// Two numbers, through lanes: on Armv7 only those flush subnormals, as the rest of the fold does.
template <class V, join Join, class T = held_type<V>>
LANEWISE_INLINE T join_numbers(T a, T b) {
  if constexpr (has_narrow_lanes<typename V::backend>) {
    return (Join == join::maximum ? a < b : b < a) ? b : a;
  } else {
    return first_lane(joiner<Join>{}(register_lanes<V>{a}, register_lanes<V>{b}));
  }
}

// -0 or an infinity, hidden from a compiler that was told that there are none.
template <class T>
LANEWISE_INLINE T special_value([[maybe_unused]] bool negative, [[maybe_unused]] bool infinite) {
  if constexpr (std::integral<T>) {
    return 0;
  } else {
    auto bits = std::uint64_t{negative} << (8 * sizeof(T) - 1);
    if (infinite) bits |= sizeof(T) == 4 ? std::uint64_t{infinity_bits} : 0x7ff0000000000000U;
    __asm__("" : "+r"(bits));
    using same_size = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return __builtin_bit_cast(T, static_cast<same_size>(bits));
  }
}

// What a kernel folds.
struct fold_pass {
  tile from;
  const std::byte* centres = nullptr;  // one for each sequence
  tile kept = {};                      // if it is anywhere, it gets the exponentials
  const void* format = nullptr;        // of a tile that has yet to be decoded; see format_address
};

// A fold across takes at most so many rows at once, which make a "leaf".
inline constexpr std::int64_t leaf_rows = 8;

// Joins the rows, by halving or one after another, and that with each row of `waiting`, the last
// first. The result replaces the first row of `waiting`, which has room for one even if it has
// none.
using across_kernel = void (*)(const fold_pass&, bool halves, const tile& waiting);

// Sets each element of `to` to the extreme of `count` slices. Each of those has the shape of `to`,
// with rows that start `first` bytes after its address, and are `pitch` bytes apart.
using slices_kernel = void (*)(std::byte* const* slices, std::int64_t count, std::int64_t first,
                               std::int64_t pitch, const tile& to);

struct fold_kernels {
  // Gives a total for each row.
  void (*along)(const fold_pass&, std::byte* totals);
  across_kernel across;
  // Joins `count` totals into as many others.
  void (*merge)(std::byte* totals, const std::byte* others, std::int64_t count);
  slices_kernel slices = nullptr;  // only extremes on lanes have one
};

// What the code around a set of kernels must know of them.
struct fold_traits {
  std::int64_t value;      // in bytes
  std::int64_t total;      // in bytes
  std::int64_t block;      // the least columns of a tile across
  std::int64_t narrowest;  // the values in one register
  bool is_ordered;         // whether they must be joined as order.hpp says: sums of reals must
};

template <class V>
constexpr fold_traits traits_of_lanes(bool is_ordered) {
  return {sizeof(held_type<V>), sizeof(held_type<V>), V::backend::width,
          register_lanes<V>::backend::width, is_ordered};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
