// Calls that only move or order elements need not decode them: `copy` between formats that agree,
// `where` among three that do, and extremes and comparisons of one quantization. They take the
// stored bits, and so are exact for every type.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../codecs/exact_integer.hpp"
#include "../codecs/float8_e8m0.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/quantized.hpp"
#include "../core/config.hpp"
#include "../core/quantization.hpp"
#include "../lanes/shuffles.hpp"
#include "../ops/narrow_needs.hpp"
#include "../ops/where.hpp"
#include "../views/outputs.hpp"
#include "../views/tensor_view.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class Format>
concept scaled_integer =
    plain_integer<Format> || quantized_format<Format> || per_axis_format<Format>;

template <scaled_integer Format>
scaling scaling_of([[maybe_unused]] const Format& format) {
  if constexpr (per_axis_format<Format>) {
    return {{}, &format.channels};
  } else if constexpr (quantized_format<Format>) {
    return {format, nullptr};
  } else {
    return {{}, nullptr};
  }
}

// Whether stored values mean the same in both formats, for tensors of one shape that is not empty.
template <class In, class Out>
bool same_meaning([[maybe_unused]] const In& in, [[maybe_unused]] const Out& out,
                  [[maybe_unused]] const shape& extents) {
  if constexpr (scaled_integer<In> && scaled_integer<Out>) {
    return same_scaling(scaling_of(in), scaling_of(out), extents);
  } else if constexpr (!std::same_as<In, Out>) {
    return false;
  } else if constexpr (std::equality_comparable<In>) {
    return in == out;
  } else {
    return std::is_empty_v<In>;
  }
}

// The signed integer that has an element's bits.
template <class S>
using bits_type_of = std::make_signed_t<unsigned_of_size<sizeof(S)>>;

// A view of those, or the view itself if it has plain integers already.
template <class T, class Format>
LANEWISE_FOLDS auto bits_view(const tensor_view<T, Format>& v) {
  if constexpr (plain_integer<Format>) {
    return v;
  } else {
    using Bits = std::conditional_t<std::is_const_v<T>, const bits_type_of<T>, bits_type_of<T>>;
    return view_access::make(reinterpret_cast<Bits*>(v.data()), plain<bits_type_of<T>>{},
                             view_access::layout_of(v));
  }
}

// Whether a format has zeros, which can be told by their bits.
template <class Format>
concept has_stored_zeros = (plain_format<Format> || quantized_format<Format>) && encoder<Format> &&
                           !std::same_as<Format, plain<float8_e8m0>>;

// `where` for a condition of this format, read as its bits.
template <has_stored_zeros Format, class S = typename Format::storage>
LANEWISE_FOLDS where_op where_on_bits([[maybe_unused]] const Format& format) {
  if constexpr (quantized_format<Format>) {
    const auto zero = static_cast<bits_type_of<S>>(format.zero_point);
    return {{}, {}, {zero, zero}};
  } else if constexpr (plain_integer<Format>) {
    return {};
  } else {
    return {{}, {}, {0, limits_of<bits_type_of<S>>.low}};  // the sign bit alone is -0
  }
}

// Whether two quantizations of an 8- or 16-bit type are valid and agree, and their stored integers
// have the order of their values.
LANEWISE_FOLDS bool orders_as(const quantization& a, const quantization& b,
                              integer_limits limits) noexcept {
  return a == quantization{b.scale, b.zero_point, a.rounding} &&
         check_quantization(a, limits, "").ok() && keeps_order(a);
}

// Returns use(op, out, in...), for arguments that give a typed call's results. Only the forms
// below change any, to plain integers.
template <class Use, class Op, class Out, class... In>
LANEWISE_FOLDS status on_stored_bits(const Use& use, const Op& op, const Out& out,
                                     const In&... in) {
  return use(op, out, in...);
}

template <class Use, class U, class Out, class M, has_stored_zeros Mask, class S, class A, class T,
          class B>
LANEWISE_FOLDS status on_stored_bits(const Use& use, const where_op& op,
                                     const tensor_view<U, Out>& out,
                                     const tensor_view<M, Mask>& mask, const tensor_view<S, A>& a,
                                     const tensor_view<T, B>& b) {
  if constexpr (quantized_format<Mask>) {
    const status s =
        check_quantization(mask.format(), limits_of<typename Mask::storage>, "first input");
    if (!s.ok()) return s;
  }
  const auto on_bits = [&] {
    return use(where_on_bits(mask.format()), bits_view(out), bits_view(mask), bits_view(a),
               bits_view(b));
  };
  constexpr bool has_one_type = std::same_as<A, Out> && std::same_as<B, Out> &&
                                !per_axis_format<Out> && sizeof(U) == sizeof(bits_type_of<U>) &&
                                alignof(U) >= alignof(bits_type_of<U>);
  if constexpr ((plain_integer<A> && plain_integer<B> && plain_integer<Out>) ||
                (has_one_type && std::is_empty_v<Out>)) {
    return on_bits();
  } else {
    if constexpr (has_one_type) {
      if (same_meaning(a.format(), out.format(), {}) && same_meaning(b.format(), out.format(), {}))
        return on_bits();
    }
    return use(op, out, mask, a, b);
  }
}

template <class Use, library_op Op, class U, class Out, class S, class T, class Q>
  requires(sizeof(Q) < 4 && (Op::is_test ? plain_integer<Out>
                                         : picks_by_order<Op> && std::same_as<Out, quantized<Q>>))
LANEWISE_FOLDS status on_stored_bits(const Use& use, const Op& op, const tensor_view<U, Out>& out,
                                     const tensor_view<S, quantized<Q>>& a,
                                     const tensor_view<T, quantized<Q>>& b) {
  bool is_ordered = orders_as(b.format(), a.format(), limits_of<Q>);
  if constexpr (!Op::is_test) is_ordered &= orders_as(out.format(), a.format(), limits_of<Q>);
  const auto stored = []<class E, class F>(const tensor_view<E, F>& v) {
    return view_access::make(v.data(), plain<std::remove_const_t<E>>{}, view_access::layout_of(v));
  };
  return is_ordered ? use(op, stored(out), stored(a), stored(b)) : use(op, out, a, b);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
