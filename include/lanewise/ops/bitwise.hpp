// bitwise_and, bitwise_or and bitwise_xor, on the two's complement of plain integers and bools.
#pragma once

#include <concepts>

#include "../core/config.hpp"
#include "chain.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <class Self>
struct bitwise_op : op<Self, 2>, keeps_integers {
  static constexpr bool is_bitwise = true;

  // Integer lanes inside a lambda, or two integers. There is no form for floats.
  template <class A, class B>
    requires(std::integral<A> && std::integral<B>) ||
            std::integral<typename common_lanes_t<A, B>::value_type>
  LANEWISE_INLINE constexpr auto operator()(const A& a, const B& b) const {
    return Self::combine(a, b);
  }

  template <class V>
  LANEWISE_INLINE static V evaluate(const V& a, const V& b) {
    return V::from_limbs([&](int i) { return Self::combine(a.limb[i], b.limb[i]); });
  }
};

struct bitwise_and_op : bitwise_op<bitwise_and_op> {
  LANEWISE_INLINE static constexpr auto combine(const auto& a, const auto& b) { return a & b; }
};

struct bitwise_or_op : bitwise_op<bitwise_or_op> {
  LANEWISE_INLINE static constexpr auto combine(const auto& a, const auto& b) { return a | b; }
};

struct bitwise_xor_op : bitwise_op<bitwise_xor_op> {
  LANEWISE_INLINE static constexpr auto combine(const auto& a, const auto& b) { return a ^ b; }
};

// Whether an op, or the first of a chain, has no meaning on floats. A call with one is refused
// unless its arithmetic is exact.
template <class Op>
inline constexpr bool integers_only = requires { requires Op::is_bitwise; };
template <class F, class G>
inline constexpr bool integers_only<chain<F, G>> = integers_only<F>;

inline constexpr const char* bitwise_refusal =
    "a bitwise op takes plain integers and bool alone, in and out, and only ops that are exact on "
    "them in its chain";

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::bitwise_and_op bitwise_and{};
inline constexpr detail::bitwise_or_op bitwise_or{};
inline constexpr detail::bitwise_xor_op bitwise_xor{};
}  // namespace LANEWISE_ISA
}  // namespace lanewise
