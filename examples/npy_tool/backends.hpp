#pragma once

// Runs one workload. Each kind has a file of its own, as a workload is slow to compile.

#include <lanewise/runtime/any_workload.hpp>
#include <lanewise/runtime/validate.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "options.hpp"
#include "text.hpp"

namespace npy_tool {

// lw::iota, into an int64 or a float64 output.
struct iota_request {
  number start, step;
};

struct request {
  std::variant<lanewise::descriptor, lanewise::fold_descriptor, lanewise::index_descriptor,
               iota_request>
      what;
  std::vector<lanewise::tensor_info> in, out;
};

struct buffers {
  std::vector<std::span<const std::byte>> in;
  std::vector<std::span<std::byte>> out;
};

inline void require(const lanewise::status& status) {
  if (!status.ok()) fail(status.message());
}

// Each returns the name of what did the work. The first two take a descriptor or a fold_descriptor,
// and the last takes the others, which run on the CPU alone.
std::string run_on_cpu(const request& job, const buffers& data,
                       const lanewise::profiling& profiling);
std::string run_on_opencl(const request& job, const buffers& data,
                          const lanewise::profiling& profiling);
std::string run_indexed(const request& job, const buffers& data,
                        const lanewise::profiling& profiling);

}  // namespace npy_tool
