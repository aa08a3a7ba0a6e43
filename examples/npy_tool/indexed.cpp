#include <lanewise/lanewise.hpp>
#include <lanewise/workload.hpp>

#include <cstdint>

#include "backends.hpp"

std::string npy_tool::run_indexed(const request& job, const buffers& data,
                                  const lanewise::profiling& profiling) {
  namespace lw = lanewise;
  if (const auto* const what = std::get_if<lw::index_descriptor>(&job.what)) {
    require(lw::workload{*what, job.in, job.out, profiling}.execute(data.in, data.out));
    return lw::native::name;
  }
  const auto& [start, step] = std::get<iota_request>(job.what);
  void* const out = data.out[0].data();
  const lw::shape& shape = job.out[0].shape;
  require(job.out[0].type == lw::data_type::int64
              ? lw::iota(lw::view_as<std::int64_t>(out, shape), std::get<std::int64_t>(start),
                         std::get<std::int64_t>(step))
              : lw::iota(lw::view_as<double>(out, shape), as_double(start), as_double(step)));
  return lw::native::name;
}
