#pragma once

// Runs one workload. Each back end has a file of its own, as a workload is slow to compile.

#include <lanewise/runtime/any_workload.hpp>
#include <lanewise/runtime/validate.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "text.hpp"

namespace npy_tool {

struct request {
  std::variant<lanewise::descriptor, lanewise::fold_descriptor> what;
  std::vector<lanewise::tensor_info> in;
  lanewise::tensor_info out;
};

using input_buffers = std::vector<std::span<const std::byte>>;

inline void require(const lanewise::status& status) {
  if (!status.ok()) fail(status.message());
}

// Each returns the name of what did the work.
std::string run_on_cpu(const request& job, const input_buffers& in, std::span<std::byte> out,
                       const lanewise::profiling& profiling);
std::string run_on_opencl(const request& job, const input_buffers& in, std::span<std::byte> out,
                          const lanewise::profiling& profiling);

}  // namespace npy_tool
