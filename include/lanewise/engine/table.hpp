// An 8-bit input has 256 values: run the kernel on those once, then look the results up.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "kernel.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Below this many elements, building a table costs more than it saves.
inline constexpr std::int64_t table_threshold = 512;

template <class B>
concept has_byte_table = requires { B::with_byte_table(nullptr, 0); };

template <has_byte_table B>
[[gnu::noinline, gnu::flatten]] void look_up_bytes(const void* entries, const pass& p) {
  const bool stream = p.stream;
  const auto run = [&](const auto& table) LANEWISE_INLINE_LAMBDA {
    each_block<B, max_block, 1, 1>(
        p, [&](const std::byte* from, std::byte* to, std::int64_t) LANEWISE_INLINE_LAMBDA {
          const auto load = [&](int i) { return B::load(from, i); };
          store_registers<B>(to, table(each_register<max_block / B::register_bytes>(load)), stream);
        });
  };
  B::with_byte_table(static_cast<const std::byte*>(entries), run);
}

template <std::size_t Size>
[[gnu::noinline]] void look_up_elements(const void* entries, const pass& p) {
  const std::byte* const from = p.in;
  std::byte* const to = p.out;
  const auto count = static_cast<std::size_t>(p.count);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    __builtin_memcpy(
        to + i * Size,
        static_cast<const std::byte*>(entries) + static_cast<std::size_t>(from[i]) * Size, Size);
  }
}

// Fills 256 entries of the kernel's output size.
inline void fill_table(const kernel& k, std::byte* entries) {
  struct byte_values {
    alignas(64) std::byte at[256];
  };
  static constexpr byte_values every_byte = [] {
    byte_values values{};
    for (int i = 0; i < 256; ++i) values.at[i] = static_cast<std::byte>(i);
    return values;
  }();
  k.run(k.state, {every_byte.at, entries, 256, 0, false, nullptr});
}

template <class B, std::size_t Size>
kernel table_kernel(const std::byte* entries) {
  if constexpr (Size == 1 && has_byte_table<B>) {
    return {&look_up_bytes<B>, entries, max_block, 1, 1, 0};
  } else {
    return {&look_up_elements<Size>, entries, 1, 1, Size, 0};
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
