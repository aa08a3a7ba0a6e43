// For a = |x| below 1, tanh(a) is an odd polynomial. From 1 up, the same polynomial gives t =
// tanh(r), where a = r + n ln 2 / 2 and r is from -0.04 to 0.31. Then with s = 2^n,
//   tanh(a) = 1 - 2 (1 - t) / ((s + 1) + (s - 1) t),
// and the quotient is so small beside 1 that its roundings hardly show.
// Worst error: 0.941 ULP, at 0x1.51e56cp+0.
#pragma once

#include "../core/config.hpp"
#include "exp.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct tanh_op : op<tanh_op> {
  static constexpr bool is_long = true;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    const floats<B> a = at_most(absolute(x), 9.5f);
    const auto is_small = a < 1;
    constexpr float shifter = integer_shifter + 127;
    // The offset starts the range of r just where a = 1 falls.
    const floats<B> z = lanewise::fma(a - 0.1333f, 2 * inverse_ln2, shifter);
    const floats<B> r = select(is_small, a, exact_fnma<B>(z - shifter, ln2 / 2, a));
    const floats<B> square = r * r;
    const floats<B> t = exact_fma(
        square * polynomial(square, -0x1.55553cp-2f, 0x1.110be4p-3f, -0x1.b9623ap-5f,
                            0x1.6009a2p-6f, -0x1.045fdp-7f, 0x1.2d9f4ep-9f, -0x1.77ca4cp-12f),
        r, r);
    // A common factor of 3/4 moves both sides of the quotient to where floats are relatively dense.
    const floats<B> s = from_bits(bits_of(z) << 23);
    const floats<B> denominator =
        exact_fma(lanewise::fma(s, 0.375f, -0.375f), t, lanewise::fma(s, 0.375f, 0.375f));
    return with_sign_of(x, select(is_small, t, 1 - exact_fnma<B>(t, 0.75f, 0.75f) / denominator));
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return platform_math("tanh", [](double v) { return __builtin_tanh(v); }, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::tanh_op tanh{};
}
}  // namespace lanewise
