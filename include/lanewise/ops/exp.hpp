// exp(x) = 2^n * exp(r), where n = round(x / ln 2) and r = x - n ln 2.
// Worst error: 0.892 ULP, at -0x1.765026p+2.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "double/exp.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

inline constexpr float inverse_ln2 = 0x1.715476p0f;
inline constexpr float ln2 = 0x1.62e43p-1f;
inline constexpr float ln2_high = 0x1.62e4p-1f;  // exact when multiplied by an exponent
inline constexpr float ln2_low = 0x1.7f7d1cp-20f;

// Reduction and scaling, around Core::near_zero(x, n), which gives exp(x - n ln 2).
template <class Core>
struct exp_kernel {
  using rare_test = magnitude_above<0x42ae0000>;  // 87: up to here the result is normal
  static constexpr std::int32_t trivial_bits = 0;

  template <class B>
  LANEWISE_INLINE static auto is_trivial(const floats<B>& x) {
    return x < -104;
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    if constexpr (B::has_exponent_ops) {
      // For a huge x the polynomial is still positive, but may be infinite or NaN. The cap
      // makes it finite, and n alone then decides between 0, infinity and NaN.
      const floats<B> n = shifted(x) - integer_shifter;
      return scale_by(capped(Core::near_zero(x, n), 2), n);
    } else {
      return patched<exp_kernel>(x);
    }
  }

  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x) {
    const floats<B> z = shifted(x);
    return from_bits(bits_of(Core::near_zero(x, z - integer_shifter)) + (bits_of(z) << 23));
  }

  // Scales in two steps, of which only the second can round.
  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    // A product that underflows is slow on some chips.
    const auto vanishes = is_trivial(x);
    const floats<B> limited = select(vanishes, 0, lesser_of(x, 89));
    const floats<B> z = shifted(limited);
    const floats<B> p = Core::near_zero(limited, z - integer_shifter);
    const ints<B> n = bits_of(z) - __builtin_bit_cast(std::int32_t, integer_shifter);
    const ints<B> half = n >> 1;
    return select(vanishes, 0,
                  p * from_bits((half + 127) << 23) * from_bits((n - half + 127) << 23));
  }

  template <class B>
  LANEWISE_INLINE static floats<B> shifted(const floats<B>& x) {
    return lanewise::fma(x, inverse_ln2, integer_shifter);
  }
};

struct exp_op : op<exp_op> {
  // (exp(r) - 1 - r) / r^2, for |r| up to ln 2 / 2.
  template <class B>
  LANEWISE_INLINE static floats<B> beyond_linear(const floats<B>& r) {
    return polynomial(r, 0x1.fffffap-2f, 0x1.555492p-3f, 0x1.555a26p-5f, 0x1.12397ep-7f,
                      0x1.694c8ep-10f);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> near_zero(const floats<B>& x, const floats<B>& n) {
    const floats<B> high = fnma(n, ln2_high, x);
    const floats<B> r = fnma(n, ln2_low, high);
    const floats<B> p = beyond_linear(r);
    if constexpr (B::has_fma) {
      return lanewise::fma(lanewise::fma(p, r, 1), r, 1);
    } else {
      // Adding the small terms first makes up for the rounded products.
      return 1 + (high + fnma(n, ln2_low, r * r * p));
    }
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return exp_kernel<exp_op>::evaluate(x);
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> evaluate(const doubles<B>& x) {
    return patched<in_double::exp_kernel>(x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::exp_op exp{};
}
}  // namespace lanewise
