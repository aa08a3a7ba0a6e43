// softplus(x) = log(1 + exp(x)) = max(x, 0) + log1p(t), where t = exp(-|x|) is from 0 to 1.
// Worst error: 1.916 ULP, at 0x1.36d01ep-6.
#pragma once

#include "../core/config.hpp"
#include "exp.hpp"
#include "log1p.hpp"
#include "op.hpp"
#include "power_of_two.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct softplus_op : op<softplus_op> {
  static constexpr bool is_long = true;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    const floats<B> a = at_most(absolute(x), vanishing_exponent);
    const auto [n, power] = nearest_power_of_two<headroom, -1>(a);
    const floats<B> r = lanewise::fma(n, ln2_rest, exact_fma<B>(n, ln2, a));
    const floats<B> t = exact_fma<B>(exp_minus_slope(r), r, 1) * power * undo_headroom;
    const floats<B> p = careful_polynomial(
        t, -0x1.fffff8p-2f, 0x1.5553b6p-2f, -0x1.ffc59ep-3f, 0x1.978b56p-3f, -0x1.4a72c4p-3f,
        0x1.ff295ap-4f, -0x1.54f25ep-4f, 0x1.59013p-5f, -0x1.c0a61p-7f, 0x1.1139b4p-9f);
    return at_least(x, 0) + exact_fma(t * p, t, t);
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return greater_of(x, 0) + log1p_op::evaluate(exp_op::evaluate(-absolute(x)));
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::softplus_op softplus{};
}
}  // namespace lanewise
