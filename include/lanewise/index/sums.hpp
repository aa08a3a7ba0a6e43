// The loops of cumsum and iota. Both count in double, or for integers in 128 bits, and hand each
// result to the output's format to be rounded or saturated once.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../call/arithmetic.hpp"
#include "../codecs/block.hpp"
#include "../codecs/floating.hpp"
#include "../core/config.hpp"
#include "../core/whole_number.hpp"
#include "../lanes/fence.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/scalar.hpp"
#include "checks.hpp"
#include "sheets.hpp"
#include "transfer.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What a loop reads, and what it writes.
struct summation {
  value_kind in;
  value_kind out;
  bool rounds_again;  // the output is narrower than double

  [[nodiscard]] constexpr bool is_exact() const {
    return in == value_kind::int64 || in == value_kind::uint64;
  }
};

// Between plain floats, the loop converts for itself, which costs nothing beside its additions.
constexpr summation choose_summation(format_facts in, format_facts out, bool has_only_floats) {
  const auto kind_of = [](int bits) {
    return bits == 0 ? value_kind::float64 : bits > 64 ? value_kind::uint64 : value_kind::int64;
  };
  if (has_only_floats) return {value_kind::float32, value_kind::float32, true};
  return {kind_of(in.integer_bits), kind_of(in.integer_bits == 0 ? 0 : out.integer_bits),
          !out.has_double};
}

LANEWISE_FOLDS whole_number sum_of(whole_number a, whole_number b) noexcept {
  const std::uint64_t low = a.low + b.low;
  return {low, a.high + b.high + (low < a.low ? 1 : 0)};
}

// Writes 8 bytes. Where a double must drop bits, the lowest bit that it keeps records that, so that
// the last rounding is the only one that shows.
LANEWISE_FOLDS void write_whole(std::byte* to, whole_number n, const summation& how) noexcept {
  const bool negative = n.high < 0;
  if (how.out == value_kind::uint64)
    return write_element(to, n.high == 0 ? n.low : negative ? 0 : UINT64_MAX);
  if (const auto low = static_cast<std::int64_t>(n.low); how.out == value_kind::int64)
    return write_element(to, n.high == low >> 63 ? low : negative ? INT64_MIN : INT64_MAX);
  if (negative) n = sum_of({~n.low, ~n.high}, {1, 0});
  double unit = negative ? -1 : 1;
  for (; n.high != 0 || n.low >> (how.rounds_again ? 53 : 63) != 0; unit *= 2)
    n = {n.low >> 1 | (n.low & 1) | static_cast<std::uint64_t>(n.high) << 63, n.high >> 1};
  write_element(to, unit * static_cast<double>(static_cast<std::int64_t>(n.low)));
}

// Adds rows `first` to `end` of a grid to the running sums of its columns, and writes each new sum.
// `out` may be `in`.
using add_function = void (*)(const summation&, std::byte* sums, const grid& in, const grid& out,
                              std::int64_t columns, std::int64_t first, std::int64_t end);

inline void add_exactly(const summation& given, std::byte* sums, const grid& in, const grid& out,
                        std::int64_t columns, std::int64_t first, std::int64_t end) noexcept {
  const summation how = given;
  for (std::int64_t j = 0; j < columns; ++j) {
    auto sum = read_element<whole_number>(sums + 16 * j);
    for (std::int64_t i = first; i < end; ++i) {
      const auto bits = read_element<std::int64_t>(in.from(j, i).at);
      sum = sum_of(
          sum, {static_cast<std::uint64_t>(bits), how.in == value_kind::int64 ? bits >> 63 : 0});
      write_whole(out.from(j, i).at, sum, how);
    }
    write_element(sums + 16 * j, sum);
  }
}

template <class B, class T>
[[gnu::flatten]] void add_in_double(const summation& /*how*/, std::byte* sums, const grid& given_in,
                                    const grid& given_out, std::int64_t columns, std::int64_t first,
                                    std::int64_t end) {
  using D = typename B::for_doubles;
  const grid in = given_in;  // which no store can change
  const grid out = given_out;
  const bool has_blocks = D::width > 1 && in.is_contiguous() && out.is_contiguous();
  std::int64_t j = 0;
  for (; has_blocks && j + D::width <= columns; j += D::width) {
    doubles<D> sum = load<double, D>(sums + 8 * j);
    for (std::int64_t i = first; i < end; ++i) {
      sum += decode_block<double, D>(plain<T>{}, in.from(j, i).at);
      encode_block(plain<T>{}, out.from(j, i).at, sum, false);
    }
    store<double, D>(sums + 8 * j, sum);
  }
  // The fences keep the additions in order under any flags.
  for (; j < columns; ++j) {
    auto sum = read_element<double>(sums + 8 * j);
    for (std::int64_t i = first; i < end; ++i) {
      sum = fence(sum) + static_cast<double>(read_element<T>(in.from(j, i).at));
      write_element(out.from(j, i).at, static_cast<T>(sum));
    }
    write_element(sums + 8 * j, sum);
  }
}

template <class B, value_kind In>
inline constexpr add_function adder_of = []() -> add_function {
  if constexpr (std::floating_point<value_of<In>>) return &add_in_double<B, value_of<In>>;
  return &add_exactly;
}();

// All that a cumsum needs beside its tensors.
struct summer {
  static constexpr std::int64_t tile_length = 128;
  // Across a sheet, sums stay in registers for so many rows. Many more would compete for one set of
  // the L1 cache.
  static constexpr std::int64_t band = 4;

  summation how;
  add_function add;
  line_converter decoder;  // from the input to how.in
  line_converter encoder;  // from how.out to the output

  [[nodiscard]] std::int64_t sum_size() const noexcept { return how.is_exact() ? 16 : 8; }

  // `sums` has room for each column's.
  void add_sheet(std::byte* sums, const sheet& in, const sheet& out, std::int64_t columns,
                 std::int64_t length) const {
    // Doubles start at -0, which leaves the first value as it is, whatever its sign.
    const std::int64_t zero = how.is_exact() ? 0 : INT64_MIN;
    for (std::int64_t at = 0; at < columns * sum_size(); at += 8) write_element(sums + at, zero);
    const bool across = goes_across(out.elements, columns, length);
    if (decoder.count == 0 && encoder.count == 0) {
      const std::int64_t rows = across ? band : length;
      for (std::int64_t i = 0; i < length; i += rows)
        add(how, sums, in.elements, out.elements, columns, i, lesser(i + rows, length));
      return;
    }
    alignas(64) std::byte tile[8 * tile_length];
    const sheet values = tile_at(tile, 8);
    const grid packed = across ? values.elements : values.elements.turned();
    const std::int64_t count = across ? columns : length;  // of a line
    for (std::int64_t line = 0; line < (across ? length : columns); ++line) {
      const sheet from = across ? in.from(0, line) : in.from(line, 0).turned();
      const sheet to = across ? out.from(0, line) : out.from(line, 0).turned();
      for (std::int64_t done = 0; done < count; done += tile_length) {
        const std::int64_t n = lesser(tile_length, count - done);
        transfer(decoder, from.from(done, 0), values, {}, n);
        add(how, sums + (across ? done : line) * sum_size(), packed, packed, across ? n : 1, 0,
            across ? 1 : n);
        transfer(encoder, values, to.from(done, 0), {}, n);
      }
    }
  }
};

// For a call that has passed its checks, and has something to write.
template <class B>
[[gnu::noinline]] void run_cumsum(const index_call& c, const summer& s) {
  // The wider a sheet, the longer the runs of memory that the CPU can prefetch.
  alignas(64) std::byte sums[B::width == 1 ? 1024 : 4096];
  sheets all;
  all.lay_out(c);
  const std::int64_t widest = std::int64_t{sizeof(sums)} / s.sum_size();
  all.each(even_share(all.columns, c.which), widest, [&](const sheet* at, std::int64_t columns) {
    s.add_sheet(sums, at[0], at[1], columns, c.length(0));
  });
}

// These two write so many packed elements of an iota, from element `first` on.

inline void count_up(std::byte* to, std::int64_t first, std::int64_t count, double start,
                     double step, const summation& /*how*/) noexcept {
  for (std::int64_t j = 0; j < count; ++j) {
    const doubles<scalar> index = static_cast<double>(first + j);
    store<double, scalar>(to + 8 * j, index * step + start);
  }
}

inline void count_up(std::byte* to, std::int64_t first, std::int64_t count, whole_number start,
                     whole_number step, const summation& how) noexcept {
  // first * step, by doubling: Armv7 has no wider product.
  for (whole_number power = step; first != 0; first /= 2, power = sum_of(power, power)) {
    if (first % 2 != 0) start = sum_of(start, power);
  }
  for (std::int64_t j = 0; j < count; ++j, start = sum_of(start, step))
    write_whole(to + 8 * j, start, how);
}

// Number is double or whole_number. The call has one tensor, which is not empty, and no axis.
template <class Number>
[[gnu::noinline]] void run_iota(const index_call& c, Number start, Number step, summation how,
                                const line_converter& encoder) {
  alignas(64) std::byte tile[8 * summer::tile_length];
  sheets all;
  all.lay_out(c);
  const share work = even_share(all.columns, c.which);
  std::int64_t first = work.first;
  all.each(work, INT64_MAX, [&](const sheet* out, std::int64_t count) {
    for (std::int64_t done = 0, n = 0; done < count; done += n, first += n) {
      n = lesser(summer::tile_length, count - done);
      count_up(tile, first, n, start, step, how);
      transfer(encoder, tile_at(tile, 8), out->from(done, 0), {}, n);
    }
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
