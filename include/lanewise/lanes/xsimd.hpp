// What the SIMD back ends share, on xsimd's batches. Its mathematics is left alone: much of it is
// estimated, or depends on the neighbouring lanes.
#pragma once

#if !__has_include(<xsimd/xsimd.hpp>)
#error "lanewise needs xsimd 14.2 or newer on the include path, or LANEWISE_SCALAR_ONLY defined"
#else
#include "../core/hide_macros.hpp"

#include "xsimd_config.hpp"
#if XSIMD_VERSION_MAJOR * 100 + XSIMD_VERSION_MINOR < 1402
#error "lanewise needs xsimd 14.2 or newer, and the one on the include path is older"
#else
#include <xsimd/xsimd.hpp>
#define LANEWISE_HAS_XSIMD 1
#endif
#include "../core/restore_macros.hpp"
#endif

#ifdef LANEWISE_HAS_XSIMD

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "lanes.hpp"
#include "scalar.hpp"

LANEWISE_BEGIN_INTRINSICS
namespace lanewise::detail::inline LANEWISE_ISA {

template <class Arch>
struct xsimd_backend {
  template <class T>
  using register_of = xsimd::batch<T, Arch>;
  using f32 = register_of<float>;
  using i32 = register_of<std::int32_t>;
  using mask_register = xsimd::batch_bool<std::int32_t, Arch>;
  using for_doubles = scalar;  // unless the ISA has vectors of them; see lanes/doubles.hpp

  // Four registers hide the latency of a polynomial, and narrow to one register of bytes.
  static constexpr int registers = 4;
  static constexpr int register_bytes = sizeof(f32);
  static constexpr int width = registers * static_cast<int>(f32::size);
  static constexpr bool has_fma = true;
  static constexpr bool has_exponent_ops = false;
  static constexpr int estimate_bits = 0;
  static constexpr bool estimates_subnormals = false;
  static constexpr bool has_quick_sqrt = false;  // about as quick as refining an estimate

  using float_group = register_group<f32, registers>;
  using int_group = register_group<i32, registers>;
  // `width` elements as they lie in memory.
  template <class Stored>
  using packed = register_group<i32, static_cast<int>(sizeof(Stored))>;

#ifdef __ARM_NEON
#define LANEWISE_IN_REGISTER "+w"
#else
#define LANEWISE_IN_REGISTER "+v"
#endif
  // Hides where a value came from, so that no flag can contract or reorder the steps around it.
  LANEWISE_INLINE static f32 fence(f32 x) { return fence<float>(x); }
#ifdef __wasm__
  // Clang 19 crashes on a vector in an `asm` here, so a hidden zero is mixed in instead.
  template <class T>
  LANEWISE_INLINE static register_of<T> fence(register_of<T> x) {
    std::int32_t zero = 0;
    __asm__("" : "+r"(zero));
    return x.data ^ zero;
  }
#else
  template <class T>
  LANEWISE_INLINE static register_of<T> fence(register_of<T> x) {
    auto raw = x.data;
    __asm__("" : LANEWISE_IN_REGISTER(raw));
    return raw;
  }

  // Hides both values in one step, so that neither is known apart from the other.
  template <class Register>
  LANEWISE_INLINE static void tie(Register& a, Register& b) {
    __asm__("" : LANEWISE_IN_REGISTER(a.data), LANEWISE_IN_REGISTER(b.data));
  }
#endif
#undef LANEWISE_IN_REGISTER

  LANEWISE_INLINE static f32 splat(float value) { return f32(value); }
  LANEWISE_INLINE static i32 splat(std::int32_t value) { return i32(value); }

  LANEWISE_INLINE static f32 add(f32 a, f32 b) { return fence(a + b); }
  LANEWISE_INLINE static f32 sub(f32 a, f32 b) { return fence(a - b); }
  LANEWISE_INLINE static f32 mul(f32 a, f32 b) { return fence(a * b); }
  LANEWISE_INLINE static f32 neg(f32 a) { return reinterpret(reinterpret(a) ^ i32(INT32_MIN)); }
  LANEWISE_INLINE static f32 abs(f32 a) { return xsimd::abs(a); }

  LANEWISE_INLINE static i32 add(i32 a, i32 b) { return wrap(unsigned_of(a) + unsigned_of(b)); }
  LANEWISE_INLINE static i32 sub(i32 a, i32 b) { return wrap(unsigned_of(a) - unsigned_of(b)); }
  LANEWISE_INLINE static i32 mul(i32 a, i32 b) { return wrap(unsigned_of(a) * unsigned_of(b)); }
  LANEWISE_INLINE static i32 bit_and(i32 a, i32 b) { return a & b; }
  LANEWISE_INLINE static i32 bit_or(i32 a, i32 b) { return a | b; }
  LANEWISE_INLINE static i32 bit_xor(i32 a, i32 b) { return a ^ b; }
  LANEWISE_INLINE static i32 shift_left(i32 a, int count) { return a << count; }
  LANEWISE_INLINE static i32 shift_right(i32 a, int count) { return a >> count; }
  LANEWISE_INLINE static i32 shift_right_unsigned(i32 a, int count) {
    return wrap(unsigned_of(a) >> count);
  }
  LANEWISE_INLINE static i32 gather(const std::int32_t* table, i32 index) {
    return i32::gather(table, index);
  }

  LANEWISE_INLINE static i32 reinterpret(f32 a) { return xsimd::bitwise_cast<std::int32_t>(a); }
  LANEWISE_INLINE static f32 reinterpret(i32 a) { return xsimd::bitwise_cast<float>(a); }
  template <class To, class From>
  LANEWISE_INLINE static register_of<To> convert(From a) {
    return xsimd::batch_cast<To>(a);
  }

  LANEWISE_INLINE static mask_register equal(f32 a, f32 b) {
    return xsimd::batch_bool_cast<std::int32_t>(a == b);
  }
  LANEWISE_INLINE static mask_register less(f32 a, f32 b) {
    return xsimd::batch_bool_cast<std::int32_t>(a < b);
  }
  LANEWISE_INLINE static mask_register less_equal(f32 a, f32 b) {
    return xsimd::batch_bool_cast<std::int32_t>(a <= b);
  }
  LANEWISE_INLINE static mask_register equal(i32 a, i32 b) { return a == b; }
  LANEWISE_INLINE static mask_register less(i32 a, i32 b) { return a < b; }
  LANEWISE_INLINE static mask_register both(mask_register a, mask_register b) { return a & b; }
  LANEWISE_INLINE static mask_register either(mask_register a, mask_register b) { return a | b; }
  LANEWISE_INLINE static mask_register opposite(mask_register a) { return ~a; }
  LANEWISE_INLINE static f32 select(mask_register m, f32 a, f32 b) {
    return xsimd::select(xsimd::batch_bool_cast<float>(m), a, b);
  }
  LANEWISE_INLINE static i32 select(mask_register m, i32 a, i32 b) {
    return xsimd::select(m, a, b);
  }
  LANEWISE_INLINE static i32 lesser_of(i32 a, i32 b) { return (xsimd::min)(a, b); }
  LANEWISE_INLINE static i32 greater_of(i32 a, i32 b) { return (xsimd::max)(a, b); }

  // On a register's bits as lanes of T, which have 8 or 16 bits unless saturates_sums.
  template <class T = std::int32_t>
  LANEWISE_INLINE static i32 saturating_add(i32 a, i32 b) {
    return xsimd::bitwise_cast<std::int32_t>(
        xsimd::sadd(xsimd::bitwise_cast<T>(a), xsimd::bitwise_cast<T>(b)));
  }
  template <class T = std::int32_t>
  LANEWISE_INLINE static i32 saturating_sub(i32 a, i32 b) {
    return xsimd::bitwise_cast<std::int32_t>(
        xsimd::ssub(xsimd::bitwise_cast<T>(a), xsimd::bitwise_cast<T>(b)));
  }

  // For an ISA without the instruction.
  LANEWISE_INLINE static f32 ceil(f32 a) {
    const f32 whole = convert<float>(convert<std::int32_t>(a));
    const f32 raised = add(whole, select(less(whole, a), splat(1.0f), splat(0.0f)));
    const i32 signed_result = reinterpret(raised) | (reinterpret(a) & i32(INT32_MIN));
    return select(less(abs(a), splat(0x1p23f)), reinterpret(signed_result), a);
  }

  LANEWISE_INLINE static bool any_above(const int_group& keys, std::int32_t limit) {
    const i32 greatest =
        greater_of(greater_of(keys.at[0], keys.at[1]), greater_of(keys.at[2], keys.at[3]));
    return xsimd::any(greatest > i32(limit));
  }

  // The inverse of an ISA's unzip, which parts the even and the odd lanes of two registers.
  LANEWISE_INLINE static register_group<i32, 2> zip(i32 evens, i32 odds) {
    return {{xsimd::zip_lo(evens, odds), xsimd::zip_hi(evens, odds)}};
  }

  // Memory is reached as bytes, which may alias anything and need no alignment.
  LANEWISE_INLINE static i32 load(const std::byte* from, int index) {
    return xsimd::bitwise_cast<std::int32_t>(register_of<std::uint8_t>::load_unaligned(
        reinterpret_cast<const std::uint8_t*>(from) + std::ptrdiff_t{index} * register_bytes));
  }
  LANEWISE_INLINE static void store(std::byte* to, int index, i32 a) {
    xsimd::bitwise_cast<std::uint8_t>(a).store_unaligned(reinterpret_cast<std::uint8_t*>(to) +
                                                         std::ptrdiff_t{index} * register_bytes);
  }

 private:
  using u32 = register_of<std::uint32_t>;
  LANEWISE_INLINE static u32 unsigned_of(i32 a) { return xsimd::bitwise_cast<std::uint32_t>(a); }
  LANEWISE_INLINE static i32 wrap(u32 a) { return xsimd::bitwise_cast<std::int32_t>(a); }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
LANEWISE_END_INTRINSICS

#endif
