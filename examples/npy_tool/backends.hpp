#pragma once

// Runs one workload. Each back end has a file of its own, as a workload is slow to compile.

#include <lanewise/runtime/descriptor.hpp>
#include <lanewise/runtime/profile_sink.hpp>
#include <lanewise/runtime/tensor_info.hpp>

#include <cstddef>
#include <span>
#include <string>

#include "text.hpp"

namespace npy_tool {

struct request {
  lanewise::descriptor what;
  lanewise::tensor_info in, out;
  lanewise::profiling profiling;
};

inline void require(const lanewise::status& status) {
  if (!status.ok()) fail(status.message());
}

// Each returns the name of what did the work.
std::string run_on_cpu(const request& job, std::span<const std::byte> in, std::span<std::byte> out);
std::string run_on_opencl(const request& job, std::span<const std::byte> in,
                          std::span<std::byte> out);

}  // namespace npy_tool
