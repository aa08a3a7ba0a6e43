// The six comparisons. They give masks, and only not_equal holds for a NaN.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <class Self>
struct comparison : op<Self, 2>, keeps_integers {
  static constexpr bool is_test = true;
};

struct equal_op : comparison<equal_op> {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return a == b; }
};

struct not_equal_op : comparison<not_equal_op> {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return !(a == b); }
};

struct less_op : comparison<less_op> {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return a < b; }
};

struct less_equal_op : comparison<less_equal_op> {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return a <= b; }
};

struct greater_op : comparison<greater_op> {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return b < a; }
};

struct greater_equal_op : comparison<greater_equal_op> {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return b <= a; }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::equal_op equal{};
inline constexpr detail::not_equal_op not_equal{};
inline constexpr detail::less_op less{};
inline constexpr detail::less_equal_op less_equal{};
inline constexpr detail::greater_op greater{};
inline constexpr detail::greater_equal_op greater_equal{};
}  // namespace LANEWISE_ISA
}  // namespace lanewise
