#include <lanewise/workload.hpp>

#include "backends.hpp"

std::string npy_tool::run_on_cpu(const request& job, const input_buffers& in,
                                 std::span<std::byte> out, const lanewise::profiling& profiling) {
  const auto make = [&](const auto& what) {
    return lanewise::workload{what, job.in, job.out, profiling};
  };
  const lanewise::workload work = std::visit(make, job.what);
  require(work.execute(in, out));
  return work.backend();
}
