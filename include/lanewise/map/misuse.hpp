// The mistakes in a call of apply that its types show. Each gives one short compile error.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../call/typed_arithmetic.hpp"
#include "../codecs/format.hpp"
#include "../codecs/per_axis.hpp"
#include "../core/config.hpp"
#include "../ops/chain.hpp"
#include "../ops/op.hpp"
#include "kernel.hpp"
#include "pipeline.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class Format>
concept readable_format = decoder<Format> || per_axis_format<Format>;
template <class Format>
concept writable_format = encoder<Format> || per_axis_format<Format>;

enum class misuse : std::uint8_t {
  none,
  const_output,
  no_decode,
  no_encode,
  wide_storage,
  wrong_input_count,
  no_pair,
  surplus_pair,
  no_lanes,
  no_integers,
};

// First and Second are the output views, which are the same type if there is one output.
template <class B, class Op, ending End, bool TwoOutputs, class First, class Second, class... In>
consteval misuse find_misuse() {
  using FirstFormat = typename First::format_type;
  using SecondFormat = typename Second::format_type;
  using choice = typed_arithmetic<B, Op, End, type_list<typename In::format_type...>,
                                  type_list<FirstFormat, SecondFormat>>;
  using V = values_of<B, choice::inexact>;
  if constexpr (std::is_const_v<typename First::element_type> ||
                std::is_const_v<typename Second::element_type>) {
    return misuse::const_output;
  } else if constexpr (!(readable_format<typename In::format_type> && ...)) {
    return misuse::no_decode;
  } else if constexpr (!writable_format<FirstFormat> || !writable_format<SecondFormat>) {
    return misuse::no_encode;
  } else if constexpr (sizeof(typename First::element_type) > max_element_size ||
                       sizeof(typename Second::element_type) > max_element_size ||
                       ((sizeof(typename In::element_type) > max_element_size) || ...)) {
    return misuse::wide_storage;
  } else if constexpr (integers_only<Op> && sizeof...(In) == 2) {
    if (choice::usual.kind != lane_kind::integers) return misuse::no_integers;
    return TwoOutputs ? misuse::no_pair : misuse::none;
  } else if constexpr (functor_on<Op, V, lanes_for<V, In>...>) {
    return TwoOutputs ? misuse::no_pair : misuse::none;
  } else if constexpr (pair_functor_on<Op, V, lanes_for<V, In>...>) {
    return TwoOutputs ? misuse::none : misuse::surplus_pair;
  } else {
    return has_library_ops_only<Op> ? misuse::wrong_input_count : misuse::no_lanes;
  }
}

// Says whether there is no mistake.
template <class B, class Op, ending End, bool TwoOutputs, class... Views>
consteval bool report_misuse() {
  constexpr misuse found = find_misuse<B, Op, End, TwoOutputs, Views...>();
  static_assert(found != misuse::const_output, "lanewise: the output view is const");
  static_assert(found != misuse::no_decode,
                "lanewise: an input's format has no decode(); is its element type supported?");
  static_assert(found != misuse::no_encode,
                "lanewise: the output's format has no encode(); is its element type supported?");
  static_assert(found != misuse::wide_storage,
                "lanewise: a format's storage may have 16 bytes at most");
  static_assert(found != misuse::wrong_input_count,
                "lanewise: the op takes another number of inputs");
  static_assert(found != misuse::no_pair,
                "lanewise: two outputs need a functor that returns a std::pair");
  static_assert(found != misuse::surplus_pair,
                "lanewise: the functor returns a pair: give it lw::outputs(a, b)");
  static_assert(found != misuse::no_lanes,
                "lanewise: a functor must take lanes for each input, and return lanes: write "
                "[](auto v) { ... }, with lw::select for ?: and if, and lw::tanh for std::tanh");
  static_assert(found != misuse::no_integers,
                "lanewise: a bitwise op takes plain integers and bool alone, in and out, and only "
                "ops that are exact on them in its chain");
  return found == misuse::none;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
