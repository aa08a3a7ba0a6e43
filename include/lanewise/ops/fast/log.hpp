// log with one term fewer, or, where registers hold a table, as log(m) = log(m * c) - log(c) with
// c near 1 / m. Each c is chosen so that its logarithm is almost a float.
#pragma once

#include "../../core/config.hpp"
#include "../log.hpp"
#include "fast_op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct fast_log {
  template <class B>
  static constexpr bool suits = true;

  alignas(64) static constexpr float reciprocals[32] = {
      0x1.000000p+0f, 0x1.e9108ap-1f, 0x1.dae26cp-1f, 0x1.cd9256p-1f, 0x1.c0d872p-1f,
      0x1.b4f388p-1f, 0x1.a9885ep-1f, 0x1.9ec00ap-1f, 0x1.9494f8p-1f, 0x1.8ad852p-1f,
      0x1.81720ap-1f, 0x1.78a7f4p-1f, 0x1.702518p-1f, 0x1.682356p-1f, 0x1.6062bep-1f,
      0x1.58f9b2p-1f, 0x1.51d2bap-1f, 0x1.4b0196p-1f, 0x1.4476a8p-1f, 0x1.3e23f8p-1f,
      0x1.3822bap-1f, 0x1.32331ep-1f, 0x1.2c9b80p-1f, 0x1.273046p-1f, 0x1.21fda4p-1f,
      0x1.1cfcc8p-1f, 0x1.18085cp-1f, 0x1.135d42p-1f, 0x1.0eded2p-1f, 0x1.0a6122p-1f,
      0x1.06270cp-1f, 0x1.000000p-1f};
  alignas(64) static constexpr float logarithms[32] = {
      0.0f,           0x1.777088p-5f, 0x1.343c96p-4f, 0x1.a8b41ap-4f, 0x1.0d9c60p-3f,
      0x1.449d2ap-3f, 0x1.7ad84cp-3f, 0x1.af6864p-3f, 0x1.e23e50p-3f, 0x1.0a113ap-2f,
      0x1.22bd36p-2f, 0x1.3a5c26p-2f, 0x1.51c3aep-2f, 0x1.684806p-2f, 0x1.7e908cp-2f,
      0x1.9453fap-2f, 0x1.a9c806p-2f, 0x1.bea7f2p-2f, 0x1.d31966p-2f, 0x1.e74060p-2f,
      0x1.fac398p-2f, 0x1.073670p-1f, 0x1.10a664p-1f, 0x1.19f6b2p-1f, 0x1.230f38p-1f,
      0x1.2bf868p-1f, 0x1.34f342p-1f, 0x1.3d8ec0p-1f, 0x1.45fb78p-1f, 0x1.4e8ad4p-1f,
      0x1.56bb5ap-1f, 0x1.62e430p-1f};

  template <class B>
  LANEWISE_INLINE static floats<B> combine(const floats<B>& f, const floats<B>& e, float unit) {
    const floats<B> p =
        polynomial(f, -0x1.000014p-1f, 0x1.5555e6p-2f, -0x1.ffdde2p-3f, 0x1.992194p-3f,
                   -0x1.58846ep-3f, 0x1.32da42p-3f, -0x1.ee5f04p-4f, 0x1.bbbe9cp-5f);
    return lanewise::fma(e, ln2 * unit, lanewise::fma(f * f, p, f));
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    if constexpr (B::has_exponent_ops) {
      const floats<B> m = mantissa_of<false>(x);
      const ints<B> index = bits_of(m) >> 18;
      const floats<B> r = lanewise::fma(m, look_up(reciprocals, index), -1);
      const floats<B> base = lanewise::fma(exponent_of(x), ln2, look_up(logarithms, index));
      return lanewise::fma(r, polynomial(r, 1.0f, -0x1.00002ap-1f, 0x1.555ed6p-2f, -0x1.f3d064p-3f),
                           base);
    } else {
      return log_kernel<fast_log>::evaluate(x);
    }
  }
};

}  // namespace detail::inline LANEWISE_ISA

namespace fast::inline LANEWISE_ISA {
inline constexpr detail::fast_op<detail::fast_log, detail::log_op> log{};
}
}  // namespace lanewise
