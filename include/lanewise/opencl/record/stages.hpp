// Records decoders, ops and encoders one at a time, so that run-time types need no product of
// instantiations. The function that they make up has an array `e` with the stored bits of one
// element of each operand: it reads those of the inputs, and sets those of the outputs.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "../../call/call.hpp"
#include "../../call/plan.hpp"
#include "../../codecs/exact_integer.hpp"
#include "../../codecs/float16.hpp"
#include "../../codecs/floating.hpp"
#include "../../codecs/format.hpp"
#include "../../codecs/per_axis.hpp"
#include "../../codecs/quantized.hpp"
#include "../../core/config.hpp"
#include "../../lanes/exact_ints.hpp"
#include "../../lanes/memory.hpp"
#include "../../ops/op.hpp"
#include "recorder.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// Below, V is the type of the values that an op sees: traced floats or doubles, or traced_ints.
template <class T>
using traced = lanes<T, recorder>;
template <int Limbs>
using traced_ints = exact_ints<Limbs, recorder>;

template <class T, class... Operands>
traced<T> expression(std::string_view pattern, const traced<Operands>&... operands) {
  return traced<T>{typename traced<T>::group{{define<T>(pattern, operands.raw.at[0]...)}}};
}

template <class... Operands>
void statement(std::string_view pattern, const traced<Operands>&... operands) {
  recording::current().write(pattern, operands.raw.at[0]...);
}

template <class Steps>
auto with_literals(const Steps& steps) {
  return recording::current().with_literals(steps);
}

inline std::string bits_of_operand(int index) { return "e[" + std::to_string(index) + ']'; }

// OpenCL's name for carrier_of<S>.
template <class S>
std::string carrier_name() {
  return unsigned_type(sizeof(S)).substr(std::is_signed_v<carrier_of<S>> ? 1 : 0);
}

// As load and store in lanes/memory.hpp.

template <class S>
stored_lanes<S, recorder> record_load(int operand) {
  const std::string bits = bits_of_operand(operand);
  if constexpr (std::same_as<S, double>) {
    return expression<S>("as_double(upsample(" + bits + ".y, " + bits + ".x))");
  } else if constexpr (std::same_as<S, float>) {
    return expression<S>("as_float(" + bits + ".x)");
  } else if constexpr (wide_integer<S>) {
    return {expression<std::int32_t>("as_int(" + bits + ".x)"),
            expression<std::int32_t>("as_int(" + bits + ".y)")};
  } else {
    return expression<std::int32_t>("as_" + carrier_name<S>() + "((" + unsigned_type(sizeof(S)) +
                                    ')' + bits + ".x)");
  }
}

template <class... Operands>
void record_bits(int operand, const std::string& low_and_high, const traced<Operands>&... values) {
  statement("  " + bits_of_operand(operand) + " = (uint2)(" + low_and_high + ");\n", values...);
}

template <class S>
void record_store(int operand, const stored_lanes<S, recorder>& y) {
  if constexpr (std::same_as<S, double>) {
    record_bits(operand, "(uint)as_ulong($), (uint)(as_ulong($) >> 32)", y, y);
  } else if constexpr (wide_integer<S>) {
    record_bits(operand, "as_uint($), as_uint($)", y.low, y.high);
  } else if constexpr (sizeof(S) == 4) {
    record_bits(operand, "as_uint($), 0u", y);
  } else {
    record_bits(
        operand,
        "(uint)(" + unsigned_type(sizeof(S)) + ")convert_" + carrier_name<S>() + "_sat($), 0u", y);
  }
}

// Returns use(format). A built-in format's scale and zero point become arguments, while its own
// constants go into the text.
template <class Format, class Use>
auto with_format(const Format& format, [[maybe_unused]] int scales, const Use& use) {
  using S = typename Format::storage;
  const auto use_built_in = [&](const auto& built_in) {
    return with_literals([&] { return use(built_in); });
  };
  if constexpr (per_axis_format<Format>) {
    return use_built_in(quantized_lanes<S, recorder>{record_load<float>(scales),
                                                     record_load<std::int32_t>(scales + 1),
                                                     format.channels.rounding});
  } else if constexpr (quantized_format<Format>) {
    return use_built_in(
        quantized_lanes<S, recorder>{format.scale, format.zero_point, format.rounding});
  } else if constexpr (plain_format<Format>) {
    return use_built_in(format);
  } else {
    return use(format);
  }
}

template <class Format>
concept records_decode = per_axis_format<Format> || decodes_lanes<Format, recorder>;
template <class Format>
concept records_encode = per_axis_format<Format> || encodes_lanes<Format, recorder>;

// Whether the choice of arithmetic can pair exact values V with a format.
template <class V, class Format>
concept holds_exactly = !any_lanes<V> && plain_integer<Format> &&
                        integer_bits_of<Format> <= 32 * std::extent_v<decltype(V::limb)>;

// Nothing is recorded for a pair that the choice of arithmetic never makes.
template <class V, class Format, class S = typename Format::storage>
std::optional<V> record_decode([[maybe_unused]] const Format& format, [[maybe_unused]] int index,
                               [[maybe_unused]] int scales) {
  if constexpr (holds_exactly<V, Format>) {
    return with_literals([&] { return decode_exactly<V, S>(record_load<S>(index)); });
  } else if constexpr (any_lanes<V> && std::same_as<Format, plain<float16>>) {
    return convert<typename V::value_type>(
        expression<float>("from_half((ushort)" + bits_of_operand(index) + ".x)"));
  } else if constexpr (any_lanes<V> && records_decode<Format>) {
    return with_format(format, scales, [&](const auto& f) -> V {
      return decode_lanes<typename V::value_type>(f, record_load<S>(index));
    });
  } else {
    return std::nullopt;
  }
}

template <class V, class Format, class S = typename Format::storage>
void record_encode([[maybe_unused]] const Format& format, [[maybe_unused]] int index,
                   [[maybe_unused]] int scales, [[maybe_unused]] const V& y) {
  if constexpr (holds_exactly<V, Format>) {
    record_store<S>(index, with_literals([&] { return encode_exactly<S>(y); }));
  } else if constexpr (std::same_as<Format, plain<float16>> && std::same_as<V, traced<double>>) {
    record_encode(format, index, scales, with_literals([&] { return narrow_to_odd(y); }));
  } else if constexpr (std::same_as<Format, plain<float16>> && any_lanes<V>) {
    record_bits(index, "(uint)to_half($), 0u", y);
  } else if constexpr (any_lanes<V> && records_encode<Format>) {
    record_store<S>(index,
                    with_format(format, scales, [&](const auto& f) { return encode_lanes(f, y); }));
  }
}

// The values of a call's tensor. formats(index, use) calls use(format) with that tensor's, which
// is how a typed call and a job both come here.
template <class V, class Formats>
V record_input(const call& c, int index, const Formats& formats) {
  std::optional<V> x;
  formats(index, [&](const auto& f) { x = record_decode<V>(f, index, scales_operand(c, index)); });
  return x.value();
}

template <class V, class Formats>
void record_output(const call& c, int index, const Formats& formats, const V& y) {
  formats(index, [&](const auto& f) { record_encode(f, index, scales_operand(c, index), y); });
}

// The op's one result, or its two. The user's numbers in it become arguments. An op without members
// has none of those, and an integer op marks its own; see exact_ints::from.
template <class Op, class V, class... More>
std::vector<V> record_op(const Op& op, const V& x, const More&... more) {
  if constexpr (!any_lanes<V>) {
    return {with_literals([&]() -> V { return as_values<V>(op.evaluate(x, more...)); })};
  } else if constexpr (library_op<Op> && std::is_empty_v<Op>) {
    return {with_literals([&]() -> V { return as_values<V>(op(x, more...)); })};
  } else if constexpr (functor_on<Op, V, V, More...>) {
    return {V{as_values<V>(op(x, more...))}};
  } else {
    const auto both = op(x, more...);
    return {V{as_values<V>(both.first)}, V{as_values<V>(both.second)}};
  }
}

inline void record_copy(std::int64_t size) {
  record_bits(1, size == 8 ? "e[0]" : "(uint)(" + unsigned_type(size) + ")e[0].x, 0u");
}

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
