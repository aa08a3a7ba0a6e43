// Any arguments, one to a line, are refused or give workloads that stay within the input and fill
// the saved array exactly.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "../../examples/npy_tool/plan.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<std::string_view> arguments{"in.npy", "out.npy"};
  std::string_view rest{reinterpret_cast<const char*>(data), size};
  while (!rest.empty()) {
    arguments.push_back(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(arguments.back().size() + 1, rest.size()));
  }
  try {
    const npy_tool::options given = npy_tool::parse_options(arguments);
    const npy_tool::array_info input{
        lanewise::data_type::uint8, {5, 1, 7, 3}, size % 2 == 0, size % 3 == 0};
    const std::vector headers(given.operand_files.size(),
                              npy_tool::array_info{lanewise::data_type::float16, {2, 1, 3}});
    const npy_tool::plan p = npy_tool::make_plan(given, input, headers);
    const npy_tool::step& first = p.steps.front();
    // An iota reads nothing.
    const lanewise::tensor_info in =
        first.job.in.empty() ? lanewise::tensor_info{} : first.job.in[0];
    std::int64_t reach = in.offset;
    for (int axis = 0; axis < in.strides.rank(); ++axis)
      reach += std::max<std::int64_t>(0, (in.shape[axis] - 1) * in.strides[axis]);
    if (std::ranges::count(in.shape, 0) == 0 && reach >= std::int64_t{5} * 7 * 3) std::abort();
    // The workload's output does not overlap itself, so it is dense if it ends at the right place.
    const lanewise::tensor_info& out = p.steps.back().job.out[p.steps.back().result];
    std::int64_t elements = 1;
    std::int64_t last = 0;
    for (int axis = 0; axis < out.shape.rank(); ++axis) {
      elements *= out.shape[axis];
      if (out.strides.rank() != 0) last += (out.shape[axis] - 1) * out.strides[axis];
    }
    const std::size_t bytes = static_cast<std::size_t>(elements) * lanewise::size_of(out.type);
    if (bytes != p.saved.byte_count()) std::abort();
    if (out.strides.rank() != 0 && elements != 0 && last != elements - 1) std::abort();
  } catch (const std::runtime_error& error) {
    if (*error.what() == '\0') std::abort();
  }
  return 0;
}
