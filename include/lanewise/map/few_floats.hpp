// Work a register at a time, where padding it to a block would cost more than the op.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../codecs/float16.hpp"
#include "../codecs/floating.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/quantized.hpp"
#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/one_register.hpp"
#include "../ops/chain.hpp"
#include "kernel.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A user's functor may be written for the lanes of one back end, and would refuse narrower ones.
template <class B, class Op, class... Formats>
concept runs_by_register =
    (B::registers > 1) && (std::same_as<Formats, plain<float>> && ...) && has_library_ops_only<Op>;

template <class Format, class B>
concept stores_by_register = std::same_as<Format, plain<float>> ||
                             (std::same_as<Format, plain<float16>> && converts_float16<B>);
template <class Format, class B>
concept loads_by_register =
    stores_by_register<Format, B> || quantized_format<Format> || per_axis_format<Format> ||
    (plain_format<Format> && narrow_integer<typename Format::storage>);

// Whether a kernel gets a second loop for short rows. Without it, a row of 80 floats takes two
// blocks of 64 on AVX-512. It matters for the shortest ops, which are those with an integer
// meaning.
template <class B, class Op, class Out, class... In>
concept takes_rows_by_register = integer_op<Op> && widens_by_register<B> &&
                                 stores_by_register<Out, B> && (loads_by_register<In, B> && ...);

template <class B, class Op, class... Input>
[[gnu::noinline, gnu::flatten]] void transform_few_floats(const Op& op, std::int64_t count,
                                                          std::byte* out, const Input*... in) {
  using One = one_register<B>;
#pragma GCC unroll 1
  for (std::int64_t at = 0; at < count; at += One::width) {
    const auto result = op(
        load_up_to<One>(reinterpret_cast<const std::byte*>(in + at), count - at, float_padding)...);
    store_up_to(out + 4 * at, count - at, as_values<floats<One>>(result));
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
