// Copies a line: equal groups of bytes, evenly spaced on each side.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct line {
  std::byte* to;
  std::int64_t to_pitch;
  const std::byte* from;
  std::int64_t from_pitch;
  std::int64_t groups;
};

template <class Copy>
LANEWISE_INLINE void each_group(const line l, const Copy& copy) noexcept {
  for (std::int64_t i = 0; i < l.groups; ++i)
    copy(l.to + i * l.to_pitch, l.from + i * l.from_pitch);
}

// Groups of exactly Size bytes, which are mostly single elements.
template <std::size_t Size>
LANEWISE_INLINE void copy_each(const line l) noexcept {
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < l.groups; ++i)
    __builtin_memcpy(l.to + i * l.to_pitch, l.from + i * l.from_pitch, Size);
}

// For groups of Size to 2 * Size bytes: two moves of a fixed size, which may overlap.
template <std::size_t Size>
LANEWISE_INLINE void copy_short_groups(const line& l, std::size_t bytes) noexcept {
  if (bytes == Size && Size <= 8) {
    copy_each<Size>(l);
  } else if (bytes == Size) {
    each_group(l, [](std::byte* to, const std::byte* from) { __builtin_memcpy(to, from, Size); });
  } else {
    each_group(l, [last = bytes - Size](std::byte* to, const std::byte* from) {
      __builtin_memcpy(to, from, Size);
      __builtin_memcpy(to + last, from + last, Size);
    });
  }
}

// For groups above 128 bytes. Row by row, memcpy loses to its start-up cost, and to waiting for the
// output's cache lines.
template <class B>
LANEWISE_INLINE void copy_long_groups(const line& l, std::int64_t bytes) noexcept {
  each_group(l, [bytes](std::byte* to, const std::byte* from) {
    const auto copy_64 = [=](std::int64_t at) {
      for_each_register<64 / B::register_bytes>(
          [=](int i) { B::store(to + at, i, B::load(from + at, i)); });
    };
    copy_64(0);
    auto at = static_cast<std::int64_t>(64 - reinterpret_cast<std::uintptr_t>(to) % 64);
    for (; at + 128 <= bytes; at += 128) {
      if (B::prefetches_stores && bytes >= 1024) B::template prefetch<128>(to + at, 512);
      copy_64(at);
      copy_64(at + 64);
    }
    if (at + 64 < bytes) copy_64(at);
    if (at < bytes) copy_64(bytes - 64);
  });
}

template <class B>
concept copies_long_groups = can_stream<B> && B::register_bytes >= 32;

template <class B>
[[gnu::noinline, gnu::flatten]] void copy_line(const line& l, std::int64_t group_bytes) noexcept {
  const auto bytes = static_cast<std::size_t>(group_bytes);
  if (bytes < 2) return copy_short_groups<1>(l, 1);
  if (bytes < 4) return copy_short_groups<2>(l, bytes);
  if (bytes < 8) return copy_short_groups<4>(l, bytes);
  if (bytes < 16) return copy_short_groups<8>(l, bytes);
  if (bytes < 32) return copy_short_groups<16>(l, bytes);
  if (bytes < 64) return copy_short_groups<32>(l, bytes);
  if (bytes <= 128) return copy_short_groups<64>(l, bytes);
  if constexpr (copies_long_groups<B>) {
    // Beyond this, memcpy may store past the cache.
    if (bytes < std::size_t{16} << 20) return copy_long_groups<B>(l, group_bytes);
  }
  each_group(l,
             [bytes](std::byte* to, const std::byte* from) { __builtin_memcpy(to, from, bytes); });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
