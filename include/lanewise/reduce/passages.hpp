// The passages of a call whose op and formats are types.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../core/config.hpp"
#include "../map/pipeline.hpp"
#include "../ops/identity.hpp"
#include "formulas.hpp"
#include "sequences.hpp"
#include "source_sum.hpp"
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

// The passage borrows the op and the formats. A plain one with one input only copies.
template <class B, class V, bool IsPlain, class Out, class... In, class Op>
LANEWISE_FOLDS passage make_passage([[maybe_unused]] const Op* op,
                                    [[maybe_unused]] const void* const* formats) {
  constexpr size_set sizes = sizes_of<In..., Out>;
  if constexpr (IsPlain && sizeof...(In) == 1) {
    return {&walk_with_copy<B, sizes>, {}, true};
  } else {
    return {&run_kernel<B, sizes>,
            pipeline<V, Op, type_list<In...>, type_list<Out>>::erased(op, formats), IsPlain};
  }
}

template <class V, class Op, class... In>
concept is_plain_source =
    std::same_as<Op, identity_op> && (std::same_as<In, tile_format_of<V>> && ...);

template <class B, class V, class... In, class Op>
LANEWISE_FOLDS passage source_passage(const Op& op, const void* const* formats) {
  return make_passage<B, V, is_plain_source<V, Op, In...>, tile_format_of<V>, In...>(
      __builtin_addressof(op), formats);
}

template <class B, class V, class Out, class... Weights>
LANEWISE_FOLDS passage sink_passage(const void* const* formats) {
  using values = tile_format_of<V>;
  constexpr bool is_plain = (std::same_as<Out, values> && ... && std::same_as<Weights, values>);
  if constexpr (sizeof...(Weights) == 0) {
    return make_passage<B, V, is_plain, Out, values>(&identity, formats);
  } else {
    return make_passage<B, V, is_plain, Out, values, Weights...>(&weigh, formats);
  }
}

// For passages::sum_source.
template <class V, class Op, class... In>
consteval decltype(passages::sum_source) source_summer() {
  if constexpr (is_plain_source<V, Op, In...> || V::backend::width == 1) {
    return nullptr;
  } else {
    return &source_sum<V, Op, std::index_sequence_for<In...>, In...>::run;
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
