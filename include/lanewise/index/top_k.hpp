// The loops of top_k. Two quick passes over a row find the few elements that may be among its k
// greatest, and only those reach a `ranking`.
//
// The first pass finds a floor. It deals the row out to 32 groups, and takes the maximum of each.
// The 8th greatest of those maxima has 8 elements at or above it, so nothing below it is in the
// top 8. For a k above 16, the row is first dealt out to several hands, each of which vouches for
// its share of k. Dealing spreads a rising row, the worst for a heap, as evenly as a random one.
// The second pass offers what is not below the floor, which rises as the ranking fills.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../call/arithmetic.hpp"
#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "checks.hpp"
#include "pick.hpp"
#include "ranking.hpp"
#include "sheets.hpp"
#include "transfer.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What a row is decoded to, to be compared: a type that tells apart all that the values do.
constexpr value_kind kind_to_rank(format_facts x, format_facts values) {
  if (x.has_wide) return x.integer_bits > 64 ? value_kind::uint64 : value_kind::int64;
  return x.has_double || (x.integer_bits == 0 && values.has_double) ? value_kind::float64
                                                                    : value_kind::float32;
}

// For rows that are decoded to T.
template <class T>
class top_k_on {
 public:
  // `decoder` goes from the input to T, and `way` from the input to the values. The call has passed
  // its checks, and has something to write.
  static void run(const index_call& c, const line_converter& decoder, const line_converter& way) {
    const std::int64_t length = c.length(0);
    const std::int64_t k = c.length(1);
    const picker p{c.tensors[2], length, false};
    sheets all;
    all.lay_out(c);
    all.each(even_share(all.columns, c.which), INT64_MAX, [&](const sheet* at, std::int64_t rows) {
      for (std::int64_t j = 0; j < rows; ++j) {
        const sheet row = at[0].from(j, 0);
        const grid indices = at[2].elements.from(j, 0).turned();
        ranking best{p, decoder, size, &read_keys, row.one_column(), indices, k};
        top_k_on{decoder, row.turned(), length}.select(best, k);
        best.finish();
        p.move(way, indices, at[1].from(j, 0).turned(), row.one_column(), k);
      }
    });
  }

 private:
  using key = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  static constexpr std::int64_t size = sizeof(T);
  static constexpr key greatest = limits_of<key>.high;
  static constexpr key lowest = limits_of<key>.low;
  // Loops over so many keys are vectorised at -O2, and stay in registers.
  static constexpr std::int64_t groups = 32;
  static constexpr std::int64_t tile_length = 1024 / size;

  top_k_on(const line_converter& decoder, const sheet& line, std::int64_t length) noexcept
      : decoder_{decoder}, line_{line}, length_{length} {}

  // From the bits, which no flag or flush to zero can change. Both zeros are 0, and every NaN is
  // the greatest key.
  LANEWISE_FOLDS static key key_at(const std::byte* values, std::int64_t j) noexcept {
    const auto bits = read_element<key>(values + j * size);
    if constexpr (std::integral<T>) {
      return std::is_signed_v<T> ? bits : bits ^ lowest;
    } else {
      constexpr auto infinity = static_cast<key>(size == 4 ? 0x7f800000 : 0x7ff0000000000000);
      const key sign = bits >> (8 * size - 1);
      const key magnitude_bits = bits & greatest;
      return magnitude_bits > infinity ? greatest : (magnitude_bits ^ sign) - sign;
    }
  }

  static void read_keys(const std::byte* values, std::int64_t count, ranked* entries) noexcept {
    for (std::int64_t j = 0; j < count; ++j) entries[j].key = key_at(values, j);
  }

  // Up to a tile of the row, packed and decoded.
  LANEWISE_FOLDS const std::byte* values_at(std::int64_t first, std::int64_t count) {
    if (decoder_.count == 0 && line_.elements.is_contiguous())
      return line_.elements.at + first * size;
    transfer(decoder_, line_.from(first, 0), tile_at(tile_, size), {}, count);
    return tile_;
  }

  [[gnu::noinline]] static void raise_maxima(const std::byte* __restrict values, std::int64_t count,
                                             key* __restrict maxima) noexcept {
    for (std::int64_t first = 0; first < count; first += groups) {
      for (std::int64_t j = 0; j < groups; ++j) {
        const key next = key_at(values, first + j);
        maxima[j] = next > maxima[j] ? next : maxima[j];
      }
    }
  }

  // The n-th greatest.
  [[gnu::noinline]] static key nth_of(const key* maxima, std::int64_t n) noexcept {
    key below[groups] = {};
    for (std::int64_t i = 0; i < groups; ++i) {
      for (std::int64_t j = 0; j < groups; ++j) below[j] += maxima[j] > maxima[i] ? 1 : 0;
    }
    const auto most_below = static_cast<key>(groups - n);
    key found = lowest;
    for (std::int64_t j = 0; j < groups; ++j) {
      const key candidate = below[j] <= most_below ? maxima[j] : lowest;
      found = candidate > found ? candidate : found;
    }
    return found;
  }

  key find_floor(std::int64_t k) {
    const std::int64_t hands = (2 * k + groups - 1) / groups;
    const std::int64_t whole = length_ & -groups;
    const std::int64_t deal = lesser(hands == 1 ? whole : whole / hands & -groups, tile_length);
    key floor = deal == 0 ? lowest : greatest;
    for (std::int64_t hand = 0; hand < hands && deal != 0; ++hand) {
      key maxima[groups];
      for (key& maximum : maxima) maximum = lowest;
      for (std::int64_t first = hand * deal; first < whole; first += hands * deal) {
        const std::int64_t count = lesser(deal, whole - first);
        raise_maxima(values_at(first, count), count, maxima);
      }
      floor = lesser(floor, nth_of(maxima, hands == 1 ? k : (k + hands - 1) / hands));
    }
    return floor;
  }

  // A bit for each of so many values that is not below the floor.
  LANEWISE_FOLDS static std::uint32_t reaching(const std::byte* values, std::int64_t count,
                                               key floor) noexcept {
    static constexpr auto bit = [] {
      struct {
        std::uint32_t of[groups];
      } table{};
      for (int j = 0; j < groups; ++j) table.of[j] = 1U << j;
      return table;
    }();
    std::uint32_t below = 0;
    for (std::int64_t j = 0; j < count; ++j)
      below |= bit.of[j] & (0U - std::uint32_t{key_at(values, j) < floor});
    return ~below & UINT32_MAX >> (groups - count);
  }

  [[gnu::noinline]] void select(ranking& best, std::int64_t k) {
    key floor = small_code ? lowest : find_floor(k);
    for (std::int64_t first = 0; first < length_; first += tile_length) {
      const std::int64_t count = lesser(tile_length, length_ - first);
      const std::byte* const values = values_at(first, count);
      for (std::int64_t at = 0; at < count; at += groups) {
        std::uint32_t found = at + groups <= count
                                  ? reaching(values + at * size, groups, floor)
                                  : reaching(values + at * size, count - at, floor);
        for (; found != 0; found &= found - 1) {
          const std::int64_t j = at + __builtin_ctzl(found);
          const std::int64_t least = best.offer({key_at(values, j), first + j}, floor);
          floor = static_cast<key>(lesser<std::int64_t>(least, greatest));
        }
      }
    }
  }

  const line_converter& decoder_;
  sheet line_;
  std::int64_t length_;
  alignas(64) std::byte tile_[tile_length * size];
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
