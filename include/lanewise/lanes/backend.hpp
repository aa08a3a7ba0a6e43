// What a back end is: a struct of static functions on single registers. lanes/scalar.hpp defines
// what each function of `any_backend` must compute.
//
// A capability is a set of members that the library uses where a back end has them. Each back end
// asserts its own, because a misspelt member would otherwise only make the library slower.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The registers of one lanes value.
template <class Register, int Count>
struct register_group {
  // Never changed through const. GCC would otherwise keep const lanes in memory.
  mutable Register at[static_cast<unsigned>(Count)];
};

// The compiler's own vector of T, whose operators work on every ISA.
template <class T, int Bytes>
struct vector_type {
  // NOLINTNEXTLINE(modernize-use-using): GCC would drop the attribute from an alias.
  typedef T type __attribute__((vector_size(static_cast<unsigned>(Bytes))));
};
template <class T, int Bytes>
using vector_of = typename vector_type<T, Bytes>::type;

template <class T, class B>
using register_of = typename B::template register_of<T>;

template <class T, class B>
using group_of = register_group<register_of<T, B>, B::registers>;

// What lanes of every type need.
template <class B, class T>
concept computes = requires(T value, register_of<T, B> a, typename B::mask_register m) {
  a = B::splat(value);
  a = B::add(a, a);
  a = B::sub(a, a);
  a = B::mul(a, a);
  a = B::lesser_of(a, a);
  a = B::greater_of(a, a);
  a = B::select(m, a, a);
  m = B::equal(a, a);
  m = B::less(a, a);
};

template <class B, class T>
concept computes_reals =
    computes<B, T> &&
    requires(register_of<T, B> a, register_of<std::int32_t, B> n, typename B::mask_register m) {
      a = B::div(a, a);
      a = B::fma(a, a, a);
      a = B::fnma(a, a, a);
      a = B::sqrt(a);
      a = B::neg(a);
      a = B::abs(a);
      a = B::ceil(a);
      m = B::less_equal(a, a);
      a = B::template convert<T>(n);
      n = B::template convert<std::int32_t>(a);
    };

// Enough to run any op on floats. lanes<T, B> checks it.
template <class B>
concept any_backend =
    computes_reals<B, float> && computes<B, std::int32_t> &&
    requires(register_of<float, B> a, register_of<std::int32_t, B> n, typename B::mask_register m,
             const std::int32_t (&table)[1]) {
      { B::name } -> std::convertible_to<const char*>;
      requires B::width % B::registers == 0;  // the lanes and the registers of one lanes value
      n = B::bit_and(n, n);
      n = B::bit_or(n, n);
      n = B::bit_xor(n, n);
      n = B::shift_left(n, 1);
      n = B::shift_right(n, 1);
      n = B::shift_right_unsigned(n, 1);
      n = B::gather(table, n);
      n = B::reinterpret(a);
      a = B::reinterpret(n);
      m = B::both(m, m);
      m = B::either(m, m);
      m = B::opposite(m);

      // Three constants each promise more members, which lanes/primitives.hpp describes.
      requires B::has_fma || requires { B::exact_fnma(a, a, a); };
      requires B::estimate_bits == 0 || requires {
        B::rsqrt_estimate(a);
        B::estimates_subnormals;
        B::has_quick_sqrt;
      };
      requires !B::has_exponent_ops || requires {
        B::scale_by(a, a);
        B::exponent_of(a);
        B::template mantissa_of<true>(a);
        B::look_up(nullptr, n);
      };
    };

// Extends integers of 1 or 2 bytes for the register at an index, and reads no others. If it
// converts float16, it also has load_float16_register and store_float16_register.
template <class B>
concept widens_by_register =
    requires(std::byte* at) { B::template widen_register<std::int8_t>(at, 0); };

// A back end of more than one lane also moves registers to and from memory. (One of a single lane
// has `branch` in place of `any_above`; see lanes/patch.hpp.)
template <class B>
concept vector_backend = any_backend<B> && requires(std::byte* at, register_of<std::int32_t, B> n,
                                                    group_of<std::int32_t, B> group) {
  requires B::register_bytes > 0;
  n = B::load(at, 0);  // the register at this index, with any alignment
  B::store(at, 0, n);
  // `width` integers of 1 or 2 bytes, extended
  requires widens_by_register<B> || requires { B::template widen<std::int8_t>(at); };
  B::template narrow<std::int8_t>(group);  // the reverse, saturated
  B::unzip(n, n);                          // the even lanes of two registers, and the odd
  B::zip(n, n);                            // the reverse
  B::any_above(group, 0);
  typename B::for_doubles;  // the back end that calls with doubles run on
};

// Enough to run any op on doubles. Its lanes of all types have one width and one kind of mask.
template <class B>
concept double_backend = any_backend<B> && computes_reals<B, double> &&
                         requires(register_of<double, B> a, register_of<float, B> f,
                                  register_of<std::int32_t, B> n, double (*function)(double)) {
                           a = B::template convert<double>(f);
                           f = B::template convert<float>(a);
                           n = B::high_word(a);
                           n = B::low_word(a);
                           a = B::from_words(n, n);
                           a = B::platform_math("", function, a);
                         };

// A back end of lanes/narrow.hpp, which holds each lane in 8 or 16 bits.
template <class B>
concept has_narrow_lanes = requires { typename B::lane; };

// What must live while a kernel runs on a back end.
template <class B>
struct scope_of {};
template <class B>
  requires requires { typename B::scope; }
struct scope_of<B> : B::scope {};

// Capabilities.

// What lanes/doubles.hpp needs to make a double_backend. The conversions take or give the lower
// half of a register, and the doubles are the ISA's own vector type.
template <class B>
concept pairs_lanes = requires(register_of<float, B> a, register_of<std::int32_t, B> n) {
  n = B::load_half(nullptr);
  a = B::doubles_to_floats(B::floats_to_doubles(a));
  n = B::doubles_to_ints(B::floats_to_doubles(a));  // truncates
  n = B::template repeat_word<1>(n);                // each 64 bits become two copies of word 0 or 1
  n = B::join_words(n, n);  // from two such registers: the high words, the low
};

// Its exact multiply-add is slow. B::unfused<B> has a multiply and an add instead.
template <class B>
concept emulates_fma = B::has_fma && requires { typename B::template unfused<B>; };

// Has an instruction for each way to round to an integer. `nearest` takes ties to even.
template <class B, class T = float>
concept rounds_every_way = requires(register_of<T, B> a) { B::nearest(B::floor(B::ceil(a))); };

// Has an instruction each for lw::minimum and lw::maximum, with their NaN and their zeros.
template <class B, class T = float>
concept has_extremes = requires(register_of<T, B> a) { B::minimum(B::maximum(a, a), a); };

// Stores past the cache, and prefetches.
template <class B>
concept can_stream = requires(std::byte* at, register_of<std::int32_t, B> n) {
  B::stream(at, 0, n);
  B::finish_streaming();
  B::streams_slow_kernels();
  B::template prefetch<64>(at, 0);
  B::prefetches_stores;
};

// Loads and stores part of a register.
template <class B>
concept moves_first_bytes = requires(std::byte* at, register_of<std::int32_t, B> n) {
  B::load_first(at, 0, 0);
  B::store_first(at, 0, n);
};

template <class B>
concept converts_float16 = requires(std::byte* at, group_of<float, B> group) {
  B::widen_float16(at);
  B::widen_to_16_bits(at);  // half a register of bytes, with their signs
  requires requires { B::narrow_float16(group); } || requires {
    B::store_float16(at, group, true);
  } || (B::registers == 1 && requires { B::store_float16_register(at, group.at[0]); });
};

// Looks bytes up in a table of 256.
template <class B>
concept looks_up_bytes = requires { B::with_byte_table(nullptr, 0); };

// Looks integers up in a table of 16, quicker than `gather` does.
template <class B>
concept picks_of_16 = requires(register_of<std::int32_t, B> n) { B::pick_of_16(nullptr, n); };

// Shuffles bytes by indices that are known only at run time.
template <class B>
concept picks_bytes = requires { typename B::byte_picker; };

// Has its own forms of `bounded` and of `capped`; see lanes/primitives.hpp.
template <class B, class T = float>
concept has_bounded = requires(register_of<T, B> a) { B::bounded(a, 1.0f); };
template <class B>
concept has_capped = requires(register_of<float, B> a) { B::capped(a, 1.0f); };

// Has `saturates_conversions`: converting to integers saturates, and makes 0 of NaN.
template <class B>
concept converts_safely = requires { requires B::saturates_conversions; };

// Has `has_saturating_sums`: saturating_add and saturating_sub are one instruction on 32 bits too.
template <class B>
concept saturates_sums = requires { requires B::has_saturating_sums; };

// Rounds to integers in one step, which converts as safely, with ties to even or away from zero.
template <class B>
concept rounds_to_integers = requires(register_of<float, B> a) {
  B::template round_to_integers<true>(a);
  B::round_products({}, a, a);
};

// Rounds with ties to even, adds an offset and saturates to bytes. It says false, and the bytes are
// of no use, if some float is NaN or far out of range.
template <class B>
concept rounds_to_bytes = B::registers == 4 && requires(group_of<float, B> a, typename B::i32 n) {
  B::template round_to_bytes<std::int8_t>(a, 0, n);
};

// As `widen`, with a Stored taken away from each element in the same step.
template <class B>
concept widens_differences =
    B::registers == 4 && requires { B::template widen_less<std::int8_t>(nullptr, 0); };

// Says whether any lane has one of some bits, more cheaply than `bounded` limits four registers.
template <class B>
concept tests_bits = requires(register_of<std::int32_t, B> n) { B::any_bits(n, 1); };

// Has a back end whose float lanes hold float16; see lanes/halves.hpp.
template <class B>
concept computes_halves = requires { typename B::for_halves; };

// Loads the register at an index from bfloat16.
template <class B>
concept widens_bfloat16 = B::registers == 4 && requires { B::widen_bfloat16(nullptr, 0); };

// Rounds two registers to one of bfloat16, unless B::flushes_or_rounds_otherwise().
template <class B>
concept converts_bfloat16 =
    B::registers == 4 && requires(register_of<float, B> a) { B::pack_bfloat16(a, a); };

// Saturates two registers of signed integers to one of To, which is half as wide. It may also
// have pack_unsigned, for unsigned ones.
template <class B, class To>
concept packs_to = requires(register_of<std::int32_t, B> n) { B::template pack<To>(n, n); };

// Adds all the T of a register, in any grouping, to the 32-bit lanes of another.
template <class B, class T>
concept adds_sums_of = requires(register_of<std::int32_t, B> n) { B::template add_sums<T>(n, n); };

// The same for the products of two registers.
template <class B, class T>
concept adds_products_of =
    requires(register_of<std::int32_t, B> n) { B::template add_products<T>(n, n, n); };

// Has its own form of `upper_product`; see lanes/primitives.hpp.
template <class B>
concept has_upper_product = requires(register_of<std::int32_t, B> n) { B::upper_product(n, n, n); };

// bits_at(words, place, skipped) gives 32 bits of a string of words, most significant first. They
// start `place` bits after the skipped words.
template <class B>
concept reads_bit_strings = requires(register_of<std::int32_t, B> n,
                                     const std::uint32_t (&words)[8]) { B::bits_at(words, n, 0); };

// Makes the compiler finish a step on all registers of a group before it starts the next.
template <class B, class Group = group_of<float, B>>
concept keeps_abreast = requires(Group group) { B::keep_abreast(group); };

}  // namespace lanewise::detail::inline LANEWISE_ISA
