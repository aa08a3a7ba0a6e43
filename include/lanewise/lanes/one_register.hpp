// A SIMD back end whose lanes span one register instead of four. Its results are the same.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "lanes.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class B>
struct narrowed : B {
  static constexpr int registers = 1;
  static constexpr int width = B::width / B::registers;

  LANEWISE_INLINE static bool any_above(const register_group<typename B::i32, 1>& keys,
                                        std::int32_t limit) {
    return B::any_above(each_register<B::registers>([&](int) { return keys.at[0]; }), limit);
  }
};

template <class B>
using one_register = std::conditional_t<B::registers == 1, B, narrowed<B>>;

}  // namespace lanewise::detail::inline LANEWISE_ISA
