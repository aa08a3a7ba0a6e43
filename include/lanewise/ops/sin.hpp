// sin(x) is the sine or the cosine of x reduced modulo pi / 2, with the quadrant's sign.
// Worst error: 0.884 ULP, at 0x1.2a781ep+33; without a fused multiply-add, 0.909.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/patch.hpp"
#include "angle.hpp"
#include "double/sin.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <class B>
LANEWISE_INLINE floats<B> sine_of(const reduced_angle<B>& angle) {
  const floats<B>& r = angle.value;
  const floats<B> cross = r * angle.excess;
  // With a fused multiply-add, the square can take in the excess without a second rounding.
  const floats<B> s = B::has_fma ? lanewise::fma(r, r, cross * -2) : r * r;

  const floats<B> odd = polynomial(s, -0x1.555544p-3f, 0x1.1106cep-7f, -0x1.992036p-13f);
  const floats<B> sine = r - fnma(r * s, odd, angle.excess);

  const floats<B> even = polynomial(s, 0x1.55554ap-5f, -0x1.6c0c18p-10f, 0x1.99e054p-16f);
  const floats<B> cosine = [&] {
    if constexpr (B::has_fma) {
      return lanewise::fma(lanewise::fma(even, s, -0.5f), s, 1);
    } else {
      const floats<B> half = s * 0.5f;
      const floats<B> head = 1 - half;
      return head + (((1 - head) - half) + (s * s * even + cross));
    }
  }();

  const floats<B> chosen = select((angle.quadrant & 1) == 0, sine, cosine);
  return from_bits(bits_of(chosen) ^ ((angle.quadrant << 30) & sign_bit));
}

// sin(x + Turns * pi / 2), for Turns 0 or 1.
template <int Turns>
struct sine_op : op<sine_op<Turns>> {
  using rare_test = magnitude_above<small_angle_bits>;
  static constexpr std::int32_t trivial_bits = nan_bits;

  template <class B>
  LANEWISE_INLINE static auto is_trivial(const floats<B>& x) {
    return rare_test::key(x) > infinity_bits - 1;
  }

  template <class B>
  LANEWISE_INLINE static floats<B> common(const floats<B>& x) {
    return sine_of(reduce_small_angle<Turns>(x));
  }

  template <class B>
  LANEWISE_INLINE static floats<B> rare(const floats<B>& x) {
    return from_bits(select(is_trivial(x), nan_bits,
                            bits_of(sine_of(reduce_large_angle<Turns>(x))) ^ sign_of(x)));
  }

  // Both reductions, and then the polynomials once.
  template <class B, class Mask>
  LANEWISE_INLINE static floats<B> mixed(const floats<B>& x, const Mask& is_rare) {
    const reduced_angle<B> large = reduce_large_angle<Turns>(x);
    const reduced_angle<B> small = reduce_small_angle<Turns>(x);
    const ints<B> half_turns = shift_right_unsigned(sign_of(x), 30);
    const floats<B> y = sine_of<B>({select(is_rare, large.value, small.value),
                                    select(is_rare, large.excess, small.excess),
                                    select(is_rare, large.quadrant + half_turns, small.quadrant)});
    return from_bits(select(is_trivial(x), nan_bits, bits_of(y)));
  }

  // What the result for |x| lacks.
  template <class B>
  LANEWISE_INLINE static ints<B> sign_of(const floats<B>& x) {
    return bits_of(x) & (Turns == 0 ? sign_bit : 0);
  }

  template <class B>
  LANEWISE_INLINE static floats<B> evaluate(const floats<B>& x) {
    return patched<sine_op>(x);
  }

  template <class B>
  LANEWISE_INLINE static doubles<B> evaluate(const doubles<B>& x) {
    return patched<in_double::sine_kernel<Turns, B::has_fma>>(x);
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {
inline constexpr detail::sine_op<0> sin{};
}
}  // namespace lanewise
