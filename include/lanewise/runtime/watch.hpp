// Exact integers saturate at 128 bits. That shows in no result unless a later op of the chain can
// make a huge value small again, as in `pow | mod`. The values that go into such an op are watched
// in a run that writes nothing, and the call is refused if one has saturated.
#pragma once

#include <cstdint>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../lanes/exact_ints.hpp"
#include "typed_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// One bit for each link of an exact chain whose first input must be watched. Those before such an
// op are too, since they may move a saturated value off the limit. Each of the call's inputs has at
// most `input_bits`.
inline std::uint32_t links_to_watch(const chain_link* links, int count, int input_bits) noexcept {
  std::uint32_t watched = 0;
  std::uint32_t may_saturate = 0;
  int bits = input_bits;
  for (int i = 0; i < count; ++i) {
    const chain_link& link = links[i];
    if (bits > max_exact_bits) may_saturate |= 1U << i;
    const bool divides = link.is(binary_op::div) || link.is(binary_op::floor_div);
    if (divides || link.is(binary_op::mod) || link.is_bitwise()) {
      // One last quotient by a signed divisor is still beyond every output.
      const bool stays_huge = divides && i == count - 1 && input_bits <= 64;
      if (bits > max_exact_bits && !stays_huge) watched = may_saturate;
      ++bits;  // x / 0 is the limit by definition, and so does not count
    } else if (link.is(binary_op::pow) || bits > max_exact_bits) {
      bits = max_exact_bits + 1;
    } else {
      bits = link.visit(
          [&](const auto& op) { return needs_after(op, integer_needs{bits, bits}).result; });
    }
  }
  return watched;
}

inline constexpr status saturated_in_chain{
    errc::overflow,
    "a value in the chain passes 128 bits before a division, mod or bitwise op, whose result "
    "would be wrong"};

inline constexpr status cannot_watch{
    errc::unsupported,
    "a value in the chain may pass 128 bits before a division, mod or bitwise op, and only an "
    "elementwise CPU workload can check that: split the chain before that op"};

}  // namespace lanewise::detail::inline LANEWISE_ISA
