// Integers of 32, 64 or 128 bits, as limbs on 32-bit lanes, which every back end has.
//
// Their arithmetic saturates and never traps. A call takes enough limbs that only its last op can
// reach the limits, so that its results are exact until they are saturated to the output's type.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../core/quantization.hpp"
#include "../core/whole_number.hpp"
#include "functions.hpp"
#include "lanes.hpp"
#include "primitives.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr int max_limbs = 4;
inline constexpr int max_exact_bits = 32 * max_limbs;

// For two's complement integers of this many bits.
constexpr int limbs_for(int bits) { return bits <= 32 ? 1 : bits <= 64 ? 2 : max_limbs; }

// Back end B, for a call whose every step is known to fit its limbs.
template <class B>
struct roomy : B {
  static constexpr bool never_overflows = true;
};

// On a narrow back end, there is one limb, which has the size and the signedness of its lanes.
template <int Limbs, class B>
struct exact_ints {
  using backend = B;
  using limb_type = ints<B>;
  using mask_type = typename limb_type::mask_type;

  limb_type limb[static_cast<unsigned>(Limbs)];  // two's complement, the lowest first

  LANEWISE_INLINE exact_ints(std::int32_t value = 0) {
    each([&](int i) { limb[i] = i == 0 ? value : value >> 31; });
  }

  // Builds each limb from its index, the lowest first.
  template <class Make>
  LANEWISE_INLINE static exact_ints from_limbs(const Make& make) {
    exact_ints result;
    each([&](int i) { result.limb[i] = make(i); });
    return result;
  }

  // An op's parameter. OpenCL keeps those apart from constants, so that no value needs a build.
  LANEWISE_INLINE static exact_ints from(const whole_number& n) {
    [[maybe_unused]] const auto limb_at = [&](int i) {
      const auto bits = static_cast<std::int32_t>(
          (i < 2 ? n.low : static_cast<std::uint64_t>(n.high)) >> (i % 2 * 32));
      if constexpr (requires { B::parameter(bits); }) {
        return limb_type{typename limb_type::group{{B::parameter(bits)}}};
      } else {
        return bits;
      }
    };
    if constexpr (has_narrow_lanes<B>) {
      constexpr integer_limits limits = limits_of<typename B::lane>;
      // With no condition but minima and maxima, so that GCC takes it out of a kernel's loop.
      const auto within = [](std::int64_t x, std::int64_t low, std::int64_t high) {
        x = x < high ? x : high;
        return x > low ? x : low;
      };
      const auto value = static_cast<std::int64_t>(n.low);
      const std::int64_t excess = within(n.high, -2, 1) - (value >> 63);  // 0 if 64 bits hold it
      return static_cast<std::int32_t>(
          within(within(value, INT32_MIN, INT32_MAX) + excess * (INT64_C(1) << 33), limits.low,
                 limits.high));
    } else {
      return exact_ints<max_limbs, B>::from_limbs(limb_at).template resized<Limbs>();
    }
  }

  // Its sign bit is the value's.
  [[nodiscard]] LANEWISE_INLINE const limb_type& top() const { return limb[Limbs - 1]; }

  // Extended, or saturated.
  template <int Count>
  [[nodiscard]] LANEWISE_INLINE exact_ints<Count, B> resized() const {
    using result = exact_ints<Count, B>;
    const result kept =
        result::from_limbs([&](int i) { return i < Limbs ? limb[i] : top() >> 31; });
    if constexpr (Count >= Limbs) {
      return kept;
    } else {
      return select(kept.template resized<Limbs>() == *this, kept, result::limit(top()));
    }
  }

  // The least value where `sign` is negative, and the greatest elsewhere.
  LANEWISE_INLINE static exact_ints limit(const limb_type& sign) {
    return from_limbs([&](int i) { return (sign >> 31) ^ (i == Limbs - 1 ? INT32_MAX : -1); });
  }

  LANEWISE_INLINE friend exact_ints select(const mask_type& condition, const exact_ints& a,
                                           const exact_ints& b) {
    return from_limbs([&](int i) { return lanewise::select(condition, a.limb[i], b.limb[i]); });
  }

  LANEWISE_INLINE friend mask_type operator==(const exact_ints& a, const exact_ints& b) {
    mask_type same = a.limb[0] == b.limb[0];
    each<1>([&](int i) { same = same && a.limb[i] == b.limb[i]; });
    return same;
  }
  LANEWISE_INLINE friend mask_type operator<(const exact_ints& a, const exact_ints& b) {
    return is_less<true>(a, b);
  }
  LANEWISE_INLINE friend mask_type operator<=(const exact_ints& a, const exact_ints& b) {
    return !(b < a);
  }

  [[nodiscard]] LANEWISE_INLINE exact_ints at_most(const exact_ints& b) const {
    if constexpr (Limbs == 1) return from_limbs([&](int) { return lesser_of(top(), b.top()); });
    return select(b < *this, b, *this);
  }
  [[nodiscard]] LANEWISE_INLINE exact_ints at_least(const exact_ints& b) const {
    if constexpr (Limbs == 1) return from_limbs([&](int) { return greater_of(top(), b.top()); });
    return select(*this < b, b, *this);
  }

  LANEWISE_INLINE friend exact_ints operator-(const exact_ints& a) {
    if constexpr (has_narrow_lanes<B> || has_room) {
      return 0 - a;
    } else if constexpr (Limbs == 1) {
      return wrapping_negation(a.at_least(-INT32_MAX));
    } else {
      // Only the least value stays negative, and its complement is the greatest.
      const exact_ints wrapped = wrapping_negation(a);
      const limb_type overflows = (a.top() & wrapped.top()) >> 31;
      return from_limbs([&](int i) { return wrapped.limb[i] ^ overflows; });
    }
  }

  LANEWISE_INLINE friend exact_ints operator+(const exact_ints& a, const exact_ints& b) {
    if constexpr (has_room && Limbs == 1) {
      return by_register(a, b, [](auto x, auto y) { return B::add(x, y); });
    } else if constexpr (saturates_in_one_step) {
      return by_register(a, b, [](auto x, auto y) { return B::saturating_add(x, y); });
    } else {
      const exact_ints sum = wrapping_sum(a, b);
      if constexpr (has_room) return sum;
      return select(((a.top() ^ sum.top()) & (b.top() ^ sum.top())) < 0, limit(a.top()), sum);
    }
  }

  LANEWISE_INLINE friend exact_ints operator-(const exact_ints& a, const exact_ints& b) {
    if constexpr (has_room && Limbs == 1) {
      return by_register(a, b, [](auto x, auto y) { return B::sub(x, y); });
    } else if constexpr (saturates_in_one_step) {
      return by_register(a, b, [](auto x, auto y) { return B::saturating_sub(x, y); });
    } else {
      const exact_ints rest = wrapping_difference(a, b);
      if constexpr (has_room) return rest;
      return select(((a.top() ^ b.top()) & (a.top() ^ rest.top())) < 0, limit(a.top()), rest);
    }
  }

  LANEWISE_INLINE friend exact_ints operator*(const exact_ints& a, const exact_ints& b) {
    if constexpr (has_room && Limbs == 1) {
      return by_register(a, b, [](auto x, auto y) { return B::mul(x, y); });
    } else if constexpr (has_room) {
      return once_if_long<wrapping_product>(a, b);
    } else if constexpr (has_narrow_lanes<B>) {
      return by_register(a, b, [](auto x, auto y) { return B::saturating_mul(x, y); });
    } else {
      return once_if_long<saturating_product>(a, b);
    }
  }

  // Fewer limbs than the most are chosen to hold this result, so only the most can overflow.
  [[nodiscard]] LANEWISE_INLINE exact_ints times_plus(const exact_ints& factor,
                                                      const exact_ints& term) const {
    if constexpr (Limbs == max_limbs) {
      return *this * factor + term;
    } else {
      return wrapping_sum(wrapping_product(*this, factor), term);
    }
  }

  // Truncates. x / 0 is the limit with the sign of x, and 0 / 0 is 0.
  //
  // No SIMD unit divides integers. Each round takes away a float estimate of the quotient, lowered
  // so that it is never too large, even from a divider that is off by 3 ULP. That settles 18 bits.
  LANEWISE_INLINE friend exact_ints operator/(const exact_ints& a, const exact_ints& b) {
    const exact_ints divisor = select(b == 0, 1, magnitude_of(b));
    const floats<B> divisor_size = estimate(divisor);
    exact_ints rest = magnitude_of(a);
    exact_ints quotient = 0;
#pragma GCC unroll 1
    for (int bits = 0; bits < 32 * Limbs; bits += 18) {
      const exact_ints share = truncated(estimate(rest) / divisor_size * (1 - 0x1p-19f));
      quotient = wrapping_sum(quotient, share);
      rest = wrapping_difference(rest, once_if_long<wrapping_product>(share, divisor));
    }
    quotient = wrapping_sum(quotient, select(is_less<false>(rest, divisor), exact_ints{0}, 1));
    const limb_type sign = a.top() ^ b.top();
    return select((b == 0 && !(a == 0)) || (sign >= 0 && quotient.top() < 0), limit(sign),
                  select(sign < 0, wrapping_negation(quotient), quotient));
  }

 private:
  static constexpr bool has_room = requires { B::never_overflows; };
  static constexpr bool saturates_in_one_step =
      has_narrow_lanes<B> || (Limbs == 1 && saturates_sums<B>);

  template <class Step>
  LANEWISE_INLINE static exact_ints by_register(const exact_ints& a, const exact_ints& b,
                                                const Step& step) {
    return from_limbs([&](int) {
      return per_register<limb_type>(
          [&](int i) { return step(a.top().raw.at[i], b.top().raw.at[i]); });
    });
  }

  template <int First = 0, class Visit>
  LANEWISE_INLINE static void each(const Visit& visit) {
    if constexpr (First < Limbs) {
      visit(First);
      each<First + 1>(visit);
    }
  }

  static constexpr float power_of_two(int exponent) {
    return __builtin_bit_cast(float, (exponent + 127) << 23);
  }

  template <bool Signed>
  LANEWISE_INLINE static mask_type is_less(const exact_ints& a, const exact_ints& b) {
    const auto less_at = [&](int i) {
      if (Signed && i == Limbs - 1) return a.top() < b.top();
      return (a.limb[i] ^ sign_bit) < (b.limb[i] ^ sign_bit);
    };
    mask_type less = less_at(0);
    each<1>([&](int i) { less = less_at(i) || (less && a.limb[i] == b.limb[i]); });
    return less;
  }

  LANEWISE_INLINE static exact_ints wrapping_negation(const exact_ints& a) {
    mask_type carries = a.limb[0] == 0;
    return from_limbs([&](int i) {
      if (i == 0) return -a.limb[0];
      const limb_type result = lanewise::select(carries, -a.limb[i], a.limb[i] ^ -1);
      carries = carries && a.limb[i] == 0;
      return result;
    });
  }

  LANEWISE_INLINE static exact_ints wrapping_sum(const exact_ints& a, const exact_ints& b) {
    limb_type carry = 0;  // 0 or -1
    return from_limbs([&](int i) {
      const limb_type sum = a.limb[i] + b.limb[i] - carry;
      carry = ((a.limb[i] & b.limb[i]) | ((a.limb[i] | b.limb[i]) & (sum ^ -1))) >> 31;
      return sum;
    });
  }

  LANEWISE_INLINE static exact_ints wrapping_difference(const exact_ints& a, const exact_ints& b) {
    limb_type borrow = 0;  // 0 or -1
    return from_limbs([&](int i) {
      const limb_type rest = a.limb[i] - b.limb[i] + borrow;
      borrow = (((a.limb[i] ^ -1) & b.limb[i]) | (((a.limb[i] ^ -1) | b.limb[i]) & rest)) >> 31;
      return rest;
    });
  }

  LANEWISE_INLINE static exact_ints wrapping_product(const exact_ints& a, const exact_ints& b) {
    exact_ints total = 0;
    each([&](int j) {
      const exact_ints lower =
          from_limbs([&](int i) { return i < j ? 0 : a.limb[i - j] * b.limb[j]; });
      const exact_ints upper = from_limbs([&](int i) {
        // Unsigned, or GCC warns of a negative j.
        return static_cast<unsigned>(i) <= static_cast<unsigned>(j)
                   ? 0
                   : upper_product<B>(a.limb[i - j - 1], b.limb[j], 0);
      });
      total = wrapping_sum(total, wrapping_sum(lower, upper));
    });
    return total;
  }

  // A float estimate tells whether the product is far from the limits. Near them, it has
  // overflowed if its sign is wrong.
  LANEWISE_INLINE static exact_ints saturating_product(const exact_ints& a, const exact_ints& b) {
    constexpr float greatest = power_of_two(32 * Limbs - 1);
    const exact_ints product = once_if_long<wrapping_product>(a, b);
    const limb_type sign = a.top() ^ b.top();
    const limb_type size = bits_of(estimate(magnitude_of(a)) * estimate(magnitude_of(b)));
    const auto exceeds = [&](float bound) {
      return size > __builtin_bit_cast(std::int32_t, bound);
    };
    return select(
        exceeds(1.5f * greatest) || (exceeds(0.5f * greatest) && (product.top() ^ sign) < 0),
        limit(sign), product);
  }

  // A product of four limbs takes hundreds of instructions. A call adds little to that, and spares
  // the compiler a copy for each op that multiplies. Not for one lane: flattening the back end that
  // records OpenCL text would take minutes.
  template <auto Function>
  LANEWISE_INLINE static exact_ints once_if_long(const exact_ints& a, const exact_ints& b) {
    if constexpr (Limbs == max_limbs && B::width > 1) {
      return out_of_line<Function>(a, b);
    } else {
      return Function(a, b);
    }
  }
  template <auto Function>
  [[gnu::noinline, gnu::flatten]] static exact_ints out_of_line(const exact_ints& a,
                                                                const exact_ints& b) {
    return Function(a, b);
  }

  // The three below take the limbs as unsigned, so that the least value has a magnitude.

  LANEWISE_INLINE static exact_ints magnitude_of(const exact_ints& a) {
    return select(a.top() < 0, wrapping_negation(a), a);
  }

  // Within 2^-21 of the value.
  LANEWISE_INLINE static floats<B> estimate(const exact_ints& a) {
    floats<B> size = 0;
    each([&](int i) {
      const limb_type& next = a.limb[Limbs - 1 - i];
      const floats<B> upper = convert<float>(shift_right_unsigned(next, 16));
      size = lanewise::fma(i == 0 ? upper : lanewise::fma(size, 0x1p16f, upper), 0x1p16f,
                           convert<float>(next & 0xffff));
    });
    return size;
  }

  // Peels off 16 bits at a time, from the top. Every step is exact.
  LANEWISE_INLINE static exact_ints truncated(floats<B> size) {
    const auto peel = [&](int exponent) {
      const limb_type digit = convert<std::int32_t>(size * power_of_two(-exponent));
      size = fnma(convert<float>(digit), power_of_two(exponent), size);
      return digit;
    };
    exact_ints result;
    each([&](int i) {
      const int at = Limbs - 1 - i;
      const limb_type upper = peel(32 * at + 16);
      result.limb[at] = (upper << 16) | peel(32 * at);
    });
    return result;
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
