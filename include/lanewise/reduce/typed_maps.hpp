// The tile maps of a call whose op and formats are types.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../core/config.hpp"
#include "../map/pipeline.hpp"
#include "../map/walk.hpp"
#include "../ops/identity.hpp"
#include "across.hpp"
#include "formulas.hpp"
#include "source_sum.hpp"
#include "tile_map.hpp"
#include "wide.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// How a tile holds values V.
template <class V>
struct tile_format : std::type_identity<wide_format> {};
template <class T, class B>
struct tile_format<lanes<T, B>> : std::type_identity<plain<T>> {};
template <class B>
struct tile_format<exact_ints<1, B>> : std::type_identity<plain<std::int32_t>> {};
template <class B>
struct tile_format<exact_ints<2, B>> : std::type_identity<plain<std::int64_t>> {};

template <class V>
using tile_format_of = typename tile_format<V>::type;

template <class B, class Format>
LANEWISE_FOLDS tile_map copy_map() {
  return {&move_rectangle<B, sizes_of<Format>>, {}, true};
}

// It borrows the op and the formats.
template <class B, class V, class Out, class... In, class Op>
LANEWISE_FOLDS tile_map kernel_map(const Op& op, const void* const* formats, bool is_plain) {
  kernel k =
      pipeline<V, Op, type_list<In...>, type_list<Out>>::erased(__builtin_addressof(op), formats);
  k.room = tile_map::room<B>;
  return {&move_rectangle<B, sizes_of<In..., Out>>, k, is_plain};
}

// Whether tensors of these formats hold the values just as a tile does.
template <class Tile, class Op, class... In>
concept is_plain_source = std::same_as<Op, identity_op> && (std::same_as<In, Tile> && ...);

template <class B, class V, class Tile, class... In, class Op>
LANEWISE_FOLDS tile_map source_map([[maybe_unused]] const Op& op,
                                   [[maybe_unused]] const void* const* formats) {
  if constexpr (is_plain_source<Tile, Op, In...>) {
    return copy_map<B, Tile>();
  } else {
    return kernel_map<B, V, Tile, In...>(op, formats, false);
  }
}

// Two quantized tensors of one type may still differ in their scales.
template <class B, class V, class Tile, class Out, class... Weights>
LANEWISE_FOLDS tile_map sink_map([[maybe_unused]] const void* const* formats) {
  constexpr bool is_plain =
      plain_format<Tile> && is_plain_source<Tile, identity_op, Out, Weights...>;
  if constexpr (sizeof...(Weights) != 0) {
    return kernel_map<B, V, Out, Tile, Weights...>(weigh, formats, is_plain);
  } else if constexpr (is_plain) {
    return copy_map<B, Tile>();
  } else {
    return kernel_map<B, V, Out, Tile>(identity, formats, false);
  }
}

// Across, only decoding is short enough to be written out for each row of a leaf.
template <class V, class Op, class... In>
consteval source_sums source_sums_of() {
  source_sums sums;
  if constexpr (!is_plain_source<tile_format_of<V>, Op, In...> && V::backend::width > 1) {
    sums.along = &source_sum<V, Op, std::index_sequence_for<In...>, In...>::run;
    if constexpr (std::same_as<Op, identity_op> && std::same_as<typename V::value_type, float> &&
                  ((plain_format<In> || quantized_format<In>) && ...)) {
      sums.across = &sum_across<V, term::value, In...>;
    }
  }
  return sums;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
