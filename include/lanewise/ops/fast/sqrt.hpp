// sqrt and rsqrt from the hardware's estimate y and one step: with e = 1 - x y^2,
// 1 / sqrt(x) = y * (1 + e / 2 + 3 e^2 / 8 + ...).
#pragma once

#include "../../core/config.hpp"
#include "../../lanes/patch.hpp"
#include "../rsqrt.hpp"
#include "../sqrt.hpp"
#include "fast_op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <bool Reciprocal>
struct fast_root {
  template <class B>
  static constexpr bool suits = [] {
    if constexpr (B::estimate_bits == 0) {
      return false;
    } else {
      return Reciprocal || (B::has_fma && !B::has_quick_sqrt);
    }
  }();

  // Then only 0 and infinity need care: their estimates are right, but make e NaN.
  template <class B>
  static constexpr bool needs_no_patch = Reciprocal && B::estimates_subnormals;

  using rare_test = not_positive_normal;

  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x) {
    const floats<B> y = rsqrt_estimate(x);
    const floats<B> root = x * y;
    floats<B> e = fnma(root, y, 1);
    if constexpr (needs_no_patch<B>) e = capped(e, 0.5f);
    const floats<B>& rough = Reciprocal ? y : root;
    if constexpr (B::estimate_bits >= 14) {
      return lanewise::fma(rough * 0.5f, e, rough);
    } else {
      return lanewise::fma(rough * e, polynomial(e, 0.5f, 0.375f), rough);
    }
  }

  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    return Reciprocal ? rsqrt_op::rare(x) : square_root(x);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    if constexpr (needs_no_patch<B>) {
      return common(x);
    } else {
      return patched<fast_root>(x);
    }
  }
};

}  // namespace detail::inline LANEWISE_ISA

namespace fast::inline LANEWISE_ISA {
inline constexpr detail::fast_op<detail::fast_root<false>, detail::sqrt_op> sqrt{};
inline constexpr detail::fast_op<detail::fast_root<true>, detail::rsqrt_op> rsqrt{};
}  // namespace fast::inline LANEWISE_ISA
}  // namespace lanewise
