// The back end for calls that compute in double.
//
// Lanes of all types must have one width and one kind of mask. So a register that holds four
// doubles also holds just four floats or integers, each twice: {a, a, b, b, c, c, d, d}. Then every
// 32-bit function of the ISA's own back end works unchanged, and any mask selects any type.
#pragma once

#include "xsimd.hpp"

#ifdef LANEWISE_HAS_XSIMD

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "backend.hpp"
#include "scalar.hpp"

LANEWISE_BEGIN_INTRINSICS
namespace lanewise::detail::inline LANEWISE_ISA {

template <class B>
struct paired : B {
  static_assert(pairs_lanes<B>);

  using unpaired = B;
  using for_doubles = paired;
  static constexpr int width = B::width / 2;

  using f64 = register_of<double, B>;
  using typename B::f32;
  using typename B::i32;
  using typename B::mask_register;

  using B::abs, B::add, B::ceil, B::div, B::fma, B::fnma, B::mul, B::neg, B::sqrt, B::sub;
  using B::equal, B::greater_of, B::less, B::less_equal, B::lesser_of, B::select, B::splat;

  LANEWISE_INLINE static f64 splat(double value) { return f64(value); }
  LANEWISE_INLINE static f64 add(f64 a, f64 b) { return B::fence(a + b); }
  LANEWISE_INLINE static f64 sub(f64 a, f64 b) { return B::fence(a - b); }
  LANEWISE_INLINE static f64 mul(f64 a, f64 b) { return B::fence(a * b); }
  LANEWISE_INLINE static f64 div(f64 a, f64 b) {
    B::tie(a, b);  // or -freciprocal-math would multiply by a shared reciprocal
    return B::fence(a / b);
  }
  LANEWISE_INLINE static f64 sqrt(f64 a) { return B::fence(xsimd::sqrt(a)); }
  LANEWISE_INLINE static f64 neg(f64 a) { return from_words(words_of(a) ^ sign_words()); }
  LANEWISE_INLINE static f64 abs(f64 a) { return xsimd::abs(a); }

  LANEWISE_INLINE static f64 fma(f64 a, f64 b, f64 c) {
    return B::has_fma ? B::fence(xsimd::fma(a, b, c)) : add(mul(a, b), c);
  }
  LANEWISE_INLINE static f64 fnma(f64 a, f64 b, f64 c) {
    return B::has_fma ? fma(f64(-a.data), b, c) : sub(c, mul(a, b));
  }

  LANEWISE_INLINE static f64 ceil(f64 a) {
    if constexpr (rounds_every_way<B, double>) {
      return B::ceil(a);
    } else {
      const i32 sign = words_of(a) & sign_words();
      const f64 shifter = from_words(words_of(splat(0x1p52)) | sign);
      const f64 nearest = sub(add(a, shifter), shifter);
      const f64 raised = add(nearest, select(less(nearest, a), splat(1.0), splat(0.0)));
      return select(less(abs(a), splat(0x1p52)), from_words(words_of(raised) | sign), a);
    }
  }

  template <class Function, class... More>
  LANEWISE_INLINE static f64 platform_math(const char* /*name*/, const Function& function, f64 a,
                                           More... more) {
    auto results = a.data;
    for (std::size_t i = 0; i < f64::size; ++i) {
      results[i] = scalar::platform_math(nullptr, function, a.data[i], more.data[i]...);
    }
    return results;
  }

  LANEWISE_INLINE static mask_register equal(f64 a, f64 b) { return mask_of(a == b); }
  LANEWISE_INLINE static mask_register less(f64 a, f64 b) { return mask_of(a < b); }
  LANEWISE_INLINE static mask_register less_equal(f64 a, f64 b) { return mask_of(a <= b); }
  LANEWISE_INLINE static f64 select(mask_register m, f64 a, f64 b) {
    // Not as floats: half of a double may look like a NaN, which -ffast-math rules out.
    return from_words(B::select(m, words_of(a), words_of(b)));
  }
  // On x86, compilers make one instruction of each.
  LANEWISE_INLINE static f64 lesser_of(f64 a, f64 b) { return b.data < a.data ? b.data : a.data; }
  LANEWISE_INLINE static f64 greater_of(f64 a, f64 b) { return a.data < b.data ? b.data : a.data; }

  LANEWISE_INLINE static i32 low_word(f64 a) { return B::template repeat_word<0>(words_of(a)); }
  LANEWISE_INLINE static i32 high_word(f64 a) { return B::template repeat_word<1>(words_of(a)); }
  LANEWISE_INLINE static f64 from_words(i32 high, i32 low) {
    return from_words(B::join_words(high, low));
  }

  template <class To, class From>
  LANEWISE_INLINE static register_of<To, B> convert(From a) {
    if constexpr (std::same_as<From, f64> && std::same_as<To, float>) {
      return B::reinterpret(pair_up(B::reinterpret(f32(B::doubles_to_floats(a)))).at[0]);
    } else if constexpr (std::same_as<From, f64>) {
      return pair_up(B::doubles_to_ints(a)).at[0];
    } else if constexpr (!std::same_as<To, double>) {
      return B::template convert<To>(a);
    } else if constexpr (std::same_as<From, f32>) {
      return B::floats_to_doubles(B::reinterpret(unpair(B::reinterpret(a), B::reinterpret(a))));
    } else {
      // The low word of 2^52 counts units. The integer goes there with 2^31 added.
      return sub(from_words(i32(0x43300000), a ^ i32(INT32_MIN)), splat(0x1p52 + 0x1p31));
    }
  }

  // Between one register of single values and two of pairs.
  LANEWISE_INLINE static register_group<i32, 2> pair_up(i32 a) { return B::zip(a, a); }
  LANEWISE_INLINE static i32 unpair(i32 a, i32 b) { return B::unzip(a, b).at[0]; }

  // A register's bits.
  LANEWISE_INLINE static i32 words_of(f64 a) { return xsimd::bitwise_cast<std::int32_t>(a); }
  LANEWISE_INLINE static f64 from_words(i32 a) { return xsimd::bitwise_cast<double>(a); }

 private:
  LANEWISE_INLINE static i32 sign_words() {
    return xsimd::bitwise_cast<std::int32_t>(register_of<std::int64_t, B>(INT64_MIN));
  }

  LANEWISE_INLINE static mask_register mask_of(typename f64::batch_bool_type m) {
    if constexpr (sizeof(m) == sizeof(f64)) {
      return __builtin_bit_cast(mask_register, m);
    } else {
      // A mask of one bit to a lane goes through a register, to get two.
      return B::less(words_of(xsimd::select(m, from_words(i32(-1)), f64(0))), i32(0));
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
LANEWISE_END_INTRINSICS

#endif
