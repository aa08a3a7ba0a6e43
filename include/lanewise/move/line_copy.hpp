// Copies lines: equal groups of bytes, evenly spaced on each side.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../lanes/memory.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct line {
  std::byte* to;
  std::int64_t to_pitch;
  const std::byte* from;
  std::int64_t from_pitch;
  std::int64_t groups;  // at least 1
};

// Lines like `each`, whose own addresses are not used: one starts at each group of `starts`.
struct lines {
  line starts;
  line each;
};

LANEWISE_FOLDS lines only(const line& l) noexcept { return {{l.to, 0, l.from, 0, 1}, l}; }

template <class Copy>
LANEWISE_INLINE void each_group(line l, const Copy& copy) noexcept {
  for (;; l.to += l.to_pitch, l.from += l.from_pitch) {
    copy(l.to, l.from);
    if (--l.groups == 0) return;
  }
}

template <class Copy>
LANEWISE_INLINE void each_group(const lines l, const Copy& copy) noexcept {
  each_group(l.starts, [&](std::byte* to, const std::byte* from) {
    each_group(line{to, l.each.to_pitch, from, l.each.from_pitch, l.each.groups}, copy);
  });
}

// Size is a power of two. GCC's own memcpy would move no more than 16 bytes at a time.
template <class B, int Size>
LANEWISE_INLINE void copy_bytes(std::byte* to, const std::byte* from) noexcept {
  if constexpr (B::width > 1 && Size > 16) {
    constexpr int piece = lesser<int>(Size, B::register_bytes);
    // NOLINTNEXTLINE(modernize-use-using)
    typedef long long vector __attribute__((vector_size(piece), aligned(1), may_alias));
    vector loaded[std::size_t{Size / piece}];
    for_each_register<Size / piece>(
        [&](int i) { loaded[i] = reinterpret_cast<const vector*>(from)[i]; });
    for_each_register<Size / piece>([&](int i) { reinterpret_cast<vector*>(to)[i] = loaded[i]; });
  } else {
    __builtin_memcpy(to, from, Size);
  }
}

// Groups of exactly Size bytes, which are mostly single elements.
template <std::size_t Size>
[[gnu::noinline, gnu::flatten]] void copy_each(const lines& given) noexcept {
  each_group(given.starts, [l = given.each](std::byte* to, const std::byte* from) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < l.groups; ++i)
      __builtin_memcpy(to + i * l.to_pitch, from + i * l.from_pitch, Size);
  });
}

// Two moves of Size bytes for each group, the second so many bytes further on. They may overlap,
// and so cover any group of Size to 2 * Size bytes.
template <class B, int Size>
[[gnu::noinline, gnu::flatten]] void copy_twice(const lines& l, std::int64_t to_second,
                                                std::int64_t from_second) noexcept {
  each_group(l, [=](std::byte* to, const std::byte* from) {
    copy_bytes<B, Size>(to, from);
    copy_bytes<B, Size>(to + to_second, from + from_second);
  });
}

// For groups above 128 bytes. Row by row, memcpy loses to its start-up cost, and to waiting for the
// output's cache lines.
template <class B>
[[gnu::noinline, gnu::flatten]] void copy_long_groups(const lines& l, std::int64_t bytes) noexcept {
  each_group(l, [bytes](std::byte* to, const std::byte* from) {
    const auto copy_64 = [=](std::int64_t at) { copy_bytes<B, 64>(to + at, from + at); };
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
[[gnu::noinline]] void copy_lines(const lines& l, std::int64_t bytes) noexcept {
  if (bytes == 1) return copy_each<1>(l);
  if (bytes == 2) return copy_each<2>(l);
  if (bytes == 4) return copy_each<4>(l);
  if (bytes == 8) return copy_each<8>(l);
  if (bytes < 4) return copy_twice<B, 2>(l, bytes - 2, bytes - 2);
  if (bytes < 8) return copy_twice<B, 4>(l, bytes - 4, bytes - 4);
  if (bytes < 16) return copy_twice<B, 8>(l, bytes - 8, bytes - 8);
  if (bytes == 16) return copy_each<16>(l);
  if (bytes <= 32) return copy_twice<B, 16>(l, bytes - 16, bytes - 16);
  if (bytes <= 64) return copy_twice<B, 32>(l, bytes - 32, bytes - 32);
  if (bytes <= 128) return copy_twice<B, 64>(l, bytes - 64, bytes - 64);
  if constexpr (copies_long_groups<B>) {
    // Beyond this, memcpy may store past the cache.
    if (bytes < std::int64_t{16} << 20) return copy_long_groups<B>(l, bytes);
  }
  each_group(l, [bytes](std::byte* to, const std::byte* from) {
    __builtin_memcpy(to, from, static_cast<std::size_t>(bytes));
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
