#pragma once

// The command line, parsed. Failures throw std::runtime_error.

#include <lanewise/runtime/validate.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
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

// One that is written as an integer stays one, since a double would round the largest.
using number = std::variant<std::int64_t, std::uint64_t, double>;

inline double as_double(const number& n) {
  return std::visit([](auto value) { return static_cast<double>(value); }, n);
}

// A number, a list of numbers or of lists, or the name of a .npy file.
struct argument {
  std::string text;
  std::string file{};  // empty unless it is one
  std::vector<std::int64_t> shape{};
  std::vector<number> numbers{};

  [[nodiscard]] number as_number() const;
};

// Such as `sqrt`, `clamp(0, 6)` or `add(bias.npy)`.
struct op_call {
  std::string name;
  std::vector<argument> arguments;
};

struct scale_and_zero {
  float scale;
  std::int32_t zero_point;
};

struct options {
  std::string input, output;
  std::vector<subscript> slice;
  std::vector<op_call> ops;
  std::vector<std::string> operand_files;  // those that the ops name, each once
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
