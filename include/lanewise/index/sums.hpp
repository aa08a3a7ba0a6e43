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

// Adds packed values to running sums, and writes each new sum; `out` may be `in`. Across, each
// value has a sum of its own, and otherwise all have the first.
using add_function = void (*)(const summation&, bool across, std::byte* sums, const std::byte* in,
                              std::byte* out, std::int64_t count);

inline void add_exactly(const summation& given, bool across, std::byte* sums, const std::byte* in,
                        std::byte* out, std::int64_t count) noexcept {
  const summation how = given;
  whole_number sum = read_element<whole_number>(sums);
  for (std::int64_t j = 0; j < count; ++j) {
    const auto bits = read_element<std::int64_t>(in + 8 * j);
    if (across) sum = read_element<whole_number>(sums + 16 * j);
    sum = sum_of(sum,
                 {static_cast<std::uint64_t>(bits), how.in == value_kind::int64 ? bits >> 63 : 0});
    write_element(sums + (across ? 16 * j : 0), sum);
    write_whole(out + 8 * j, sum, how);
  }
}

template <class B, class T>
[[gnu::flatten]] void add_in_double(const summation& /*how*/, bool across, std::byte* sums,
                                    const std::byte* in, std::byte* out, std::int64_t count) {
  constexpr std::int64_t size = sizeof(T);
  const auto add = [=]<class On>(const lanes<double, On>& sum,
                                 std::int64_t j) LANEWISE_INLINE_LAMBDA {
    const lanes<double, On> next = sum + decode_block<double, On>(plain<T>{}, in + j * size);
    encode_block(plain<T>{}, out + j * size, next, false);
    return next;
  };
  std::int64_t j = 0;
  if (!across) {
    doubles<scalar> sum = load<double, scalar>(sums);
    for (; j < count; ++j) sum = add(sum, j);
    return store<double, scalar>(sums, sum);
  }
  using D = typename B::for_doubles;
  for (; j + D::width <= count; j += D::width)
    store<double, D>(sums + 8 * j, add(load<double, D>(sums + 8 * j), j));
  for (; j < count; ++j)
    store<double, scalar>(sums + 8 * j, add(load<double, scalar>(sums + 8 * j), j));
}

template <class B, value_kind In>
inline constexpr add_function adder_of = []() -> add_function {
  if constexpr (std::floating_point<value_of<In>>) return &add_in_double<B, value_of<In>>;
  return &add_exactly;
}();

// All that a cumsum needs beside its tensors.
struct summer {
  static constexpr std::int64_t tile_length = 128;

  summation how;
  add_function add;
  line_converter decoder;  // from the input to how.in
  line_converter encoder;  // from how.out to the output

  // One line, with `sums` as for `add`.
  void add_line(bool across, std::byte* sums, const sheet& in, const sheet& out,
                std::int64_t count) const {
    const bool reads = decoder.count == 0 && in.elements.is_contiguous();
    const bool writes = encoder.count == 0 && out.elements.is_contiguous();
    if (reads && writes) return add(how, across, sums, in.elements.at, out.elements.at, count);
    alignas(64) std::byte tile[8 * tile_length];
    const sheet values = tile_at(tile, how.in == value_kind::float32 ? 4 : 8);
    for (std::int64_t done = 0; done < count; done += tile_length) {
      const std::int64_t n = lesser(tile_length, count - done);
      if (!reads) transfer(decoder, in.from(done, 0), values, {}, n);
      add(how, across, sums + (across ? done * sum_size() : 0),
          reads ? in.elements.from(done, 0).at : tile,
          writes ? out.elements.from(done, 0).at : tile, n);
      if (!writes) transfer(encoder, values, out.from(done, 0), {}, n);
    }
  }

  [[nodiscard]] std::int64_t sum_size() const noexcept { return how.is_exact() ? 16 : 8; }

  // Doubles start at -0, which leaves the first value as it is, whatever its sign.
  void start(std::byte* sums, std::int64_t count) const noexcept {
    const std::int64_t word = how.is_exact() ? 0 : INT64_MIN;
    for (std::int64_t at = 0; at < count * sum_size(); at += 8) write_element(sums + at, word);
  }
};

// For a call that has passed its checks, and has something to write.
template <class B>
[[gnu::noinline]] void run_cumsum(const index_call& c, const summer& s) {
  // The wider a sheet, the longer the runs of memory that the CPU can prefetch.
  alignas(64) std::byte sums[B::width == 1 ? 1024 : 8192];
  const std::int64_t length = c.length(0);
  sheets all;
  all.lay_out(c);
  const std::int64_t widest = std::int64_t{sizeof(sums)} / s.sum_size();
  all.each(even_share(all.columns, c.which), widest, [&](const sheet* at, std::int64_t columns) {
    if (goes_across(at[1].elements, columns, length)) {
      s.start(sums, columns);
      for (std::int64_t i = 0; i < length; ++i)
        s.add_line(true, sums, at[0].from(0, i), at[1].from(0, i), columns);
      return;
    }
    for (std::int64_t j = 0; j < columns; ++j) {
      s.start(sums, 1);
      s.add_line(false, sums, at[0].from(j, 0).turned(), at[1].from(j, 0).turned(), length);
    }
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
