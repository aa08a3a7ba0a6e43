// What both OpenCL programs need: errors as exceptions, and device buffers.
#pragma once

#include <lanewise/opencl.hpp>

#include <cstddef>
#include <stdexcept>

namespace bench {

namespace lw = lanewise;
using device_memory = lw::detail::cl::owned<cl_mem>;

inline void must(const lw::status& s) {
  if (!s.ok()) throw std::runtime_error(s.message());
}

inline void must(cl_int code, const char* call) { must(lw::detail::cl::check(code, call)); }

inline device_memory allocate(const lw::opencl::context& device, std::size_t bytes) {
  cl_int code = CL_SUCCESS;
  device_memory made{clCreateBuffer(device.handle(), CL_MEM_READ_WRITE, bytes, nullptr, &code)};
  must(code, "clCreateBuffer");
  return made;
}

inline void upload(const lw::opencl::context& device, const device_memory& to, const void* from,
                   std::size_t bytes) {
  must(clEnqueueWriteBuffer(device.queue(), to.get(), CL_TRUE, 0, bytes, from, 0, nullptr, nullptr),
       "clEnqueueWriteBuffer");
}

}  // namespace bench
