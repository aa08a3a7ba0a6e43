// sigmoid with one term fewer, and no correction of the quotient.
// Worst error: 2.867 ULP, at -0x1.df02fap+4.
#pragma once

#include "../../core/config.hpp"
#include "../logistic.hpp"
#include "../sigmoid.hpp"
#include "../silu.hpp"
#include "fast_op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct fast_sigmoid {
  template <class B>
  static constexpr bool suits = B::has_fma;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    const auto [r, power] =
        reduce_logistic(at_most(at_least(x, -vanishing_exponent), saturating_logit));
    constexpr float one = raised_one;
    const floats<B> slope =
        polynomial(r, -0x1.fffff6p-1f * one, 0x1.fffdc6p-2f * one, -0x1.555a7ap-3f * one,
                   0x1.573a22p-5f * one, -0x1.0fa32ap-7f * one);
    return power / (lanewise::fma(slope, r, power) + one);
  }
};

}  // namespace detail::inline LANEWISE_ISA

namespace fast::inline LANEWISE_ISA {
inline constexpr detail::fast_op<detail::fast_sigmoid, detail::sigmoid_op> sigmoid{};
// The plain op already divides only once, and with one term fewer it would pass 3 ULP.
inline constexpr detail::silu_op silu{};
}  // namespace fast::inline LANEWISE_ISA
}  // namespace lanewise
