// Carries out a plan in the least code, for builds that favour size: line by line along its
// innermost axis, with no tiles and nothing staged.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/boxes.hpp"
#include "../call/plan.hpp"
#include "../core/config.hpp"
#include "kernel.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// For a kernel whose block is one element. A line with gaps is a pass over rows of one column.
[[gnu::noinline]] inline void run_lines(const plan& p, const kernel& k, std::byte* const* starts,
                                        share work) {
  // Offsets fit an address, which on a small chip is half as wide as an index.
  const auto narrow = [](std::int64_t n) { return static_cast<std::size_t>(n); };
  std::byte* at[max_operands];
  std::int64_t steps[max_operands];
  while (work.count != 0) {
    bool has_gaps = false;
    for (int i = 0; i < p.count; ++i) {
      const plan::operand& o = p.operands[i];
      std::size_t offset = narrow(o.origin);
      std::size_t rest = narrow(work.first);
      for (int axis = 0; axis < p.rank; rest /= narrow(p.extents[axis++]))
        offset += rest % narrow(p.extents[axis]) * narrow(o.steps[axis]);
      at[i] = starts[i] + static_cast<std::ptrdiff_t>(offset);
      steps[i] = o.steps[0];
      has_gaps |= o.steps[0] != o.size;
    }
    const std::size_t left = narrow(p.extents[0]) - narrow(work.first) % narrow(p.extents[0]);
    const std::int64_t count = lesser(work.count, static_cast<std::int64_t>(left));
    k.run(k, {at, has_gaps ? 1 : count, has_gaps ? count : 1, steps});
    work = {work.first + count, work.count - count};
  }
}

// Copies operand 0 to operand 1, bit for bit.
inline void copy_by_lines(const plan& p, std::byte* const* starts, share work) {
  if (starts[0] == starts[1]) return;  // the overlap check lets this through only in place
  const auto copy = [](const kernel& k, const pass& line) {
    const std::int64_t bytes = line.columns * *static_cast<const std::int64_t*>(k.op);
    for (std::int64_t i = 0; i < line.rows; ++i) {
      __builtin_memcpy(line.at[1] + i * line.pitches[1], line.at[0] + i * line.pitches[0],
                       static_cast<std::size_t>(bytes));
    }
  };
  run_lines(p, {{1}, copy, &p.operands[0].size, nullptr, 0}, starts, work);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
