// The six comparisons. They give masks, and only not_equal holds for a NaN.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct equal_op : op<equal_op, 2>, keeps_integers {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return a == b; }
};

struct not_equal_op : op<not_equal_op, 2>, keeps_integers {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return !(a == b); }
};

struct less_op : op<less_op, 2>, keeps_integers {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return a < b; }
};

struct less_equal_op : op<less_equal_op, 2>, keeps_integers {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return a <= b; }
};

struct greater_op : op<greater_op, 2>, keeps_integers {
  LANEWISE_INLINE static auto evaluate(const auto& a, const auto& b) { return b < a; }
};

struct greater_equal_op : op<greater_equal_op, 2>, keeps_integers {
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
