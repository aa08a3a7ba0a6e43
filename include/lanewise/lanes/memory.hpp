// Moves Backend::width stored elements between memory and lanes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/quantization.hpp"
#include "element.hpp"
#include "functions.hpp"
#include "lanes.hpp"
#include "primitives.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// 64-bit integers as two halves, since Armv7 and many GPUs have no wider lanes.
template <class B>
struct wide_ints {
  ints<B> low;
  ints<B> high;
};

template <class S>
concept wide_integer = std::integral<S> && sizeof(S) == 8;

// The lanes that hold stored elements: floats as they are, integers of 1 or 2 bytes extended to 32
// bits, and anything else as its bit pattern.
template <class S, class B>
using stored_lanes = std::conditional_t<std::floating_point<S>, lanes<S, B>,
                                        std::conditional_t<wide_integer<S>, wide_ints<B>, ints<B>>>;

template <class S>
concept fits_lanes = sizeof(S) == 1 || sizeof(S) == 2 || sizeof(S) == 4 || wide_integer<S>;

// The bytes in which a back end holds an integer lane.
template <class B>
inline constexpr std::size_t lane_bytes = 4;
template <has_narrow_lanes B>
inline constexpr std::size_t lane_bytes<B> = sizeof(typename B::lane);

// The integer type that a stored element of up to 4 bytes is moved as.
template <class S>
using carrier_of = std::conditional_t<
    sizeof(S) == 4, std::int32_t,
    std::conditional_t<sizeof(S) == 2,
                       std::conditional_t<std::is_signed_v<S>, std::int16_t, std::uint16_t>,
                       std::conditional_t<std::is_signed_v<S>, std::int8_t, std::uint8_t>>>;

// With `stream`, the address is aligned to a register and the stores bypass the cache.
template <class B, int Count>
LANEWISE_INLINE void store_registers(std::byte* to,
                                     const register_group<typename B::i32, Count>& group,
                                     [[maybe_unused]] bool stream) {
  if constexpr (can_stream<B>) {
    if (stream) [[unlikely]] {
      return for_each_register<Count>([&](int i) { B::stream(to, i, group.at[i]); });
    }
  }
  for_each_register<Count>([&](int i) { B::store(to, i, group.at[i]); });
}

// A back end of lanes/doubles.hpp. It moves a narrow type as half a block of B::unpaired.
template <class B>
concept holds_pairs = requires { typename B::unpaired; };

// Calls load_whole(bytes) on a whole block that starts with this half.
template <class S, holds_pairs B, class Load>
LANEWISE_INLINE ints<B> load_half_block(const std::byte* from, const Load& load_whole) {
  std::byte block[2 * sizeof(S) * B::width]{};
  __builtin_memcpy(block, from, sizeof(block) / 2);
  const ints<typename B::unpaired> whole = load_whole(block);
  return per_register<ints<B>>([&](int i) { return B::pair_up(whole.raw.at[i / 2]).at[i % 2]; });
}

// Calls store_whole(bytes, lanes) on a whole block, and keeps its first half.
template <class S, holds_pairs B, class Store>
LANEWISE_INLINE void store_half_block(std::byte* to, const ints<B>& x, const Store& store_whole) {
  std::byte block[2 * sizeof(S) * B::width];
  store_whole(block, per_register<ints<typename B::unpaired>>([&](std::ptrdiff_t i) {
                return B::unpair(x.raw.at[i % 2 * 2], x.raw.at[i % 2 * 2 + 1]);
              }));
  __builtin_memcpy(to, block, sizeof(block) / 2);
}

template <class S, class B>
LANEWISE_INLINE stored_lanes<S, B> load(const std::byte* from) {
  if constexpr (B::width == 1) {
    if constexpr (wide_integer<S>) {
      const auto value = read_element<S>(from);
      return {static_cast<std::int32_t>(value), static_cast<std::int32_t>(value >> 32)};
    } else {
      return read_element<std::conditional_t<std::floating_point<S>, S, carrier_of<S>>>(from);
    }
  } else if constexpr (std::same_as<S, double>) {
    return per_register<doubles<B>>([&](int i) { return B::from_words(B::load(from, i)); });
  } else if constexpr (std::same_as<S, float>) {
    return from_bits(load<std::int32_t, B>(from));
  } else if constexpr (holds_pairs<B> && wide_integer<S>) {
    const doubles<B> both = load<double, B>(from);
    return {low_word(both), high_word(both)};
  } else if constexpr (holds_pairs<B> && sizeof(S) == 4) {
    return per_register<ints<B>>([&](int i) { return B::pair_up(B::load(from, i / 2)).at[i % 2]; });
  } else if constexpr (holds_pairs<B>) {
    return load_half_block<S, B>(
        from, [](const std::byte* block) { return load<S, typename B::unpaired>(block); });
  } else if constexpr (wide_integer<S>) {
    const auto halves = each_register<B::registers>(
        [&](int i) { return B::unzip(B::load(from, 2 * i), B::load(from, 2 * i + 1)); });
    return {per_register<ints<B>>([&](int i) { return halves.at[i].at[0]; }),
            per_register<ints<B>>([&](int i) { return halves.at[i].at[1]; })};
  } else if constexpr (sizeof(S) == lane_bytes<B>) {
    return per_register<ints<B>>([&](int i) { return B::load(from, i); });
  } else if constexpr (widens_by_register<B>) {
    return per_register<ints<B>>(
        [&](int i) { return B::template widen_register<carrier_of<S>>(from, i); });
  } else {
    return ints<B>{B::template widen<carrier_of<S>>(from)};
  }
}

template <class S, class B>
concept loads_alternating = (B::width > 1 && B::registers > 1) && !holds_pairs<B> &&
                            (std::same_as<S, float> || std::same_as<S, std::int16_t>);

// Every second element: one part of complex floats, or one channel of 16-bit stereo. The last
// register starts one element early, so that nothing after the last element is read.
template <class S, class B>
  requires loads_alternating<S, B>
LANEWISE_INLINE stored_lanes<S, B> load_alternating(const std::byte* from) {
  const auto words = per_register<ints<B>>([&](int i) {
    const bool is_last = i == B::registers - 1;
    const std::byte* const start = is_last ? from - sizeof(S) : from;
    if constexpr (sizeof(S) == lane_bytes<B>) {
      return B::unzip(B::load(start, 2 * i), B::load(start, 2 * i + 1)).at[is_last ? 1 : 0];
    } else {
      return B::shift_right(is_last ? B::load(start, i) : B::shift_left(B::load(start, i), 16), 16);
    }
  });
  if constexpr (sizeof(S) == 4) {
    return from_bits(words);
  } else {
    return words;
  }
}

// Integers saturate to a stored type of 1 or 2 bytes.
template <class S, class B>
LANEWISE_INLINE void store(std::byte* to, const stored_lanes<S, B>& x,
                           [[maybe_unused]] bool stream = false) {
  if constexpr (B::width == 1) {
    if constexpr (wide_integer<S>) {
      write_element(
          to, std::int64_t{x.high.raw.at[0]} << 32 | static_cast<std::uint32_t>(x.low.raw.at[0]));
    } else if constexpr (std::floating_point<S>) {
      write_element(to, x.raw.at[0]);
    } else {
      constexpr integer_limits limits = limits_of<carrier_of<S>>;
      write_element(to, static_cast<carrier_of<S>>(
                            greater_of(lesser_of(x, limits.high), limits.low).raw.at[0]));
    }
  } else if constexpr (std::same_as<S, double>) {
    store_registers<B>(
        to, each_register<B::registers>([&](int i) { return B::words_of(x.raw.at[i]); }), stream);
  } else if constexpr (std::same_as<S, float>) {
    store<std::int32_t, B>(to, bits_of(x), stream);
  } else if constexpr (holds_pairs<B> && wide_integer<S>) {
    store<double, B>(to, from_words(x.high, x.low), stream);
  } else if constexpr (holds_pairs<B> && sizeof(S) == 4) {
    const auto unpair = [&](std::ptrdiff_t i) {
      return B::unpair(x.raw.at[2 * i], x.raw.at[2 * i + 1]);
    };
    store_registers<B>(to, each_register<2>(unpair), stream);
  } else if constexpr (holds_pairs<B>) {
    store_half_block<S>(to, x, [](std::byte* block, const auto& whole) {
      store<S, typename B::unpaired>(block, whole);
    });
  } else if constexpr (wide_integer<S>) {
    for_each_register<B::registers>([&](int i) {
      store_registers<B>(to + std::ptrdiff_t{2} * i * B::register_bytes,
                         B::zip(x.low.raw.at[i], x.high.raw.at[i]), stream);
    });
  } else if constexpr (sizeof(S) == lane_bytes<B>) {
    store_registers<B>(to, x.raw, stream);
  } else {
    store_registers<B>(to, B::template narrow<carrier_of<S>>(x.raw), stream);
  }
}

// Copies `bytes` bytes and pads them to `room`. The destination has space for whole registers.
template <class B>
LANEWISE_INLINE void copy_padded(std::byte* to, std::int64_t room, const std::byte* from,
                                 std::int64_t bytes, std::uint8_t padding) {
  if constexpr (moves_first_bytes<B>) {
    std::int64_t at = 0;
    for (; at < bytes; at += B::register_bytes) {
      B::store(to + at, 0, B::load_first(from + at, bytes - at, padding));
    }
    for (; at < room; at += B::register_bytes)
      B::store(to + at, 0, B::load_first(from, 0, padding));
  } else {
    __builtin_memset(to, padding, static_cast<std::size_t>(room));
    __builtin_memcpy(to, from, static_cast<std::size_t>(bytes));
  }
}

// Copies `bytes` bytes from a source that has whole registers.
template <class B>
LANEWISE_INLINE void copy_from_padded(std::byte* to, const std::byte* from, std::int64_t bytes) {
  if constexpr (moves_first_bytes<B>) {
    for (std::int64_t at = 0; at < bytes; at += B::register_bytes) {
      B::store_first(to + at, bytes - at, B::load(from + at, 0));
    }
  } else {
    __builtin_memcpy(to, from, static_cast<std::size_t>(bytes));
  }
}

// The first `count` floats, or all that fit, in a back end of one register. Spare lanes hold the
// padding, or repeat the last float.
template <class B>
LANEWISE_INLINE floats<B> load_up_to(const std::byte* from, std::int64_t count,
                                     [[maybe_unused]] std::uint8_t padding) {
  if (count >= B::width) return load<float, B>(from);
  if constexpr (moves_first_bytes<B>) {
    return from_bits(
        per_register<ints<B>>([&](int) { return B::load_first(from, 4 * count, padding); }));
  } else {
    std::int32_t words[std::size_t{B::width}];
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < B::width; ++i) {
      words[i] = read_element<std::int32_t>(from + 4 * lesser(i, count - 1));
    }
    return load<float, B>(reinterpret_cast<const std::byte*>(words));
  }
}

template <class B>
LANEWISE_INLINE void store_up_to(std::byte* to, std::int64_t count, const floats<B>& x) {
  if (count >= B::width) return store<float, B>(to, x);
  if constexpr (moves_first_bytes<B>) {
    B::store_first(to, 4 * count, bits_of(x).raw.at[0]);
  } else {
    std::int32_t words[std::size_t{B::width}];
    store<float, B>(reinterpret_cast<std::byte*>(words), x);
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < B::width - 1; ++i) {
      if (i < count) write_element(to + 4 * i, words[i]);
    }
  }
}

template <converts_float16 B>
LANEWISE_INLINE floats<B> load_float16(const std::byte* from) {
  static_assert(!holds_pairs<B>);
  if constexpr (B::registers == 1) {
    return per_register<floats<B>>([&](int) { return B::load_float16_register(from); });
  } else {
    return floats<B>{B::widen_float16(from)};
  }
}

template <converts_float16 B>
LANEWISE_INLINE void store_float16(std::byte* to, const floats<B>& x, bool stream) {
  if constexpr (holds_pairs<B>) {
    store_half_block<std::uint16_t>(to, bits_of(x), [](std::byte* block, const auto& whole) {
      store_float16(block, from_bits(whole), false);
    });
  } else if constexpr (B::registers == 1) {
    B::store_float16_register(to, x.raw.at[0]);
  } else if constexpr (requires { B::store_float16(to, x.raw, stream); }) {
    B::store_float16(to, x.raw, stream);
  } else {
    store_registers<B>(to, B::narrow_float16(x.raw), stream);
  }
}

// Floats to and from double lanes. These spare the shuffles that would pair them up in between.
template <holds_pairs B>
LANEWISE_INLINE doubles<B> load_floats_as_doubles(const std::byte* from) {
  return per_register<doubles<B>>([&](std::ptrdiff_t i) -> typename B::f64 {
    return B::floats_to_doubles(B::reinterpret(B::load_half(from + i * (B::register_bytes / 2))));
  });
}

template <holds_pairs B>
LANEWISE_INLINE void store_doubles_as_floats(std::byte* to, const doubles<B>& x) {
  for_each_register<B::registers>([&](std::ptrdiff_t i) {
    const auto narrowed = B::doubles_to_floats(x.raw.at[i]).data;
    __builtin_memcpy(to + i * (B::register_bytes / 2), &narrowed, B::register_bytes / 2);
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
