#include <lanewise/opencl.hpp>

#include "backends.hpp"

std::string npy_tool::run_on_opencl(const request& job, const buffers& data,
                                    const lanewise::profiling& profiling) {
  const lanewise::opencl::context device;
  const auto make = [&](const auto& what) {
    return lanewise::opencl::workload{device, what, job.in, job.out[0], profiling};
  };
  const auto* const chain = std::get_if<lanewise::descriptor>(&job.what);
  const lanewise::opencl::workload work =
      chain != nullptr ? make(*chain) : make(std::get<lanewise::fold_descriptor>(job.what));
  require(work.execute(data.in, data.out[0]));
  return "OpenCL, " + device.device().name;
}
