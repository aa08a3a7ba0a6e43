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

// An input beside the first: a file, or numbers from the command line.
struct operand_data {
  std::string file;  // empty for numbers
  std::vector<std::byte> numbers;
};

// One workload. Its first input is the result of the step before, or else the input file.
struct step {
  request job;
  std::vector<operand_data> operands;
  std::size_t result_bytes;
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
