// Encoders that do some work once, before a kernel's loop, so that each block needs less. They give
// the results of the formats that they stand in for.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/quantization.hpp"
#include "../lanes/memory.hpp"
#include "bfloat16.hpp"
#include "integer.hpp"
#include "quantized.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class Format, class B>
struct prepared_encoder {};

template <class Format, class B>
concept has_prepared_encoder = requires { typename prepared_encoder<Format, B>::storage; };

// Quantizes without dividing. With 1 / s split into two positive floats, x * high + x * low is
// within 3 * 2^-48 of the quotient, relatively, and keeps an infinity.
//
// Only a quotient that rounds the other way between some k + 0.5 and the next float can change a
// result. Say that s has the 24-bit significand S, and that the point between those floats has the
// 25-bit significand M. The quotient misses that point by d * 2^-49 or more, for a whole d that is
// a multiple of 2^23 less S * M, and is not 0. As k + 0.5 has few bits, M is 1 or -1 modulo 2^16
// for an 8-bit type, or 2^8 for a 16-bit one. So d is S or -S by that modulus, and is more than 6
// unless S is that near a multiple of it. Those few scales divide.
template <class T, class B>
  requires(sizeof(T) < 4 && B::has_fma && !emulates_fma<B> && B::width > 1 && !holds_pairs<B>)
struct prepared_encoder<quantized<T>, B> {
  using storage = T;

  LANEWISE_INLINE explicit prepared_encoder(const quantization& q)
      : exact_{q.scale, q.zero_point, q.rounding},
        zero_point_{static_cast<std::int32_t>(q.zero_point)} {
    constexpr std::uint32_t modulus = sizeof(T) == 1 ? 1U << 16 : 1U << 8;
    const auto bits = __builtin_bit_cast(std::uint32_t, q.scale);
    divides_ = !keeps_order(q) || (bits % modulus != 0 && (bits + 6) % modulus <= 12);
    const floats<scalar> nearest = 1 / floats<scalar>{q.scale};
    const floats<scalar> high =
        select(fnma(nearest, q.scale, 1) > 0, nearest, from_bits(bits_of(nearest) - 1));
    is_usual_ = !divides_ && q.rounding == rounding::ties_away;
    high_ = high.raw.at[0];
    low_ = (fnma(high, q.scale, 1) / q.scale).raw.at[0];
  }

  [[nodiscard]] LANEWISE_INLINE ints<B> encode(const floats<B>& x) const {
    if constexpr (rounds_to_integers<B>) {
      return with_rounded(x, [&](const ints<B>& steps) { return exact_.from_steps(steps); });
    } else {
      return exact_.from_quotient(quotient(x));
    }
  }

  // Bytes get their zero point on the way down, when they fill half as many registers.
  LANEWISE_INLINE void store_block(std::byte* to, const floats<B>& x, bool stream) const
    requires(sizeof(T) == 1 && B::registers == 4 && rounds_to_integers<B>)
  {
    const auto bytes = with_rounded(x, [&](const ints<B>& steps) LANEWISE_INLINE_LAMBDA {
      const auto words = B::template narrow<std::int16_t>(steps.raw);
      const auto offsets = B::splat(zero_point_ << 16 | (zero_point_ & 0xffff));
      return B::template pack<T>(B::template saturating_add<std::int16_t>(words.at[0], offsets),
                                 B::template saturating_add<std::int16_t>(words.at[1], offsets));
    });
    store_registers<B, 1>(to, {{bytes}}, stream);
  }

  LANEWISE_INLINE void store_block(std::byte* to, const floats<B>& x, bool stream) const
    requires(sizeof(T) == 1 && rounds_to_bytes<B>)
  {
    const floats<B> steps = quotient(x);
    register_group<typename B::i32, 1> bytes;
    if (!B::template round_to_bytes<T>(exact_.untied(steps).raw, zero_point_, bytes.at[0]))
        [[unlikely]] {
      bytes = B::template narrow<T>(exact_.from_quotient(steps).raw);
    }
    store_registers<B>(to, bytes, stream);
  }

 private:
  [[nodiscard]] LANEWISE_INLINE floats<B> quotient(const floats<B>& x) const {
    if (divides_) [[unlikely]] {
      return x / exact_.scale;
    }
    return lanewise::fma(x, high_, x * low_);
  }

  // Returns use(the rounded quotient). Were the two ways to meet sooner, GCC would copy registers.
  template <class Use>
  [[nodiscard]] LANEWISE_INLINE auto with_rounded(const floats<B>& x, const Use& use) const {
    if constexpr (B::registers == 4) {
      if (is_usual_) [[likely]] {
        return use(ints<B>{B::round_products(x.raw, B::splat(high_), B::splat(low_))});
      }
    }
    return use(exact_.rounded(quotient(x)));
  }

  quantized_lanes<T, B> exact_;
  std::int32_t zero_point_;
  float high_;
  float low_;
  bool divides_;
  bool is_usual_;  // one branch then stands for two
};

// The ISA's own conversion obeys the thread's floating-point settings, so those are read first.
template <converts_bfloat16 B>
  requires(!holds_pairs<B>)
struct prepared_encoder<plain<bfloat16>, B> : plain<bfloat16> {
  LANEWISE_INLINE explicit prepared_encoder(plain<bfloat16>) {}

  LANEWISE_INLINE void store_block(std::byte* to, const floats<B>& x, bool stream) const {
    if (on_integers_) [[unlikely]] {
      return store<bfloat16, B>(to, encode(x), stream);
    }
    const auto& r = x.raw.at;
    store_registers<B, 2>(to, {{B::pack_bfloat16(r[0], r[1]), B::pack_bfloat16(r[2], r[3])}},
                          stream);
  }

 private:
  bool on_integers_ = B::flushes_or_rounds_otherwise();
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
