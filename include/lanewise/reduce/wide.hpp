// Folds of integers whose totals need more than 32 bits. They are exact, so their order is free.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/whole_number.hpp"
#include "../lanes/exact_ints.hpp"
#include "find.hpp"
#include "fold.hpp"
#include "tile.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// 192 bits in two's complement, which hold any sum of 128-bit values.
struct wide_total {
  std::uint64_t low;
  std::uint64_t middle;
  std::int64_t high;

  static constexpr wide_total of(std::int64_t x) {
    return {static_cast<std::uint64_t>(x), static_cast<std::uint64_t>(x >> 63), x >> 63};
  }
  static constexpr wide_total of(const whole_number& x) {
    return {x.low, static_cast<std::uint64_t>(x.high), x.high >> 63};
  }
  static constexpr wide_total of(const wide_total& x) { return x; }

  friend constexpr wide_total operator+(const wide_total& a, const wide_total& b) {
    const std::uint64_t first = a.low + b.low;
    const std::uint64_t uncarried = a.middle + b.middle;
    const std::uint64_t second = uncarried + (first < a.low ? 1 : 0);
    return {first, second, a.high + b.high + (uncarried < a.middle || second < uncarried ? 1 : 0)};
  }
  friend constexpr bool operator<(const wide_total& a, const wide_total& b) {
    return a.high != b.high       ? a.high < b.high
           : a.middle != b.middle ? a.middle < b.middle
                                  : a.low < b.low;
  }
  friend constexpr bool operator==(const wide_total&, const wide_total&) = default;
};

// The format of values of more than 64 bits in a tile.
struct wide_format {
  using storage = whole_number;

  template <class B>
  LANEWISE_INLINE static void write(std::byte* to, const exact_ints<max_limbs, B>& x) {
    std::byte lows[8 * std::size_t{B::width}];
    std::byte highs[8 * std::size_t{B::width}];
    store<std::int64_t, B>(lows, {x.limb[0], x.limb[1]});
    store<std::int64_t, B>(highs, {x.limb[2], x.limb[3]});
    for (int i = 0; i < B::width; ++i)
      set_value(to, i, storage{value_at<std::uint64_t>(lows, i), value_at<std::int64_t>(highs, i)});
  }
};

// T is std::int32_t, std::int64_t or whole_number.
template <class T, join Join>
struct wide_fold {
  template <class N>
  static constexpr N joined(const N& a, const N& b) {
    if constexpr (Join == join::sum) {
      return a + b;
    } else {
      return (Join == join::maximum ? a < b : b < a) ? b : a;
    }
  }

  // Of at most 2^31 values, `step` bytes apart. It works in 64 bits where those suffice.
  LANEWISE_INLINE static wide_total of_line(const std::byte* at, std::int64_t step,
                                            std::int64_t count) {
    const auto value = [&](std::int64_t i) {
      if constexpr (sizeof(T) == 4 || (sizeof(T) == 8 && Join != join::sum)) {
        return std::int64_t{read_element<T>(at + i * step)};
      } else {
        return wide_total::of(read_element<T>(at + i * step));
      }
    };
    auto total = value(0);
    for (std::int64_t i = 1; i < count; ++i) total = joined(total, value(i));
    return wide_total::of(total);
  }

  static void along(const fold_pass& p, std::byte* totals) {
    constexpr std::int64_t longest = std::int64_t{1} << 31;
    for (std::int64_t row = 0; row < p.from.rows; ++row) {
      wide_total total{};
      for (std::int64_t i = 0; i < p.from.columns; i += longest) {
        const wide_total next =
            of_line(p.from.row(row) + i * size, size, lesser(longest, p.from.columns - i));
        total = i == 0 ? next : joined(total, next);
      }
      set_value(totals, row, total);
    }
  }

  static void across(const fold_pass& p, bool /*halves*/, const tile& waiting) {
    for (std::int64_t column = 0; column < p.from.columns; ++column) {
      wide_total total = of_line(p.from.at + column * size, p.from.pitch, p.from.rows);
      for (std::int64_t r = 0; r < waiting.rows; ++r)
        total = joined(total, value_at<wide_total>(waiting.row(r), column));
      set_value(waiting.at, column, total);
    }
  }

  static void merge(std::byte* totals, const std::byte* others, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i)
      set_value(totals, i,
                joined(value_at<wide_total>(totals, i), value_at<wide_total>(others, i)));
  }

  static constexpr std::int64_t size = sizeof(T);
  static constexpr fold_kernels kernels{&along, &across, &merge};
  static constexpr fold_sizes sizes{size, sizeof(wide_total), 1, 1};
};

template <class T>
struct wide_find {
  static bool is_at(const std::byte* row, std::int64_t column, const wide_total& extreme) {
    return wide_total::of(value_at<T>(row, column)) == extreme;
  }

  static std::int64_t along(const std::byte* row, std::int64_t columns, const std::byte* wanted) {
    const auto extreme = value_at<wide_total>(wanted, 0);
    std::int64_t i = 0;
    while (i < columns && !is_at(row, i, extreme)) ++i;
    return i;
  }

  static void across(const tile& t, const std::byte* extremes, std::int32_t first,
                     std::byte* places) {
    for (std::int32_t r = 0; r < t.rows; ++r) {
      for (std::int64_t column = 0; column < t.columns; ++column) {
        if (value_at<std::int32_t>(places, column) < 0 &&
            is_at(t.row(r), column, value_at<wide_total>(extremes, column))) {
          set_value(places, column, first + r);
        }
      }
    }
  }

  static constexpr find_kernels kernels{&along, &across};
};

// A plain integer output, to which a total saturates.
struct integer_output {
  std::int64_t size;
  bool is_bool;
  wide_total least;
  wide_total greatest;

  // `bits` is its format_facts::integer_bits.
  constexpr integer_output(int bits, bool of_bools) noexcept
      : size{bits / 8},
        is_bool{of_bools},
        least{wide_total::of(bits % 8 != 0 ? 0 : INT64_MIN >> (64 - bits))},
        greatest{UINT64_MAX >> (65 - bits), 0, 0} {}

  void put(std::byte* to, const wide_total& x) const noexcept {
    put_bits(to, is_bool ? std::uint64_t{x != wide_total{}}
                         : (x < least      ? least
                            : greatest < x ? greatest
                                           : x)
                               .low);
  }

  // For a value that is known to fit.
  void put_bits(std::byte* to, std::uint64_t bits) const noexcept {
    if (size == 1) return write_element(to, static_cast<std::uint8_t>(bits));
    if (size == 2) return write_element(to, static_cast<std::uint16_t>(bits));
    if (size == 4) return write_element(to, static_cast<std::uint32_t>(bits));
    write_element(to, bits);
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
