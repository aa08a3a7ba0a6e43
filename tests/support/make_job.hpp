// Makes jobs on the native back end. Each one costs an instantiation of apply, which tests share
// by using the same op and formats, and an input view that is const.
#pragma once

#include "job.hpp"
#include "op_table.hpp"

#include <lanewise/lanewise.hpp>

#include <concepts>
#include <cstddef>
#include <string_view>
#include <type_traits>

namespace support {

namespace lw = lanewise;

inline constexpr bool native_flushes = std::string_view{lw::native::name} == "neon";
inline constexpr bool native_fuses = std::string_view{lw::native::name} != "sse2";

inline constexpr op_model identity_model{[](double x) { return x; }, true};
inline constexpr op_model neg_model{reference::neg, true};
inline constexpr op_model abs_model{reference::abs, true};

// An element that can only be copied.
template <std::size_t Size>
struct opaque {
  std::byte bytes[Size];
};

// A job's side is named by a format, or by the element type of a plain one.
template <class Side>
using format_of = std::conditional_t<requires { typename Side::storage; }, Side, lw::plain<Side>>;

template <class Format, class T = typename Format::storage>
format_model model_of() {
  const bool is_ieee = std::floating_point<T> || std::same_as<T, lw::float16>;
  format_model model{is_ieee                         ? encoding::ieee
                     : std::same_as<T, lw::bfloat16> ? encoding::bfloat
                     : std::signed_integral<T>       ? encoding::signed_integer
                     : std::unsigned_integral<T>     ? encoding::unsigned_integer
                                                     : encoding::opaque,
                     sizeof(T)};
  if (std::derived_from<Format, lw::quantization>) {
    model.quantize({0.3f, std::is_signed_v<T> ? -3 : 100});
  }
  return model;
}

template <class Format, class T = typename Format::storage>
[[gnu::noinline, gnu::cold]] lw::tensor_view<T, Format> typed(const erased_view& v) {
  const format_model& f = v.format;
  const auto with = [&](const auto& format) {
    return lw::strided_view(reinterpret_cast<T*>(v.data), v.where.shape, v.where.strides, format);
  };
  if constexpr (std::derived_from<Format, lw::quantization>) {
    return with(lw::quantization{f.scales[0], f.zero_points[0], f.rounding});
  } else if constexpr (requires(Format format) { format.axis(); }) {
    return with(lw::per_axis{f.axis, f.scales, f.zero_points, f.rounding});
  } else {
    return with(Format{});
  }
}

template <class Format>
using input_view = lw::tensor_view<const typename Format::storage, Format>;

template <class Format>
[[gnu::noinline]] input_view<Format> typed_input(const erased_view& v) {
  return typed<Format>(v);
}

template <class Op, class In, class Out>
lw::status call_apply(const void* op, const erased_view& in, const erased_view& out,
                      const lw::part& which) {
  return lw::apply(*static_cast<const Op*>(op), typed_input<In>(in), typed<Out>(out), which);
}

template <class In, class Out>
lw::status call_copy(const void*, const erased_view& in, const erased_view& out,
                     const lw::part& which) {
  return lw::copy(typed_input<In>(in), typed<Out>(out), which);
}

// The op is borrowed.
template <class In, class Out = In, class Op>
job apply_job(const Op& op, const op_model& model = {}) {
  using from = format_of<In>;
  using to = format_of<Out>;
  return {model_of<from>, model_of<to>, model, native_flushes, &op, call_apply<Op, from, to>};
}

template <class In, class Out = In, class Op>
job apply_job(const Op&& op, const op_model& model = {}) = delete;

template <class In, class Out = In>
job copy_job(const op_model& model = {}) {
  using from = format_of<In>;
  using to = format_of<Out>;
  return {model_of<from>, model_of<to>, model, native_flushes, nullptr, call_copy<from, to>};
}

template <class In, class Out>
job convert_job() {
  return apply_job<In, Out>(lw::identity, identity_model);
}

}  // namespace support
