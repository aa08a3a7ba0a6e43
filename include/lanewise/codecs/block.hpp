// Decodes or encodes Backend::width elements in memory, by the best means that a format offers.
#pragma once

#include <concepts>
#include <cstddef>

#include "../core/config.hpp"
#include "../core/half.hpp"
#include "../lanes/memory.hpp"
#include "bfloat16.hpp"
#include "float16.hpp"
#include "format.hpp"
#include "quantized.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class T, class B, class Format>
LANEWISE_INLINE lanes<T, B> decode_block(const Format& format, const std::byte* from) {
  using S = typename Format::storage;
  if constexpr (plain_format<Format> && sizeof(S) <= 2 && std::same_as<T, double> &&
                holds_pairs<B>) {
    // These are exact as floats, and decode in half as many registers before they are paired.
    using Whole = typename B::unpaired;
    std::byte block[sizeof(S) * Whole::width]{};
    __builtin_memcpy(block, from, sizeof(block) / 2);
    std::byte values[sizeof(float) * Whole::width];
    store<float, Whole>(values, decode_block<float, Whole>(format, block));
    return load_floats_as_doubles<B>(values);
  } else if constexpr (std::same_as<Format, plain<float16>> && converts_float16<B>) {
    return convert<T>(load_float16<B>(from));
  } else if constexpr (requires { Format::template load_by_float16<B>(from); }) {
    return convert<T>(Format::template load_by_float16<B>(from));
  } else if constexpr (std::same_as<Format, plain<float>> && std::same_as<T, double> &&
                       holds_pairs<B>) {
    return load_floats_as_doubles<B>(from);
  } else if constexpr (std::same_as<Format, plain<bfloat16>> && widens_bfloat16<B>) {
    return convert<T>(per_register<floats<B>>([&](int i) { return B::widen_bfloat16(from, i); }));
  } else if constexpr (quantized_format<Format> && sizeof(S) < 4 && std::same_as<T, float> &&
                       widens_differences<B> && !holds_pairs<B>) {
    const ints<B> steps{B::widen_less(from, static_cast<S>(format.zero_point))};
    return convert<float>(steps) * format.scale;
  } else if constexpr (decodes_lanes<Format, B>) {
    return decode_lanes<T>(format, load<S, B>(from));
  } else {
    float values[std::size_t{B::width}];
    for (float& value : values) {
      value = static_cast<float>(format.decode(read_element<S>(from)));
      from += sizeof(S);
    }
    return convert<T>(load<float, B>(reinterpret_cast<const std::byte*>(values)));
  }
}

template <class Format, class T, class B>
LANEWISE_INLINE void encode_block(const Format& format, std::byte* to, const lanes<T, B>& x,
                                  [[maybe_unused]] bool stream) {
  using S = typename Format::storage;
  if constexpr (std::same_as<Format, plain<float16>> && converts_float16<B>) {
    if constexpr (std::same_as<T, double>) {
      store_float16(to, narrow_to_odd(x), stream);
    } else {
      store_float16(to, x, stream);
    }
  } else if constexpr (std::same_as<Format, plain<float>> && std::same_as<T, double> &&
                       holds_pairs<B>) {
    store_doubles_as_floats(to, x);
  } else if constexpr (requires { format.store_block(to, x, stream); }) {
    format.store_block(to, x, stream);
  } else if constexpr (encodes_lanes<Format, B>) {
    store<S, B>(to, encode_lanes(format, x), stream);
  } else {
    float values[std::size_t{B::width}];
    store<float, B>(reinterpret_cast<std::byte*>(values), convert<float>(x));
    for (const float value : values) {
      write_element(to, static_cast<S>(format.encode(value)));
      to += sizeof(S);
    }
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
