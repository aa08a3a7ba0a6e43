// log(x) = e ln 2 + log(1 + f), where x = 2^e * (1 + f) and 1 + f is in [0.75, 1.5).
// Worst error: 0.929 ULP, at 0x1.7f6048p-2; without a fused multiply-add, 0.961.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "double/log.hpp"
#include "exp.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// Splitting and special values, around Core::combine(f, e, unit), where e * unit is the exponent.
template <class Core>
struct log_kernel {
  using rare_test = not_positive_normal;

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    if constexpr (B::has_exponent_ops) {
      const floats<B> m = mantissa_of<true>(x);
      return Core::combine(m - 1, exponent_of(x) - exponent_of(m), 1.0f);
    } else {
      return patched<log_kernel>(x);
    }
  }

  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x) {
    const ints<B> e = exponent_field(x);
    return Core::combine(from_bits(bits_of(x) - e) - 1, convert<float>(e), 0x1p-23f);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    const ints<B> bits = bits_of(x);
    const floats<B> raised = convert<float>(bits);  // x * 2^149, if x is subnormal
    const ints<B> e = exponent_field(raised);
    const floats<B> subnormal = Core::combine(from_bits(bits_of(raised) - e) - 1,
                                              convert<float>(e - (149 << 23)), 0x1p-23f);
    const ints<B> result =
        select(bits < 0, nan_bits, select(bits < infinity_bits, bits_of(subnormal), bits));
    return from_bits(select((bits & INT32_MAX) == 0, sign_bit | infinity_bits, result));
  }

  // e * 2^23, which saves a shift.
  template <class B>
  LANEWISE_INLINE static ints<B> exponent_field(const floats<B>& x) {
    return (bits_of(x) - __builtin_bit_cast(std::int32_t, 0.75f)) & -(1 << 23);
  }
};

struct log_op : op<log_op> {
  template <class B>
  LANEWISE_INLINE static floats<B> combine(const floats<B>& f, const floats<B>& e, float unit) {
    if constexpr (B::has_fma) {
      const floats<B> p =
          polynomial(f, -0.5f, 0x1.5555a6p-2f, -0x1.00004ep-2f, 0x1.9968fp-3f, -0x1.54eb54p-3f,
                     0x1.28852ep-3f, -0x1.0db586p-3f, 0x1.ad4188p-4f, -0x1.721d3ep-5f);
      return lanewise::fma(e, ln2 * unit, lanewise::fma(f * f, p, f));
    } else {
      // One more term, and the small terms added first, make up for the rounded products.
      const floats<B> p =
          polynomial(f, -0.5f, 0x1.55555ap-2f, -0x1.00006ep-2f, 0x1.99975ep-3f, -0x1.5519ccp-3f,
                     0x1.246456p-3f, -0x1.04af5p-3f, 0x1.df10fcp-4f, -0x1.74d5dp-4f, 0x1.33c87p-5f);
      return e * (ln2_high * unit) + (f + (f * f * p + e * (ln2_low * unit)));
    }
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return log_kernel<log_op>::evaluate(x);
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> evaluate(const doubles<B>& x) {
    return patched<in_double::log_kernel>(x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::log_op log{};
}
}  // namespace lanewise
