// A public function takes some views and then, optionally, a part. A parameter pack would not take
// the part in braces, so the function has a fixed row of parameters that default to `part`:
//
//   template <any_view A, view_or_part B = part, view_or_part C = part>
//   status f(const auto& op, const A& a, const B& b = {}, const C& c = {}, const part& last = {}) {
//     return from_arguments<Call>(op, input_places<A, B, C>{}, a, b, c, last);
//   }
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../views/outputs.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class Argument>
concept view_or_part = destination<Argument> || std::same_as<Argument, part>;

template <std::size_t Index, class First, class... Others>
LANEWISE_FOLDS constexpr auto& nth([[maybe_unused]] First& first,
                                   [[maybe_unused]] Others&... others) noexcept {
  if constexpr (Index == 0) {
    return first;
  } else {
    return nth<Index - 1>(others...);
  }
}

// The places of the inputs among some arguments, which are followed by the output and the part.
template <class... Argument>
using input_places = std::make_index_sequence<(std::size_t{destination<Argument>} + ...) - 1>;

// Returns Call::run(op, which, out, in...). Give it input_places for the types of the arguments.
template <class Call, class Op, std::size_t... Input, class... Argument>
LANEWISE_FOLDS status from_arguments(const Op& op, std::index_sequence<Input...>,
                                     const Argument&... given) {
  constexpr std::size_t output = sizeof...(Input);
  return Call::run(op, nth<output + 1>(given...), nth<output>(given...), nth<Input>(given...)...);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
