// From many lanes to fewer: the single registers of a lanes value, and the fold of all its lanes.
#pragma once

#include <cstddef>
#include <utility>

#include "../core/config.hpp"
#include "lanes.hpp"
#include "one_register.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class V>
using register_lanes = lanes<typename V::value_type, one_register<typename V::backend>>;

template <class V>
LANEWISE_INLINE register_lanes<V> register_at(const V& x, int index) {
  return register_lanes<V>{typename register_lanes<V>::group{{x.raw.at[index]}}};
}

template <class T, class B>
LANEWISE_INLINE T first_lane(const lanes<T, B>& x) {
  T first;
  __builtin_memcpy(&first, &x.raw.at[0], sizeof(T));
  return first;
}

// Lane i of one register takes the value of lane i ^ Distance.
template <std::size_t Distance, class T, class B, std::size_t... Lane>
LANEWISE_INLINE lanes<T, B> swapped(const lanes<T, B>& x, std::index_sequence<Lane...>) {
  using native_register = decltype(x.raw.at[0].data);
  // NOLINTNEXTLINE(modernize-use-using)
  typedef T vector __attribute__((vector_size(sizeof(native_register))));
  const auto given = __builtin_bit_cast(vector, x.raw.at[0].data);
  const vector moved = __builtin_shufflevector(given, given, (Lane ^ Distance)...);
  return lanes<T, B>{group_of<T, B>{{__builtin_bit_cast(native_register, moved)}}};
}

// Halving joins lane i with lane i + n / 2, for each i below n / 2, until n is 1. This does so
// until one register is left.
template <class V, class Join>
LANEWISE_INLINE register_lanes<V> halved_to_register(const V& x, const Join& join) {
  static_assert(V::backend::registers == 1 || V::backend::registers == 4);
  if constexpr (V::backend::registers == 1) {
    return x;
  } else {
    return join(join(register_at(x, 0), register_at(x, 2)),
                join(register_at(x, 1), register_at(x, 3)));
  }
}

// The rest of it, on one register.
template <class V, class Join, std::size_t Count = V::backend::width>
LANEWISE_INLINE typename V::value_type halved(const V& x, const Join& join) {
  if constexpr (Count == 1) {
    return first_lane(x);
  } else {
    constexpr std::make_index_sequence<std::size_t{V::backend::width}> each{};
    return halved<V, Join, Count / 2>(join(x, swapped<Count / 2>(x, each)), join);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
