// The logarithm to base 2.
// Worst error: 0.966 ULP, at 0x1.582aap+0.
#pragma once

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "exp.hpp"
#include "log_base.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct log2_op : op<log2_op> {
  static constexpr bool is_long = true;
  static constexpr float of_two_high = 1;
  static constexpr float of_two_low = 0;
  static constexpr float slope = inverse_ln2;

  template <class B>
  LANEWISE_INLINE static floats<B> bend(const floats<B>& f) {
    return careful_polynomial(f, 0x1.ad7604p-26f, -0x1.715476p-1f, 0x1.ec6ff4p-2f, -0x1.715496p-2f,
                              0x1.27a59cp-2f, -0x1.ec877ep-3f, 0x1.9d1e34p-3f, -0x1.6cbeeep-3f,
                              0x1.9ff194p-3f, -0x1.66a2f2p-3f);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return patched<log_base_kernel<log2_op>>(x);
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return platform_math("log2", [](double v) { return __builtin_log2(v); }, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::log2_op log2{};
}
}  // namespace lanewise
