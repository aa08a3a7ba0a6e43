#include <lanewise/opencl.hpp>

#include "backends.hpp"

std::string npy_tool::run_on_opencl(const request& job, const input_buffers& in,
                                    std::span<std::byte> out,
                                    const lanewise::profiling& profiling) {
  const lanewise::opencl::context device;
  const auto make = [&](const auto& what) {
    return lanewise::opencl::workload{device, what, job.in, job.out, profiling};
  };
  const lanewise::opencl::workload work = std::visit(make, job.what);
  require(work.execute(in, out));
  return "OpenCL, " + device.device().name;
}
