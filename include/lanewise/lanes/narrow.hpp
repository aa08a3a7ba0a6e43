// Back ends whose lanes have 8 or 16 bits, so that a register holds four or two times as many.
//
// ints<narrow_backend<T, B>> has the operators and functions of any integer lanes, and is loaded
// and stored in the same way, but each lane is a T. So + - and * wrap as a T does, and a number
// that is mixed with such lanes must fit one. Stored elements must fit too, and saturate on the way
// out.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "../core/config.hpp"
#include "backend.hpp"
#include "lanes.hpp"

LANEWISE_BEGIN_INTRINSICS
namespace lanewise::detail::inline LANEWISE_ISA {

// The integer of twice the size and the same signedness.
template <class T, class Signed = std::conditional_t<sizeof(T) == 1, std::int16_t, std::int32_t>>
using twice = std::conditional_t<std::is_signed_v<T>, Signed, std::make_unsigned_t<Signed>>;

// B is a vector_backend. By default a value is two registers of bytes, or the longest block that a
// kernel may have. Any Width that fills 1, 2 or 4 registers will do.
template <class T, class B, int Width = (B::register_bytes < 32 ? 32 : 64)>
struct narrow_backend {
  using lane = T;
  static constexpr int register_bytes = B::register_bytes;
  static constexpr int width = Width;
  static constexpr int registers = Width * static_cast<int>(sizeof(T)) / register_bytes;

  template <class U>
  using vector = vector_of<U, register_bytes>;
  using i32 = vector<T>;  // as every back end calls its register of integers
  template <class>
  using register_of = i32;
  using mask_register = i32;
  using group = register_group<i32, registers>;

  // A register's bits as other lanes, and as B has them.
  template <class U = T, class Register>
  LANEWISE_INLINE static vector<U> as(const Register& a) {
    return __builtin_bit_cast(vector<U>, a);
  }
  template <class Register>
  LANEWISE_INLINE static typename B::i32 whole(const Register& a) {
    return __builtin_bit_cast(typename B::i32, a);
  }

  LANEWISE_INLINE static i32 splat(std::int32_t value) { return i32{} + static_cast<T>(value); }
  LANEWISE_INLINE static i32 add(i32 a, i32 b) { return as(as<bits>(a) + as<bits>(b)); }
  LANEWISE_INLINE static i32 sub(i32 a, i32 b) { return as(as<bits>(a) - as<bits>(b)); }
  LANEWISE_INLINE static i32 mul(i32 a, i32 b) { return as(as<bits>(a) * as<bits>(b)); }
  LANEWISE_INLINE static i32 bit_and(i32 a, i32 b) { return a & b; }
  LANEWISE_INLINE static i32 bit_or(i32 a, i32 b) { return a | b; }
  LANEWISE_INLINE static i32 bit_xor(i32 a, i32 b) { return a ^ b; }
  LANEWISE_INLINE static i32 lesser_of(i32 a, i32 b) { return b < a ? b : a; }
  LANEWISE_INLINE static i32 greater_of(i32 a, i32 b) { return a < b ? b : a; }
  LANEWISE_INLINE static i32 equal(i32 a, i32 b) { return as(a == b); }
  LANEWISE_INLINE static i32 less(i32 a, i32 b) {
    // The complement costs nothing in a select, which compilers do not see by themselves.
    if constexpr (std::is_unsigned_v<T> && requires { requires B::lacks_unsigned_less; })
      return ~equal(saturating_sub(b, a), i32{});
    return as(a < b);
  }
  LANEWISE_INLINE static i32 both(i32 a, i32 b) { return a & b; }
  LANEWISE_INLINE static i32 either(i32 a, i32 b) { return a | b; }
  LANEWISE_INLINE static i32 opposite(i32 a) { return ~a; }
  LANEWISE_INLINE static i32 select(i32 m, i32 a, i32 b) { return (m & a) | (~m & b); }

  LANEWISE_INLINE static i32 saturating_add(i32 a, i32 b) {
    return as(B::template saturating_add<T>(whole(a), whole(b)));
  }
  LANEWISE_INLINE static i32 saturating_sub(i32 a, i32 b) {
    return as(B::template saturating_sub<T>(whole(a), whole(b)));
  }
  LANEWISE_INLINE static i32 saturating_mul(i32 a, i32 b) {
    const auto x = extend<twice<T>>(a);
    const auto y = extend<twice<T>>(b);
    return pack<T, twice<T>>(x.at[0] * y.at[0], x.at[1] * y.at[1]);
  }

  // The lower and the upper lanes of a register, as a type that is twice as wide.
  template <class To, class Register>
  LANEWISE_INLINE static register_group<vector<To>, 2> extend(Register a) {
    const auto all = __builtin_convertvector(a, vector_of<To, 2 * register_bytes>);
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) -> register_group<vector<To>, 2> {
      return {{__builtin_shufflevector(all, all, Lane...),
               __builtin_shufflevector(all, all, (int{sizeof...(Lane)} + Lane)...)}};
    }(std::make_integer_sequence<int, register_bytes / sizeof(To)>{});
  }

  // The reverse, saturated.
  template <class To, class From>
  LANEWISE_INLINE static vector<To> pack(vector<From> a, vector<From> b) {
    [[maybe_unused]] const auto limited = [](vector<From> x) {
      const auto high = vector<From>{} + From{(std::numeric_limits<To>::max)()};
      if constexpr (!packs_to<B, To> || std::is_unsigned_v<From>) x = x < high ? x : high;
      if constexpr (!packs_to<B, To> && std::is_signed_v<From>) {
        const auto low = vector<From>{} + From{(std::numeric_limits<To>::min)()};
        x = x < low ? low : x;
      }
      return x;
    };
    if constexpr (std::is_unsigned_v<From> &&
                  requires { B::template pack_unsigned<To>(whole(a), whole(b)); }) {
      return as<To>(B::template pack_unsigned<To>(whole(a), whole(b)));
    } else if constexpr (packs_to<B, To>) {
      return as<To>(B::template pack<To>(whole(limited(a)), whole(limited(b))));
    } else {
      return alternate<0>(as<To>(limited(a)), as<To>(limited(b)));
    }
  }

  LANEWISE_INLINE static register_group<i32, 2> unzip(i32 a, i32 b) {
    return {{alternate<0>(a, b), alternate<1>(a, b)}};
  }

  LANEWISE_INLINE static i32 load(const std::byte* from, int index) {
    return as(B::load(from, index));
  }
  LANEWISE_INLINE static void store(std::byte* to, int index, i32 a) {
    B::store(to, index, whole(a));
  }

  // Bytes to and from 16-bit lanes.
  template <class Stored>
  LANEWISE_INLINE static group widen(const std::byte* from) {
    // With an index that is not written out, GCC would keep the halves in memory.
    return each_register<registers>([&](int i) {
      const auto halves = extend<T>(as<Stored>(B::load(from, i / 2)));
      return i % 2 == 0 ? halves.at[0] : halves.at[1];
    });
  }
  template <class Stored>
  LANEWISE_INLINE static auto narrow(const group& a) {
    return each_register<registers / 2>(
        [&](std::ptrdiff_t i) { return as(pack<Stored, T>(a.at[2 * i], a.at[2 * i + 1])); });
  }

  // What can_stream asks for.
  LANEWISE_INLINE static void stream(std::byte* to, int index, i32 a)
    requires can_stream<B>
  {
    B::stream(to, index, whole(a));
  }
  LANEWISE_INLINE static void finish_streaming() { B::finish_streaming(); }
  template <std::int64_t Bytes>
  LANEWISE_INLINE static void prefetch(const std::byte* from, std::int64_t distance) {
    B::template prefetch<Bytes>(from, distance);
  }
  static constexpr bool prefetches_stores = false;

  // The two below add to the 32-bit lanes of `totals`, which wrap. Which lane gets what is up to
  // the ISA, so only the sum of all lanes has a meaning.
  LANEWISE_INLINE static typename B::i32 add_sums(typename B::i32 totals, i32 a) {
    if constexpr (adds_sums_of<B, T>) {
      return B::template add_sums<T>(totals, whole(a));
    } else {
      return add_products(totals, a, splat(1));
    }
  }

  LANEWISE_INLINE static typename B::i32 add_products(typename B::i32 totals, i32 a, i32 b) {
    if constexpr (adds_products_of<B, T>) {
      return B::template add_products<T>(totals, whole(a), whole(b));
    } else {
      // The even lanes and then the odd, each extended where it lies.
      using wide = twice<T>;
      using wide_bits = std::make_unsigned_t<wide>;
      constexpr int half = 8 * sizeof(T);
      const auto part = [](i32 x, int up) { return as<wide>(as<wide_bits>(x) << up) >> half; };
      for_each_register<2>([&](int i) {
        const auto x = whole(part(a, i * half));
        const auto y = whole(part(b, i * half));
        if constexpr (sizeof(T) == 2) {
          totals = B::add(totals, B::mul(x, y));
        } else {
          totals = narrow_backend<std::int16_t, B>::add_products(totals, as<std::int16_t>(x),
                                                                 as<std::int16_t>(y));
        }
      });
      return totals;
    }
  }

 private:
  using bits = std::make_unsigned_t<T>;

  // Every second lane of two registers.
  template <int First, class Register>
  LANEWISE_INLINE static Register alternate(Register a, Register b) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return __builtin_shufflevector(a, b, (First + 2 * Lane)...);
    }(std::make_integer_sequence<int, sizeof(a) / sizeof(a[0])>{});
  }
};

// Adds all the lanes of x to some of `totals`. Only the sum of all totals, modulo 2^32, is defined.
template <class T, class B, int Width>
LANEWISE_INLINE ints<B> add_sums(ints<B> totals, const ints<narrow_backend<T, B, Width>>& x) {
  using N = narrow_backend<T, B, Width>;
  for_each_register<N::registers>(
      [&](int i) { totals.raw.at[i] = N::add_sums(totals.raw.at[i], x.raw.at[i]); });
  return totals;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
LANEWISE_END_INTRINSICS
