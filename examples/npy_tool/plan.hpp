#pragma once

// From the options and the files' headers to workloads. No data is needed.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "backends.hpp"
#include "npy.hpp"
#include "options.hpp"

namespace npy_tool {

// Where an input of a step comes from.
struct source {
  bool is_value = false;  // the result of the step before, or else the input file
  std::string file{};     // of an operand; empty for numbers
  std::vector<std::byte> numbers{};
};

// One workload.
struct step {
  request job;
  std::vector<source> inputs;
  std::vector<std::size_t> output_bytes;
  std::size_t result = 0;      // which of the outputs goes on to the next step
  bool updates_value = false;  // the output starts as the result of the step before
};

struct plan {
  // If the input has the other byte order, the first step only copies the slice, so that no more of
  // the file is read. The bytes of that copy must then be swapped.
  std::vector<step> steps;
  array_info saved;
};

// The plan is valid on the CPU. `headers` has those of options::operand_files, in that order.
// Failures throw std::runtime_error.
plan make_plan(const options& given, const array_info& input, std::span<const array_info> headers);

}  // namespace npy_tool
