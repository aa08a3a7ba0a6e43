#pragma once

// The command line, parsed. Failures throw std::runtime_error.

#include <lanewise/runtime/data_type.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace npy_tool {

// One item of a NumPy subscript.
struct subscript {
  enum class form { range, index, ellipsis, new_axis };

  form kind = form::range;
  std::optional<std::int64_t> start{};  // or the index
  std::optional<std::int64_t> stop{};
  std::int64_t step = 1;
};

// Such as `sqrt` or `clamp(0, 6)`.
struct op_call {
  std::string name;
  std::vector<double> arguments;
};

struct scale_and_zero {
  float scale;
  std::int32_t zero_point;
};

struct options {
  std::string input, output;
  std::vector<subscript> slice;
  std::vector<op_call> ops;
  std::optional<scale_and_zero> in_quant, out_quant;
  std::optional<std::vector<std::int64_t>> permutation;
  std::optional<lanewise::data_type> in_type, out_type;
  std::optional<std::string> profile;
  bool fast = false;
  bool opencl = false;
  bool help = false;
};

std::string usage();

options parse_options(std::span<const std::string_view> arguments);

}  // namespace npy_tool
