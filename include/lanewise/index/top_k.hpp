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

// What a row is decoded to, to be compared. As in argmax, a quantized int32 is rounded to a float.
constexpr value_kind kind_to_rank(format_facts x, format_facts values) {
  if (x.has_wide) return x.integer_bits > 64 ? value_kind::uint64 : value_kind::int64;
  return x.has_double || (x.integer_bits == 0 && values.has_double) ? value_kind::float64
                                                                    : value_kind::float32;
}

// For rows that are decoded to T.
template <class B, class T>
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
        ranking<B> best{p, decoder, size, &read_keys, row.one_column(), indices, k};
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
  using words = words_of<key>;
  using keys = typename words::type;
  static constexpr std::int64_t groups = 32;  // as many as a mask has bits
  static constexpr int registers = groups / words::count;
  static constexpr std::int64_t tile_length = (B::width == 1 ? 256 : 1024) / size;

  top_k_on(const line_converter& decoder, const sheet& line, std::int64_t length) noexcept
      : decoder_{decoder}, line_{line}, length_{length} {}

  // The key of value j, or a register of keys from there on. They come from the bits, which no flag
  // or flush to zero can change. Both zeros are 0, and every NaN is the greatest key.
  template <class Keys>
  LANEWISE_FOLDS static void read(const std::byte* values, std::int64_t j, Keys& to) noexcept {
    __builtin_memcpy(&to, values + j * size, sizeof(to));
    if constexpr (std::unsigned_integral<T>) to ^= lowest;
    if constexpr (std::floating_point<T>) {
      constexpr auto infinity = static_cast<key>(size == 4 ? 0x7f800000 : 0x7ff0000000000000);
      const Keys sign = to >> (8 * size - 1);
      to &= greatest;
      to = to > infinity ? Keys{} + greatest : (to ^ sign) - sign;
    }
  }

  LANEWISE_FOLDS static key key_at(const std::byte* values, std::int64_t j) noexcept {
    key found;
    read(values, j, found);
    return found;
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

  // The n-th greatest maximum of the groups of one hand. It is dealt `deal` elements of each
  // `round`, from the end of the row.
  [[gnu::noinline, gnu::flatten]] key floor_of_hand(std::int64_t hand, std::int64_t deal,
                                                    std::int64_t round, std::int64_t n) {
    keys maxima[std::size_t{registers}];
    for (keys& some : maxima) some = keys{} + lowest;
    for (std::int64_t end = (length_ & -groups) - hand * deal; end > 0; end -= round) {
      const std::int64_t count = lesser(deal, end);
      const std::byte* const values = values_at(end - count, count);
      for (std::int64_t at = 0; at < count; at += groups) {
        for_each_register<registers>([&](int i) LANEWISE_INLINE_LAMBDA {
          keys next;
          read(values, at + i * words::count, next);
          const keys before = maxima[i];
          maxima[i] = next > before ? next : before;
        });
      }
    }
    key each[std::size_t{groups}];
    keys above[std::size_t{registers}] = {};  // how many maxima each one exceeds
    for_each_register<registers>([&](int i) LANEWISE_INLINE_LAMBDA {
      write_element(reinterpret_cast<std::byte*>(each + i * words::count), keys{maxima[i]});
    });
    for (const key other : each) {
      for_each_register<registers>([&](int i)
                                       LANEWISE_INLINE_LAMBDA { above[i] -= maxima[i] > other; });
    }
    keys found = keys{} + lowest;
    for_each_register<registers>([&](int i) LANEWISE_INLINE_LAMBDA {
      const keys greater = maxima[i] > found ? maxima[i] : found;
      found = above[i] <= static_cast<key>(groups - n) ? greater : found;
    });
    key floor = lowest;
    for (std::int64_t i = 0; i < words::count; ++i) floor = found[i] > floor ? found[i] : floor;
    return floor;
  }

  key find_floor(std::int64_t k) {
    const std::int64_t hands = (2 * k + groups - 1) / groups;
    const std::int64_t deal = lesser(length_ / hands & -groups, tile_length);
    if (small_code || deal == 0) return lowest;
    // Where k is a tiny share of the row, a floor from a quarter of it lets through few more.
    const std::int64_t round = hands * deal * (length_ / 1024 > k ? 4 : 1);
    key floor = greatest;
    for (std::int64_t hand = 0; hand < hands; ++hand)
      floor = lesser(floor, floor_of_hand(hand, deal, round, (k + hands - 1) / hands));
    return floor;
  }

  // A bit for each of 32 values that is not below the floor.
  LANEWISE_FOLDS static std::uint32_t reaching(const std::byte* values, key floor) noexcept {
    using bits = words_of<std::make_unsigned_t<key>>;
    typename bits::type bit;
    for (int lane = 0; lane < words::count; ++lane) bit[lane] = 1U << lane;
    typename bits::type below{};
    for_each_register<registers>([&](int i) LANEWISE_INLINE_LAMBDA {
      keys next;
      read(values, i * words::count, next);
      below |= reinterpret_cast<typename bits::type>(next < floor) & bit << i * words::count;
    });
    return ~static_cast<std::uint32_t>(bits::joined(below));
  }

  [[gnu::noinline, gnu::flatten]] void select(ranking<B>& best, std::int64_t k) {
    key floor = find_floor(k);
    for (std::int64_t first = 0; first < length_; first += tile_length) {
      const std::int64_t count = lesser(tile_length, length_ - first);
      const std::byte* const values = values_at(first, count);
      for (std::int64_t at = 0; at < count; at += groups) {
        std::uint32_t found = at + groups <= count ? reaching(values + at * size, floor)
                                                   : (std::uint32_t{1} << (count - at)) - 1;
        for (; found != 0; found &= found - 1) {
          const std::int64_t j = at + __builtin_ctzl(found);
          const key next = key_at(values, j);
          if (next < floor) continue;
          const std::int64_t least = best.offer({next, first + j}, floor);
          floor = static_cast<key>(lesser<std::int64_t>(least, greatest));
        }
      }
    }
  }

  const line_converter& decoder_;
  sheet line_;
  std::int64_t length_;
  alignas(64) std::byte tile_[std::size_t{tile_length * size}];
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
