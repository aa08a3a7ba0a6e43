#include <lanewise/workload.hpp>

#include "backends.hpp"

std::string npy_tool::run_on_cpu(const request& job, std::span<const std::byte> in,
                                 std::span<std::byte> out) {
  const lanewise::workload work{job.what, job.in, job.out, job.profiling};
  require(work.execute(in, out));
  return work.backend();
}
