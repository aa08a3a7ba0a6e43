// The logarithm to base 10.
// Worst error: 0.903 ULP, at 0x1.81ad2cp-1.
#pragma once

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "log_base.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct log10_op : op<log10_op> {
  static constexpr bool is_long = true;
  static constexpr float of_two_high = 0x1.344p-2f;
  static constexpr float of_two_low = 0x1.3509f8p-18f;
  static constexpr float slope = 0x1.bcb7b2p-2f;

  template <class B>
  LANEWISE_INLINE static floats<B> bend(const floats<B>& f) {
    return careful_polynomial(f, -0x1.1fc904p-27f, -0x1.bcb7bp-3f, 0x1.287a16p-3f, -0x1.bcb84cp-4f,
                              0x1.63fc8ap-4f, -0x1.287e2ap-4f, 0x1.f1a772p-5f, -0x1.b7f17ap-5f,
                              0x1.f3f4acp-5f, -0x1.ad440cp-5f);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return patched<log_base_kernel<log10_op>>(x);
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return platform_math("log10", [](double v) { return __builtin_log10(v); }, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::log10_op log10{};
}
}  // namespace lanewise
