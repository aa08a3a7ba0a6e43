// The ways to copy a rectangle through vector registers, for elements of 1, 2, 4 or 8 bytes. Each
// writes contiguous rows. S is a `shuffles`.
//
// A row that is no whole number of vectors ends with one that overlaps the one before.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/shuffles.hpp"
#include "rectangle.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Calls visit(first) for runs of Length that cover 0 to count - 1, where count >= Length.
template <std::int64_t Length, class Visit>
LANEWISE_INLINE void cover(std::int64_t count, const Visit& visit) {
  const std::int64_t last = count - Length;
  for (std::int64_t first = 0;; first = last) {
    do {
      visit(first);
      first += Length;
    } while (first <= last);
    if (first == count) return;
  }
}

// As cover, with an address in each of several arrays, which have `Scale` bytes for each one
// counted. Running addresses cost Arm no instructions of their own.
template <std::int64_t Length, int... Scale, class... Byte>
LANEWISE_INLINE void cover_bytes(std::int64_t count, const auto& visit, Byte*... at) {
  for (std::int64_t runs = count / Length, rest = count % Length;; runs = 1, rest = 0) {
#ifdef __clang__
#pragma nounroll
#endif
    do {
      visit(at...);
      ((at += Scale * Length), ...);
    } while (--runs != 0);
    __asm__ volatile("" : "+g"(rest));  // or GCC computes the step back in every run
    if (rest == 0) return;
    ((at -= Scale * (Length - rest)), ...);
  }
}

// Fills a row of at least one vector with one element.
template <class S>
[[gnu::flatten]] inline void spread_row(std::byte* to, std::int64_t bytes,
                                        const std::byte* from) noexcept {
  const auto element = read_element<typename S::element>(from);
  // memset knows when, and how, to store past the cache.
  if (bytes >= 1 << 24 && __builtin_memcmp(from, from + 1, sizeof(element) - 1) == 0) {
    __builtin_memset(to, static_cast<int>(*from), static_cast<std::size_t>(bytes));
    return;
  }
  const typename S::vector v = typename S::vector{} + element;
  constexpr int unrolled = 128 / S::bytes;
  if (bytes < 256) return cover<S::bytes>(bytes, [&](std::int64_t at) { S::store(to + at, v); });
  // The stores after the first are aligned, as far as the elements' own alignment allows.
  S::store(to, v);
  const auto head = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) &
                                              (std::size_t{S::bytes} - sizeof(element)));
  const auto store_all = [&](std::byte* at) {
    for_each_register<unrolled>([&](int i) { S::store(at + i * S::bytes, v); });
  };
  cover_bytes<128, 1>(bytes - head, store_all, to + head);
}

template <class S>
[[gnu::noinline, gnu::flatten]] void spread_rows(const rectangle& r) noexcept {
  each_group(r.down(), [bytes = r.columns * r.size](std::byte* to, const std::byte* from) {
    spread_row<S>(to, bytes, from);
  });
}

// The source's columns are groups of Channels elements, and the rows are the first of those
// channels. It says how many columns it copied.
template <class S, int Channels>
[[gnu::noinline, gnu::flatten]] std::int64_t split_channels(const rectangle& r) noexcept {
  constexpr std::int64_t size = sizeof(typename S::element);
  // The channels that are not wanted may lie past the source's end in the last group.
  const std::int64_t count = r.rows == Channels ? r.columns : r.columns - 1;
  if (count < S::per_vector) return 0;
  // Those channels go to the first row, which is written last. That spares the loop a branch.
  [&]<int... Channel>(std::integer_sequence<int, Channel...>) {
    constexpr int last = Channels - 1;
    const auto split = [](const std::byte* from, auto*... rows) {
      const auto v = S::template load_interleaved<Channels>(from);
      (S::store(rows, v.at[last - Channel]), ...);
    };
    cover_bytes<S::bytes, Channels, (0 * Channel + 1)...>(
        count * size, split, r.from,
        r.to + (last - Channel < r.rows ? last - Channel : 0) * r.to_step.row...);
  }(std::make_integer_sequence<int, Channels>{});
  return count;
}

// The destination is packed, and has Channels columns, each of which is contiguous in the source.
// There are at least per_vector rows.
template <class S, int Channels>
[[gnu::noinline, gnu::flatten]] void merge_channels(const rectangle& r) noexcept {
  const auto merge = [](std::byte* to, const auto*... columns) {
    S::template store_interleaved<Channels>(to, {{S::load(columns)...}});
  };
  [&]<int... Channel>(std::integer_sequence<int, Channel...>) {
    cover_bytes<S::bytes, Channels, (0 * Channel + 1)...>(r.rows * r.size, merge, r.to,
                                                          r.from + Channel * r.from_step.column...);
  }(std::make_integer_sequence<int, Channels>{});
}

// Each row is the first Kept channels of a group of Channels in the source, backwards if Reversed.
// The destination is packed. It says how many rows it copied.
template <class S, int Channels, int Kept, bool Reversed>
[[gnu::noinline, gnu::flatten]] std::int64_t pick_channels(const rectangle& r) noexcept {
  const std::int64_t count = Kept == Channels ? r.rows : r.rows - 1;
  const auto pick = [](std::byte* to, const std::byte* from) {
    const auto all = S::template load_interleaved<Channels>(from);
    typename S::template vectors<Kept> kept;
    for_each_register<Kept>([&](int i) { kept.at[i] = all.at[Reversed ? Kept - 1 - i : i]; });
    S::template store_interleaved<Kept>(to, kept);
  };
  cover_bytes<S::bytes, Kept, Channels>(count * r.size, pick, r.to,
                                        r.from - (Reversed ? Kept - 1 : 0) * r.size);
  return count;
}

// The source's columns are contiguous. There are at least per_vector columns and per_half rows.
template <class S>
[[gnu::noinline, gnu::flatten]] void transpose(const rectangle& given) noexcept {
  constexpr std::int64_t size = sizeof(typename S::element);
  const rectangle r = given;
  // Strips of one cache line of the destination, so that few lines are part-written at a time.
  constexpr std::int64_t strip = 64 / size;
  for (std::int64_t next = 0; next < r.columns; next += strip) {
    const std::int64_t first = lesser(next, r.columns - S::per_vector);
    cover<S::per_half>(r.rows, [&](std::int64_t row) {
      cover<S::per_vector>(lesser(strip, r.columns - first), [&](std::int64_t column) {
        const std::byte* from = r.from + (first + column) * r.from_step.column + row * size;
        typename S::template vectors<S::per_half> v;
#pragma GCC unroll 16
        for (int i = 0; i < S::per_half; ++i)
          v.at[i] = S::load_halves(from + i * r.from_step.column, S::per_half * r.from_step.column);
        v = S::interleave(v);
        std::byte* const to = r.to + row * r.to_step.row + (first + column) * size;
#pragma GCC unroll 16
        for (int i = 0; i < S::per_half; ++i) S::store(to + i * r.to_step.row, v.at[i]);
      });
    });
  }
}

// As transpose, for too few columns or too few rows to fill a square of S, which has one half.
// With too few rows, it reads on into the columns that follow. With too few columns, it writes on
// into the rows that follow, which are packed and written later. So the caller holds back the last
// per_half of those.
template <class S>
[[gnu::noinline, gnu::flatten]] void transpose_narrow(const rectangle& given) noexcept {
  constexpr std::int64_t size = sizeof(typename S::element);
  constexpr std::int64_t side = S::per_half;
  const rectangle r = given;
  const std::int64_t columns = lesser(r.columns, side);
  const std::int64_t rows = lesser(r.rows, side);
  cover<side>(r.rows + side - rows, [&](std::int64_t row) {
    cover<side>(r.columns + side - columns, [&](std::int64_t column) {
      const std::byte* from = r.from + column * r.from_step.column + row * size;
      typename S::template vectors<side> v;
#pragma GCC unroll 16
      for (int i = 0; i < side; ++i)
        v.at[i] = S::load(from + (i < columns ? i : 0) * r.from_step.column);
      v = S::interleave(v);
      std::byte* const to = r.to + row * r.to_step.row + column * size;
#pragma GCC unroll 16
      for (int i = 0; i < side; ++i) {
        if (i < rows) S::store(to + i * r.to_step.row, v.at[i]);
      }
    });
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
