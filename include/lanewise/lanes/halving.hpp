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

// Lane i of the result is lane Source(i) of `a` followed by `b`.
template <auto Source, class T, class B>
LANEWISE_INLINE lanes<T, B> picked(const lanes<T, B>& a, const lanes<T, B>& b) {
  using native_register = decltype(a.raw.at[0].data);
  // NOLINTNEXTLINE(modernize-use-using)
  typedef T vector __attribute__((vector_size(sizeof(native_register))));
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) LANEWISE_INLINE_LAMBDA {
    const vector moved =
        __builtin_shufflevector(__builtin_bit_cast(vector, a.raw.at[0].data),
                                __builtin_bit_cast(vector, b.raw.at[0].data), Source(Lane)...);
    return lanes<T, B>{group_of<T, B>{{__builtin_bit_cast(native_register, moved)}}};
  }(std::make_integer_sequence<int, B::width>{});
}

template <int Distance>
constexpr int swapped_lane(int lane) {
  return lane ^ Distance;
}

// Of the lower or the upper half of each run of 2 * Half lanes.
template <int Half, int Upper>
constexpr int lane_in_half(int lane) {
  return lane / Half * 2 * Half + Upper * Half + lane % Half;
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
template <class V, class Join, int Count = V::backend::width>
LANEWISE_INLINE typename V::value_type halved(const V& x, const Join& join) {
  if constexpr (Count == 1) {
    return first_lane(x);
  } else {
    return halved<V, Join, Count / 2>(join(x, picked<swapped_lane<Count / 2>>(x, x)), join);
  }
}

// The same for Count registers at once, in far fewer steps: each step packs two into one. Lane i of
// the result is the total of register i.
template <int Count, class V, class Join, int Half = V::backend::width / 2>
LANEWISE_INLINE V halved_together(const V* all, const Join& join) {
  if constexpr (Half == 0) {
    return all[0];
  } else {
    constexpr int pairs = (Count + 1) / 2;
    V packed[std::size_t{pairs}];
    for_each_register<pairs>([&](std::ptrdiff_t i) LANEWISE_INLINE_LAMBDA {
      const V& a = all[2 * i];
      const V& b = all[Count == 1 ? 0 : 2 * i + 1];
      packed[i] = join(picked<lane_in_half<Half, 0>>(a, b), picked<lane_in_half<Half, 1>>(a, b));
    });
    return halved_together<pairs, V, Join, Half / 2>(packed, join);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
