// A built program with its two kernels, which threads can share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "api.hpp"
#include "launch.hpp"
#include "source.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

struct build_target {
  cl_context context;
  cl_device_id device;
  std::string options;
  std::size_t max_group_size;
};

struct kernel_arguments {
  cl_mem in;
  cl_mem out;
  cl_mem channels;
  std::span<const std::uint32_t> numbers;

  [[nodiscard]] std::size_t bytes() const {
    return 3 * sizeof(cl_ulong) + sizeof(walk) + numbers.size_bytes();
  }
};

class program {
 public:
  status build_source(const build_target& target, const source& from) {
    const char* text = from.text.c_str();
    cl_int code = CL_SUCCESS;
    handle_.reset(clCreateProgramWithSource(target.context, 1, &text, nullptr, &code));
    return code == CL_SUCCESS ? build(target, from) : check(code, "clCreateProgramWithSource");
  }

  status build_binary(const build_target& target, const source& from, const std::string& binary) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_int code = CL_SUCCESS;
    handle_.reset(clCreateProgramWithBinary(target.context, 1, &target.device, &size, &bytes,
                                            nullptr, &code));
    return code == CL_SUCCESS ? build(target, from) : check(code, "clCreateProgramWithBinary");
  }

  // Empty if the driver gives none. A program has an entry for each device of its context, and
  // only the one that it was built for is filled.
  [[nodiscard]] std::string binary(cl_device_id device) const {
    properties<cl_program> info{clGetProgramInfo, "clGetProgramInfo", handle_.get()};
    const auto devices = info.list<cl_device_id>(CL_PROGRAM_DEVICES);
    const auto sizes = info.list<std::size_t>(CL_PROGRAM_BINARY_SIZES);
    const auto index = static_cast<std::size_t>(std::find(devices.begin(), devices.end(), device) -
                                                devices.begin());
    if (!info.error.ok() || index >= sizes.size()) return {};
    std::string bytes(sizes[index], '\0');
    std::vector<char*> places(sizes.size());
    places[index] = bytes.data();
    const cl_int code =
        clGetProgramInfo(handle_.get(), CL_PROGRAM_BINARIES, places.size() * sizeof(char*),
                         static_cast<void*>(places.data()), nullptr);
    return code == CL_SUCCESS ? bytes : std::string{};
  }

  status enqueue(cl_command_queue queue, const launch& what, const kernel_arguments& arguments,
                 std::span<const cl_event> wait, cl_event* done) const {
    const entry_point& entry = what.wide ? wide_ : narrow_;
    const std::size_t per_group = entry.group_size * entry.repeats;
    const std::size_t total = (what.items.items + per_group - 1) / per_group * entry.group_size;
    const std::pair<std::size_t, const void*> values[] = {
        {sizeof(cl_mem), static_cast<const void*>(&arguments.in)},
        {sizeof(cl_mem), static_cast<const void*>(&arguments.out)},
        {sizeof(cl_mem), static_cast<const void*>(&arguments.channels)},
        {sizeof(walk), &what.items},
        {arguments.numbers.size_bytes(), arguments.numbers.data()}};

    const std::lock_guard lock{guard_};  // a kernel holds its arguments until it is enqueued
    cl_uint index = 0;
    for (const auto& [size, value] : values) {
      const cl_int code = clSetKernelArg(entry.kernel.get(), index++, size, value);
      if (code != CL_SUCCESS) return check(code, "clSetKernelArg");
    }
    return check(clEnqueueNDRangeKernel(queue, entry.kernel.get(), 1, nullptr, &total,
                                        &entry.group_size, count_of(wait), first_of(wait), done),
                 "clEnqueueNDRangeKernel");
  }

 private:
  static constexpr std::size_t preferred_group_size = 256;

  struct entry_point {
    owned<cl_kernel> kernel;
    std::size_t group_size = 0;
    std::size_t repeats = 0;
  };

  status build(const build_target& target, const source& from) {
    const cl_int code =
        clBuildProgram(handle_.get(), 1, &target.device, target.options.c_str(), nullptr, nullptr);
    if (code == CL_BUILD_PROGRAM_FAILURE) {
      return {errc::device_error, "clBuildProgram failed with {}; the compiler's log:\n{}",
              error_name(code), lasting(log(target.device))};
    }
    status s = check(code, "clBuildProgram");
    if (s.ok()) s = find(target, from.wide, wide_);
    if (s.ok()) s = find(target, from.narrow, narrow_);
    return s;
  }

  status find(const build_target& target, const kernel_shape& shape, entry_point& entry) const {
    cl_int code = CL_SUCCESS;
    entry.kernel.reset(clCreateKernel(handle_.get(), shape.name, &code));
    if (code != CL_SUCCESS) return check(code, "clCreateKernel");
    std::size_t limit = 0;
    code = clGetKernelWorkGroupInfo(entry.kernel.get(), target.device, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof(limit), &limit, nullptr);
    entry.group_size =
        std::clamp<std::size_t>(std::min(limit, target.max_group_size), 1, preferred_group_size);
    entry.repeats = static_cast<std::size_t>(shape.repeats);
    return check(code, "clGetKernelWorkGroupInfo");
  }

  [[nodiscard]] std::string log(cl_device_id device) const {
    std::size_t size = 0;
    clGetProgramBuildInfo(handle_.get(), device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string text(size, '\0');
    clGetProgramBuildInfo(handle_.get(), device, CL_PROGRAM_BUILD_LOG, size, text.data(), nullptr);
    return text;
  }

  owned<cl_program> handle_;
  entry_point wide_;
  entry_point narrow_;
  mutable std::mutex guard_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
