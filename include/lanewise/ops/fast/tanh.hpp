// With x = r + n ln 2 / 2, s = 2^n and t = tanh(r) from a short polynomial,
//   tanh(x) = ((s - 1) + (s + 1) t) / ((s + 1) + (s - 1) t).
// Worst error: 2.540 ULP, at 0x1.0a4ab6p-1.
#pragma once

#include "../../core/config.hpp"
#include "../tanh.hpp"
#include "fast_op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct fast_tanh {
  template <class B>
  static constexpr bool suits = B::has_fma;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    const floats<B> limited = at_most(at_least(x, -9.5f), 9.5f);
    constexpr float shifter = integer_shifter + 127;
    const floats<B> z = lanewise::fma(limited, 2 * inverse_ln2, shifter);
    const floats<B> r = fnma(z - shifter, ln2 / 2, limited);
    const floats<B> square = r * r;
    // Adding 0 to the cube, and negating 1 - s, keep the sign of a -0.
    const floats<B> t = lanewise::fma(lanewise::fma(square, r, 0),
                                      polynomial(square, -0x1.554feep-2f, 0x1.0c817p-3f), r);
    const floats<B> s = from_bits(bits_of(z) << 23);
    const floats<B> below = -(1 - s);
    const floats<B> above = s + 1;
    return lanewise::fma(above, t, below) / lanewise::fma(below, t, above);
  }
};

}  // namespace detail::inline LANEWISE_ISA

namespace fast::inline LANEWISE_ISA {
inline constexpr detail::fast_op<detail::fast_tanh, detail::tanh_op> tanh{};
}
}  // namespace lanewise
