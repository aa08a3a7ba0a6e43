// The back end that computes nothing: each function writes its step as a line of OpenCL C. Ops,
// formats and users' functors reach the device by being run on it once.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "../../core/config.hpp"
#include "../../lanes/primitives.hpp"
#include "recording.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

template <class T, class... Operands>
symbol<T> define(std::string_view pattern, symbol<Operands>... operands) {
  return recording::current().define<T>(pattern, operands...);
}

// lanes/scalar.hpp defines what each function must do.
struct recorder {
  static constexpr const char* name = "opencl";
  static constexpr int registers = 1;
  static constexpr int width = 1;
  static constexpr bool has_fma = true;
  static constexpr bool has_exponent_ops = false;
  static constexpr int estimate_bits = 0;

  template <class T>
  using register_of = symbol<T>;
  using for_doubles = recorder;
  using mask_register = symbol<bool>;
  using i32 = symbol<std::int32_t>;
  using f32 = symbol<float>;
  using f64 = symbol<double>;

  template <class T>
  static symbol<T> splat(T value) {
    return recording::current().number(value);
  }

  // A number of the user's, which stays an argument even among the library's constants.
  static i32 parameter(std::int32_t value) {
    return recording::current().with_literals([&] { return splat(value); }, false);
  }

  // Floating point. The program turns contraction off.

  template <std::floating_point T>
  static symbol<T> add(symbol<T> a, symbol<T> b) {
    return define<T>("$ + $", a, b);
  }
  template <std::floating_point T>
  static symbol<T> sub(symbol<T> a, symbol<T> b) {
    return define<T>("$ - $", a, b);
  }
  template <std::floating_point T>
  static symbol<T> mul(symbol<T> a, symbol<T> b) {
    return define<T>("$ * $", a, b);
  }
  template <class T>
  static symbol<T> div(symbol<T> a, symbol<T> b) {
    recording::current().divides = true;
    return define<T>(std::same_as<T, float> ? "divide($, $)" : "$ / $", a, b);
  }
  template <class T>
  static symbol<T> fma(symbol<T> a, symbol<T> b, symbol<T> c) {
    return define<T>("fma($, $, $)", a, b, c);
  }
  template <class T>
  static symbol<T> fnma(symbol<T> a, symbol<T> b, symbol<T> c) {
    return define<T>("fma(-$, $, $)", a, b, c);
  }
  template <class T>
  static symbol<T> sqrt(symbol<T> a) {
    return define<T>(std::same_as<T, float> ? "square_root($)" : "sqrt($)", a);
  }
  template <class T>
  static symbol<T> fmod(symbol<T> a, symbol<T> b) {
    return define<T>("fmod($, $)", a, b);
  }
  template <class T>
  static symbol<T> ceil(symbol<T> a) {
    return define<T>("ceil($)", a);
  }

  // On the bits, because a GPU's own instructions may flush a subnormal or rewrite a NaN.
  static f32 neg(f32 a) { return define<float>("as_float(as_uint($) ^ 0x80000000u)", a); }
  static f32 abs(f32 a) { return define<float>("as_float(as_uint($) & 0x7fffffffu)", a); }
  static f64 neg(f64 a) { return define<double>("-$", a); }
  static f64 abs(f64 a) { return define<double>("fabs($)", a); }

  template <class Function>
  static f64 platform_math(const char* built_in, const Function&, f64 a) {
    return define<double>(std::string{built_in} + "($)", a);
  }
  template <class Function>
  static f64 platform_math(const char* built_in, const Function&, f64 a, f64 b) {
    return define<double>(std::string{built_in} + "($, $)", a, b);
  }

  // Integers, unsigned wherever they may wrap.

  static i32 add(i32 a, i32 b) { return integer("as_int(as_uint($) + as_uint($))", a, b); }
  static i32 sub(i32 a, i32 b) { return integer("as_int(as_uint($) - as_uint($))", a, b); }
  static i32 mul(i32 a, i32 b) { return integer("as_int(as_uint($) * as_uint($))", a, b); }
  static i32 bit_and(i32 a, i32 b) { return integer("$ & $", a, b); }
  static i32 bit_or(i32 a, i32 b) { return integer("$ | $", a, b); }
  static i32 bit_xor(i32 a, i32 b) { return integer("$ ^ $", a, b); }
  static i32 shift_left(i32 a, int count) {
    return integer("as_int(as_uint($) << $)", a, splat<std::int32_t>(count));
  }
  static i32 shift_right(i32 a, int count) {
    return integer("$ >> $", a, splat<std::int32_t>(count));
  }
  static i32 shift_right_unsigned(i32 a, int count) {
    return integer("as_int(as_uint($) >> $)", a, splat<std::int32_t>(count));
  }
  template <std::size_t Size>
  static i32 gather(const std::int32_t (&table)[Size], i32 index) {
    return define<std::int32_t>("as_int(" + recording::current().table(table) + "[$])", index);
  }
  // The entries are the user's numbers. Indexing kernel arguments would move them to slow memory.
  static i32 pick_of_16(const std::int32_t (&entries)[16], i32 index) {
    i32 left[16];
    for (int i = 0; i < 16; ++i) left[i] = parameter(entries[i]);
    for (int half = 8; half != 0; half /= 2) {
      const auto is_upper = define<bool>("($ & " + std::to_string(half) + ") != 0", index);
      for (int i = 0; i < half; ++i) left[i] = select(is_upper, left[i + half], left[i]);
    }
    return left[0];
  }

  // Conversions.

  static i32 reinterpret(f32 a) { return define<std::int32_t>("as_int($)", a); }
  static f32 reinterpret(i32 a) { return define<float>("as_float($)", a); }
  static i32 high_word(f64 a) {
    return define<std::int32_t>("as_int((uint)(as_ulong($) >> 32))", a);
  }
  static i32 low_word(f64 a) { return define<std::int32_t>("as_int((uint)as_ulong($))", a); }
  static f64 from_words(i32 high, i32 low) {
    return define<double>("as_double(upsample(as_uint($), as_uint($)))", high, low);
  }
  template <class To, class From>
  static symbol<To> convert(symbol<From> a) {
    return define<To>("convert_" + std::string{type_name<To>} + "($)", a);
  }

  // Comparisons and choices.

  template <class T>
  static mask_register equal(symbol<T> a, symbol<T> b) {
    // Compilers print a warning when a value is compared with itself, as in the test for NaN.
    if (a.id == b.id)
      return std::floating_point<T> ? define<bool>("!isnan($)", a) : define<bool>("true");
    return define<bool>("$ == $", a, b);
  }
  template <class T>
  static mask_register less(symbol<T> a, symbol<T> b) {
    return define<bool>("$ < $", a, b);
  }
  template <class T>
  static mask_register less_equal(symbol<T> a, symbol<T> b) {
    return define<bool>("$ <= $", a, b);
  }
  template <class T>
  static symbol<T> lesser_of(symbol<T> a, symbol<T> b) {
    return select(less(b, a), b, a);
  }
  template <class T>
  static symbol<T> greater_of(symbol<T> a, symbol<T> b) {
    return select(less(a, b), b, a);
  }
  template <class T>
  static symbol<T> select(mask_register condition, symbol<T> a, symbol<T> b) {
    return define<T>("$ ? $ : $", condition, a, b);
  }
  static mask_register both(mask_register a, mask_register b) {
    return define<bool>("$ & $", a, b);
  }
  static mask_register either(mask_register a, mask_register b) {
    return define<bool>("$ | $", a, b);
  }
  static mask_register opposite(mask_register a) { return define<bool>("!$", a); }

  // op.evaluate(x...), with its numbers written into the text.
  template <class Op, class... X>
  static auto with_literals(const Op& op, const X&... x) {
    return recording::current().with_literals([&] { return op.evaluate(x...); });
  }

  // Only the library's kernels branch, so the numbers on both sides are its own constants. That
  // keeps the coefficients out of the arguments even when a user's functor calls the op.
  template <class Rare, class Common>
  static auto branch(mask_register is_rare, const Rare& rare, const Common& common) {
    recording& r = recording::current();
    const auto result =
        r.declare<std::conditional_t<std::same_as<decltype(rare()), f64>, double, float>>();
    r.write("  if ($) {\n", is_rare);
    r.write("  $ = $;\n  } else {\n", result, r.with_literals(rare));
    r.write("  $ = $;\n  }\n", result, r.with_literals(common));
    return result;
  }

 private:
  static i32 integer(std::string_view pattern, i32 a, i32 b) {
    return define<std::int32_t>(pattern, a, b);
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
