// The device under test, buffers on it, and the shared test bodies' jobs made of its workloads.
#pragma once

#include "spy.hpp"

#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/job.hpp"

#include <cstddef>
#include <span>
#include <vector>

// Catch2 can skip a test from version 3.3 on.
#ifndef SKIP
#define SKIP(why) \
  do {            \
    WARN(why);    \
    return;       \
  } while (false)
#endif

namespace opencl_tests {

namespace lw = lanewise;
namespace ocl = lanewise::opencl;
using lw::data_type;
using lw::errc;
using lw::unary_op;
using lw::detail::cl::owned;
using support::check_error;
using support::require_ok;

// Without a device it ends the program as skipped, or as failed if LANEWISE_REQUIRE_OPENCL is set.
const ocl::context& device();

// A copy of the bytes, unless the flags have CL_MEM_USE_HOST_PTR.
owned<cl_mem> buffer_of(std::span<const std::byte> bytes, cl_mem_flags flags = CL_MEM_READ_WRITE,
                        const ocl::context& where = device());

template <class T>
owned<cl_mem> upload(const std::vector<T>& values, const ocl::context& where = device()) {
  return buffer_of(std::as_bytes(std::span{values}), CL_MEM_READ_WRITE, where);
}

template <class T>
std::vector<T> download(const owned<cl_mem>& from, std::size_t count, std::size_t first = 0,
                        const ocl::context& where = device()) {
  std::vector<T> values(count);
  REQUIRE(clEnqueueReadBuffer(where.queue(), from.get(), CL_TRUE, first * sizeof(T),
                              count * sizeof(T), values.data(), 0, nullptr, nullptr) == CL_SUCCESS);
  return values;
}

// The output of a workload on host memory.
template <class Out, class In>
std::vector<Out> executed(const ocl::workload& w, const std::vector<In>& in, std::size_t count) {
  std::vector<Out> out(count);
  require_ok(w.execute(std::as_bytes(std::span{in}), std::as_writable_bytes(std::span{out})));
  return out;
}

support::format_model format_of(data_type type);
support::format_model format_of(data_type type, const lw::quantization& q);

enum class route : bool { enqueue, execute };

// The descriptor is borrowed.
support::job device_job(const lw::descriptor& what, const support::format_model& in,
                        const support::format_model& out, const support::op_model& model,
                        route by = route::enqueue);

}  // namespace opencl_tests
