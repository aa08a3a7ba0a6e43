// Records decode, op and encode, one at a time, so that run-time types need no product of
// instantiations. The function that they make up takes the stored bits `x` and returns stored bits.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "../codecs/exact_integer.hpp"
#include "../codecs/float16.hpp"
#include "../codecs/floating.hpp"
#include "../codecs/format.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/quantized.hpp"
#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "../ops/op.hpp"
#include "recorder.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

template <class T>
using traced = lanes<T, recorder>;

// To be assigned to. Default lanes would record a 0.
template <class T>
traced<T> unset() {
  return traced<T>{typename traced<T>::group{}};
}

template <class T, class... Operands>
traced<T> expression(std::string_view pattern, const traced<Operands>&... operands) {
  return traced<T>{typename traced<T>::group{{define<T>(pattern, operands.raw.at[0]...)}}};
}

template <class... Operands>
void statement(std::string_view pattern, const traced<Operands>&... operands) {
  recording::current().write(pattern, operands.raw.at[0]...);
}

// OpenCL's name for carrier_of<S>.
template <class S>
std::string carrier_name() {
  if (sizeof(S) == 4) return "int";
  return std::string{std::is_signed_v<S> ? "" : "u"} + (sizeof(S) == 2 ? "short" : "char");
}

// As load and store in lanes/memory.hpp.

template <class S>
stored_lanes<S, recorder> record_load() {
  if constexpr (std::floating_point<S>) {
    return expression<S>("as_" + std::string{type_name<S>} + "(x)");
  } else if constexpr (wide_integer<S>) {
    return {expression<std::int32_t>("as_int((uint)x)"),
            expression<std::int32_t>("as_int((uint)(x >> 32))")};
  } else {
    return expression<std::int32_t>("as_" + carrier_name<S>() + "(x)");
  }
}

template <class S>
void record_store(const stored_lanes<S, recorder>& y) {
  if constexpr (std::floating_point<S>) {
    statement(sizeof(S) == 8 ? "  return as_ulong($);\n" : "  return as_uint($);\n", y);
  } else if constexpr (wide_integer<S>) {
    statement("  return upsample(as_uint($), as_uint($));\n", y.high, y.low);
  } else {
    statement("  return (out_bits)convert_" + carrier_name<S>() + "_sat($);\n", y);
  }
}

// Calls use(format) with the user's numbers taken out of a built-in format as arguments, and the
// format's own constants left in the text.
template <class Format, class Use>
void with_format(const Format& format, const std::string& side, const Use& use) {
  using S = typename Format::storage;
  const auto use_built_in = [&](const auto& built_in) {
    recording::current().with_literals([&] {
      use(built_in);
      return true;
    });
  };
  if constexpr (per_axis_format<Format>) {
    const std::string entry = "channels[at." + side + "_channel]";
    use_built_in(quantized_lanes<S, recorder>{expression<float>("as_float(" + entry + ".x)"),
                                              expression<std::int32_t>("as_int(" + entry + ".y)"),
                                              format.channels.rounding});
  } else if constexpr (requires { requires std::same_as<Format, quantized<S>>; }) {
    use_built_in(quantized_lanes<S, recorder>{format.scale, format.zero_point, format.rounding});
  } else if constexpr (std::same_as<Format, plain<S>>) {
    use_built_in(format);
  } else {
    use(format);
  }
}

template <class Real, class Format>
traced<Real> record_decode(const Format& format) {
  if constexpr (std::same_as<Format, plain<float16>>) {
    return convert<Real>(expression<float>("from_half(x)"));
  } else {
    traced<Real> x = unset<Real>();
    with_format(format, "in", [&](const auto& f) {
      x = decode_lanes<Real>(f, record_load<typename Format::storage>());
    });
    return x;
  }
}

template <class Format, class Real>
void record_encode(const Format& format, const traced<Real>& y) {
  if constexpr (!std::same_as<Format, plain<float16>>) {
    with_format(format, "out",
                [&](const auto& f) { record_store<typename Format::storage>(encode_lanes(f, y)); });
  } else if constexpr (std::same_as<Real, double>) {
    record_encode(format, recording::current().with_literals([&] { return narrow_to_odd(y); }));
  } else {
    statement("  return to_half($);\n", y);
  }
}

// An op without members has no numbers but the library's.
template <class Op, class Real>
traced<Real> record_op(const Op& op, const traced<Real>& x) {
  if constexpr (library_op<Op> && std::is_empty_v<Op>) {
    return recording::current().with_literals(
        [&] { return traced<Real>{as_values<traced<Real>>(op(x))}; });
  } else {
    return as_values<traced<Real>>(op(x));
  }
}

template <class In, class Out>
void record_exact(sign_rule rule) {
  recording::current().with_literals([&] {
    record_store<Out>(transform_exactly<In, Out, recorder>(rule, record_load<In>()));
    return true;
  });
}

inline void record_copy() { statement("  return x;\n"); }

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
