// 1 / sqrt(x), from an integer seed, a Newton step and a second-order step. It uses no hardware
// estimate, because those differ from chip to chip. Worst error: 0.989 ULP, at 0x1.0225f8p-128.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "double/rsqrt.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct rsqrt_op : op<rsqrt_op> {
  static constexpr bool is_light = true;

  using rare_test = not_positive_normal;

  // The seed is about 2^(-1/3) of the result, which spares the Newton step its factor of 1/2.
  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x) {
    const floats<B> seed = from_bits(0x5f0b2c00 - (bits_of(x) >> 1));
    const floats<B> y = seed * fnma(x * seed, seed, 0x1.e3f084p0f);
    const floats<B> e = exact_fnma<B>(x * y, y, 1);
    return lanewise::fma(y * e, polynomial(e, 0x1.000008p-1f, 0.375f), y);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    const ints<B> bits = bits_of(x);
    const floats<B> raised = convert<float>(((bits & 0x7fffff) << 1));  // x * 2^150, if subnormal
    const ints<B> subnormal = bits_of(common(raised)) + (75 << 23);
    const ints<B> special = select(bits == infinity_bits, 0, ints<B>{nan_bits});
    const ints<B> result = select(bits > 0 && bits < infinity_bits, subnormal, special);
    return from_bits(select((bits & INT32_MAX) == 0, bits | infinity_bits, result));
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return patched<rsqrt_op>(x);
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> evaluate(const doubles<B>& x) {
    return patched<in_double::rsqrt_kernel>(x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::rsqrt_op rsqrt{};
}
}  // namespace lanewise
