// A SIMD back end whose lanes span fewer than its four registers. Its results are the same.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "lanes.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class B, int Count = 1>
struct narrowed : B {
  static constexpr int registers = Count;
  static constexpr int width = B::width / B::registers * Count;

  LANEWISE_INLINE static bool any_above(const register_group<typename B::i32, Count>& keys,
                                        std::int32_t limit) {
    return B::any_above(each_register<B::registers>([&](int i) { return keys.at[i % Count]; }),
                        limit);
  }
};

template <class B>
using one_register = std::conditional_t<B::registers == 1, B, narrowed<B>>;

}  // namespace lanewise::detail::inline LANEWISE_ISA
