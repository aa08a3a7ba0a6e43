// The functions on lanes that users' functors and formats may call.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "lanes.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// The lanes type among some lanes, masks and numbers.
template <class... Args>
struct common_lanes {};
template <any_lanes V, class... Rest>
struct common_lanes<V, Rest...> {
  using type = V;
};
template <number N, class... Rest>
struct common_lanes<N, Rest...> : common_lanes<Rest...> {};

template <class T, class B, class... Rest>
struct common_lanes<mask<T, B>, Rest...> : common_lanes<Rest...> {};

template <class... Args>
using common_lanes_t = typename common_lanes<Args...>::type;

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// a * b + c, rounded once; twice on SSE2, which has no such instruction.
template <class A, class B, class C, class V = detail::common_lanes_t<A, B, C>>
LANEWISE_INLINE V fma(const A& a, const B& b, const C& c) {
  const V x = a;
  const V y = b;
  const V z = c;
  return detail::per_register<V>(
      [&](int i) { return V::backend::fma(x.raw.at[i], y.raw.at[i], z.raw.at[i]); });
}

// Lane by lane: condition ? if_true : if_false.
template <class T, class Backend, class A, class B,
          class V = detail::common_lanes_t<A, B, lanes<T, Backend>>>
LANEWISE_INLINE V select(const mask<T, Backend>& condition, const A& if_true, const B& if_false) {
  const V x = if_true;
  const V y = if_false;
  return detail::per_register<V>(
      [&](int i) { return Backend::select(condition.raw.at[i], x.raw.at[i], y.raw.at[i]); });
}

// Reinterprets float lanes as std::int32_t lanes, or the reverse.
template <class To, class From, class Backend>
  requires(sizeof(To) == 4 && sizeof(From) == 4 && !std::same_as<To, From>)
LANEWISE_INLINE lanes<To, Backend> bit_cast(const lanes<From, Backend>& x) {
  return detail::per_register<lanes<To, Backend>>(
      [&](int i) { return Backend::reinterpret(x.raw.at[i]); });
}

// Like static_cast. A conversion to std::int32_t truncates, and its result is unspecified for NaN
// and values out of range.
template <class To, class From, class Backend>
LANEWISE_INLINE lanes<To, Backend> convert(const lanes<From, Backend>& x) {
  if constexpr (std::same_as<To, From>) {
    return x;
  } else {
    return detail::per_register<lanes<To, Backend>>(
        [&](int i) { return Backend::template convert<To>(x.raw.at[i]); });
  }
}

}  // namespace LANEWISE_ISA

namespace detail::inline LANEWISE_ISA {

template <bool Greater>
struct extreme_fn {
  template <class A, class B, class V = common_lanes_t<A, B>>
  LANEWISE_INLINE V operator()(const A& first, const B& second) const {
    const V a = first;
    const V b = second;
    return per_register<V>([&](int i) {
      if constexpr (Greater) {
        return V::backend::greater_of(a.raw.at[i], b.raw.at[i]);
      } else {
        return V::backend::lesser_of(a.raw.at[i], b.raw.at[i]);
      }
    });
  }
};

// lw::min and lw::max for the library's own use, out of the reach of macros.
inline constexpr extreme_fn<false> lesser_of{};
inline constexpr extreme_fn<true> greater_of{};

}  // namespace detail::inline LANEWISE_ISA
}  // namespace lanewise
