// A built program with its kernels, which threads can share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "../../core/config.hpp"
#include "../../core/status.hpp"
#include "../kernels/launch.hpp"
#include "../record/source.hpp"
#include "api.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

struct build_target {
  cl_context context;
  cl_device_id device;
  std::string options;
  std::size_t max_group_size;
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

  // The shapes of the program's source, within what the driver allows each kernel.
  [[nodiscard]] kernel_shapes fitted(kernel_shapes shapes) const {
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      shapes.group_sizes[i] =
          lesser(shapes.group_sizes[i], static_cast<std::int64_t>(entries_[i].group_size));
    }
    return shapes;
  }

  // Every kernel takes the memories first, then the numbers, then its launch's own arguments.
  status enqueue(cl_command_queue queue, const launch& what, std::span<const cl_mem> memories,
                 std::span<const std::uint32_t> numbers, std::span<const cl_event> wait,
                 cl_event* done) const {
    const entry_point& entry = entries_[static_cast<std::size_t>(what.kernel)];
    const auto group_size = static_cast<std::size_t>(what.group_size);
    const std::size_t total = static_cast<std::size_t>(what.groups) * group_size;

    const std::lock_guard lock{guard_};  // a kernel holds its arguments until it is enqueued
    cl_uint index = 0;
    cl_int code = CL_SUCCESS;
    const auto set = [&](std::size_t size, const void* value) {
      if (code == CL_SUCCESS) code = clSetKernelArg(entry.kernel.get(), index++, size, value);
    };
    for (const cl_mem& memory : memories) set(sizeof(cl_mem), static_cast<const void*>(&memory));
    set(numbers.size_bytes(), numbers.data());
    for (const argument& a : what.arguments) set(a.words().size_bytes(), a.words().data());
    if (code != CL_SUCCESS) return check(code, "clSetKernelArg");
    return check(clEnqueueNDRangeKernel(queue, entry.kernel.get(), 1, nullptr, &total, &group_size,
                                        count_of(wait), first_of(wait), done),
                 "clEnqueueNDRangeKernel");
  }

 private:
  struct entry_point {
    owned<cl_kernel> kernel;
    std::size_t group_size = 0;
  };

  status build(const build_target& target, const source& from) {
    const cl_int code =
        clBuildProgram(handle_.get(), 1, &target.device, target.options.c_str(), nullptr, nullptr);
    if (code == CL_BUILD_PROGRAM_FAILURE) {
      return {errc::device_error, "clBuildProgram failed with {}; the compiler's log:\n{}",
              error_name(code), lasting(log(target.device))};
    }
    status s = check(code, "clBuildProgram");
    entries_.clear();
    for (const char* name : from.kernels) {
      if (s.ok()) s = find(target, name, entries_.emplace_back());
    }
    return s;
  }

  status find(const build_target& target, const char* name, entry_point& entry) const {
    cl_int code = CL_SUCCESS;
    entry.kernel.reset(clCreateKernel(handle_.get(), name, &code));
    if (code != CL_SUCCESS) return check(code, "clCreateKernel");
    std::size_t limit = 0;
    code = clGetKernelWorkGroupInfo(entry.kernel.get(), target.device, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof(limit), &limit, nullptr);
    entry.group_size =
        std::clamp<std::size_t>(std::min(limit, target.max_group_size), 1, preferred_group_size);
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
  std::vector<entry_point> entries_;
  mutable std::mutex guard_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
