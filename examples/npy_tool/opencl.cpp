#include <lanewise/opencl.hpp>

#include "backends.hpp"

std::string npy_tool::run_on_opencl(const request& job, std::span<const std::byte> in,
                                    std::span<std::byte> out) {
  const lanewise::opencl::context device;
  const lanewise::opencl::workload work{device, job.what, job.in, job.out, job.profiling};
  require(work.execute(in, out));
  return "OpenCL, " + device.device().name;
}
