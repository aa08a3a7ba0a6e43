// Folds of integers whose totals need more than 32 bits. They are exact, so their order is free.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/whole_number.hpp"
#include "../lanes/exact_ints.hpp"
#include "../map/kernel.hpp"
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
    const std::uint64_t third =
        static_cast<std::uint64_t>(a.high) + static_cast<std::uint64_t>(b.high);
    const bool carries = uncarried < a.middle || second < uncarried;
    return {first, second, static_cast<std::int64_t>(third + (carries ? 1 : 0))};
  }
  friend constexpr wide_total operator-(const wide_total& a) {
    return wide_total{~a.low, ~a.middle, ~a.high} + wide_total{1, 0, 0};
  }
  friend constexpr bool operator<(const wide_total& a, const wide_total& b) {
    return a.high != b.high       ? a.high < b.high
           : a.middle != b.middle ? a.middle < b.middle
                                  : a.low < b.low;
  }
  friend constexpr bool operator==(const wide_total&, const wide_total&) = default;
};

// Truncates. The count is positive.
constexpr wide_total operator/(const wide_total& total, std::int64_t count) {
  const auto low = static_cast<std::int64_t>(total.low);
  if (total == wide_total::of(low)) return wide_total::of(low / count);
  // Long division, a bit at a time. The quotient's bits come in as the total's go out.
  wide_total bits = total.high < 0 ? -total : total;
  std::uint64_t rest = 0;
  for (int i = 0; i < 192; ++i) {
    rest = 2 * rest + (bits.high < 0 ? 1 : 0);
    bits = bits + bits;
    if (rest < static_cast<std::uint64_t>(count)) continue;
    rest -= static_cast<std::uint64_t>(count);
    bits.low |= 1;
  }
  return total.high < 0 ? -bits : bits;
}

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

// T is an integer type or whole_number. If it has 8 or 16 bits, Segment may be a kernel along that
// sums it in 32.
template <class T, join Join, auto Segment = nullptr>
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
      if constexpr (sizeof(T) <= 4 || (sizeof(T) == 8 && Join != join::sum)) {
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
    constexpr bool has_segments = !std::same_as<decltype(Segment), std::nullptr_t>;
    constexpr std::int64_t longest = std::int64_t{1} << (has_segments ? 14 : 31);
    for (std::int64_t row = 0; row < p.from.rows; ++row) {
      wide_total total{};
      for (std::int64_t i = 0; i < p.from.columns; i += longest) {
        std::byte* const at = p.from.row(row) + i * size;
        const std::int64_t count = lesser(longest, p.from.columns - i);
        if constexpr (has_segments) {
          if (std::byte sum[4]; count >= max_block) {
            Segment({{at, 0, count, 1}}, sum);
            total = total + wide_total::of(read_element<std::int32_t>(sum));
            continue;
          }
        }
        const wide_total next = of_line(at, size, count);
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
  static constexpr fold_traits traits{size, sizeof(wide_total), 1, 1, false};
};

// A find_kernel.
template <class T, bool Along>
bool wide_find(const tile& t, const std::byte* extremes, std::int32_t first, std::byte* indices) {
  for (std::int64_t r = 0; r < t.rows; ++r) {
    for (std::int64_t column = 0; column < t.columns; ++column) {
      const std::int64_t sequence = Along ? r : column;
      if (value_at<std::int32_t>(indices, sequence) >= 0) {
        if (Along) break;
      } else if (wide_total::of(value_at<T>(t.row(r), column)) ==
                 value_at<wide_total>(extremes, sequence)) {
        set_value(indices, sequence, static_cast<std::int32_t>(first + (Along ? column : r)));
      }
    }
  }
  return true;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
