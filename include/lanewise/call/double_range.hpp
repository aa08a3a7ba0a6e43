// Where doubles stand in for 64-bit integers (arithmetic::is_guarded), these checks refuse the data
// that double would change. They run before anything is written.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../lanes/memory.hpp"
#include "boxes.hpp"
#include "call.hpp"
#include "plan.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Double holds every integer below this, and only some above it.
inline constexpr std::uint64_t double_digits_end = std::uint64_t{1} << 53;

// Checks `count` elements of a call's tensor, `step` bytes apart, if it has plain 64-bit integers.
// An input must survive the trip through double. A result must lie below 2^53, or have saturated.
inline status check_double_range(const call& c, int index, const std::byte* at, std::int64_t step,
                                 std::int64_t count) noexcept {
  const int bits = c.tensors[index].integer_bits;
  for (std::int64_t i = 0; i < count && bits >= 64; ++i) {
    const auto stored = read_element<std::uint64_t>(at + i * step);
    const bool is_negative = bits == 64 && stored >> 63 != 0;
    const std::uint64_t size = is_negative ? 0 - stored : stored;
    if (size < double_digits_end) [[likely]] {
      continue;
    }
    const bool is_input = index < c.inputs;
    const std::uint64_t limit = bits == 64 ? std::uint64_t{INT64_MAX} + is_negative : UINT64_MAX;
    if (is_input ? size >> __builtin_ctzll(size) < double_digits_end : size == limit) continue;
    return {errc::overflow,
            "the {} {} {}{}, and this call computes in double, which loses digits from 2^53 on. "
            "Between plain integers, these are exact: add, sub, mul, div, floor_div, mod, pow, "
            "minimum, maximum, where, abs, neg, square, clamp and affine with whole parameters, "
            "comparisons, bitwise ops, sum and mean",
            c.name(index),
            is_input ? "holds" : "would hold about",
            is_negative ? "-" : "",
            size};
  }
  return {};
}

// Checks the elements of the inputs that a share of a plan reads.
inline status check_inputs_in_double(const call& c, const plan& p, std::byte* const* starts,
                                     share work) noexcept {
  status s;
  while (work.count != 0 && s.ok()) {
    // One row at a time.
    share row{work.first, lesser(work.count, p.extents[0] - work.first % p.extents[0])};
    work = {work.first + row.count, work.count - row.count};
    const box b = take_box(p, row);
    for (int i = 0; i < c.inputs && s.ok(); ++i) {
      const std::int64_t step = p.operands[i].steps[0];
      s = check_double_range(c, i, starts[i] + b.offset(p, i), step, step == 0 ? 1 : b.extents[0]);
    }
  }
  return s;
}

// Checks all of each input, for a call whose output has another shape.
inline status check_inputs_in_double(const call& c, std::byte* const* starts) noexcept {
  for (int i = 0; i < c.inputs; ++i) {
    if (c.tensors[i].integer_bits < 64) continue;
    const plan_for<1> p{call{&c.tensors[i], 0, 1}};
    for (std::int64_t first = 0; first < p.elements; first += p.extents[0]) {
      share row{first, 1};
      const status s = check_double_range(c, i, starts[i] + take_box(p, row).offset(p, 0),
                                          p.operands[0].steps[0], p.extents[0]);
      if (!s.ok()) return s;
    }
  }
  return {};
}

// Whether the results need checking too, which takes a run that writes nothing.
inline bool has_64_bit_output(const call& c) noexcept {
  return c.tensors[c.inputs].integer_bits >= 64 || c.tensors[c.count() - 1].integer_bits >= 64;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
