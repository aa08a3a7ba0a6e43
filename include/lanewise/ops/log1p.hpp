// log1p(x) = e ln 2 + log(1 + f), where 1 + x = 2^e * (1 + f), as in log. The rounded sum 1 + x
// only picks e; f = x / 2^e - (1 - 1 / 2^e) is then exact.
// Worst error: 0.929 ULP, at -0x1.404fdcp-1.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "log.hpp"
#include "log_base.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct log1p_op : op<log1p_op> {
  static constexpr bool is_long = true;

  struct rare_test : not_positive_normal {
    template <class B>
    LANEWISE_INLINE static ints<B> key(const floats<B>& x) {
      return not_positive_normal::key(x + 1);
    }
  };

  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x) {
    // -e * 2^23. A sum that was rounded to 0.75 or 1.5 must still give 0, or f would be rounded
    // too: the sign of x moves the boundary by one step.
    const ints<B> down =
        (__builtin_bit_cast(std::int32_t, 1.5f) + (bits_of(x) >> 31) - bits_of(x + 1)) & -(1 << 23);
    const floats<B> four_units = from_bits(__builtin_bit_cast(std::int32_t, 4.0f) + down);
    const floats<B> f = from_bits(bits_of(x) + down) - fnma(four_units, 0.25f, 1);
    // With the unit negative, its product with an e of 0 is -0, which keeps a -0.
    return log_op::combine(f, convert<float>(down), -0x1p-23f);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    return log_of_special(x + 1);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return patched<log1p_op>(x);
  }

  template <class B>
  LANEWISE_INLINE static lanes<double, B> evaluate(const lanes<double, B>& x) {
    return platform_math("log1p", [](double v) { return __builtin_log1p(v); }, x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::log1p_op log1p{};
}
}  // namespace lanewise
