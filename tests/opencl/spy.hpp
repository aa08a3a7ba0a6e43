// Includes the back end with each OpenCL call routed through a spy, which counts handles and
// builds, and can fail a call or make the real device look like a lesser one.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <atomic>
#include <cstddef>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace spy {

inline std::atomic<int> live_handles{0};
inline std::atomic<int> source_builds{0};
inline std::atomic<int> binary_builds{0};
inline std::atomic<int> flushes{0};
inline std::atomic<std::size_t> last_group_size{0};
inline std::atomic<cl_kernel> last_enqueued{nullptr};

// Its context must still be alive.
inline std::string last_kernel() {
  char name[32] = {};
  clGetKernelInfo(last_enqueued, CL_KERNEL_FUNCTION_NAME, sizeof(name), name, nullptr);
  return name;
}

// Tests set these while only one thread runs.
struct mischief {
  int failing_call = -1;  // counts down
  cl_int failure = CL_OUT_OF_RESOURCES;
  std::string failed_function;
  std::function<void(std::string&)> edit_source;
  std::string build_options;  // as last seen
  std::function<void(cl_device_id, cl_device_info, void*)> alter_device;
};
inline mischief* active = nullptr;

struct scoped_mischief : mischief {
  scoped_mischief() { active = this; }
  scoped_mischief(const scoped_mischief&) = delete;
  scoped_mischief& operator=(const scoped_mischief&) = delete;
  ~scoped_mischief() { active = nullptr; }

  // The function changes the value of one property, of every device.
  template <class T>
  void alter(cl_device_info property, void (*change)(T*)) {
    alter_device = [=](cl_device_id, cl_device_info name, void* value) {
      if (name == property) change(static_cast<T*>(value));
    };
  }
};

template <std::size_t Size>
struct function_name {
  char letters[Size]{};
  constexpr function_name(const char (&given)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) letters[i] = given[i];
  }
};

template <function_name Name, auto Real>
struct watched;

template <function_name Name, class Result, class... Args, Result(CL_API_CALL* Real)(Args...)>
struct watched<Name, Real> {
  static constexpr std::string_view name = Name.letters;

  static Result CL_API_CALL call(Args... args) {
    const auto all = std::tie(args...);
    auto& last = std::get<sizeof...(Args) - 1>(all);
    if (active != nullptr && !name.starts_with("clRelease") && active->failing_call-- == 0) {
      active->failed_function = name;
      if constexpr (std::is_pointer_v<Result>) {
        *last = active->failure;
        return nullptr;
      } else {
        return active->failure;
      }
    }
    std::string source;
    [[maybe_unused]] const char* text = nullptr;
    if constexpr (name == "clCreateProgramWithSource") {
      ++source_builds;
      source = *std::get<2>(all);
      if (active != nullptr && active->edit_source) active->edit_source(source);
      text = source.c_str();
      std::get<2>(all) = &text;
    }
    if constexpr (name == "clCreateProgramWithBinary") ++binary_builds;
    if constexpr (name == "clFlush") ++flushes;
    if constexpr (name == "clEnqueueNDRangeKernel") {
      last_enqueued = std::get<1>(all);
      last_group_size = *std::get<5>(all);
    }
    if constexpr (name == "clBuildProgram") {
      if (active != nullptr) active->build_options = std::get<3>(all);
    }

    const Result result = Real(args...);
    if constexpr (std::is_pointer_v<Result>) {
      live_handles += result != nullptr ? 1 : 0;
    } else if constexpr (name.starts_with("clEnqueue")) {
      live_handles += result == CL_SUCCESS && last != nullptr ? 1 : 0;
    } else if constexpr (name == "clGetDeviceInfo") {
      if (active != nullptr && active->alter_device && std::get<3>(all) != nullptr) {
        active->alter_device(std::get<0>(all), std::get<1>(all), std::get<3>(all));
      }
    } else {
      live_handles += name.starts_with("clRetain") ? 1 : name.starts_with("clRelease") ? -1 : 0;
    }
    return result;
  }
};

}  // namespace spy

// NOLINTBEGIN(readability-identifier-naming)
#define clBuildProgram spy::watched<"clBuildProgram", clBuildProgram>::call
#define clCreateBuffer spy::watched<"clCreateBuffer", clCreateBuffer>::call
#define clCreateCommandQueue spy::watched<"clCreateCommandQueue", clCreateCommandQueue>::call
#define clCreateContext spy::watched<"clCreateContext", clCreateContext>::call
#define clCreateKernel spy::watched<"clCreateKernel", clCreateKernel>::call
#define clCreateProgramWithBinary \
  spy::watched<"clCreateProgramWithBinary", clCreateProgramWithBinary>::call
#define clCreateProgramWithSource \
  spy::watched<"clCreateProgramWithSource", clCreateProgramWithSource>::call
#define clCreateSubBuffer spy::watched<"clCreateSubBuffer", clCreateSubBuffer>::call
#define clCreateUserEvent spy::watched<"clCreateUserEvent", clCreateUserEvent>::call
#define clEnqueueMarkerWithWaitList \
  spy::watched<"clEnqueueMarkerWithWaitList", clEnqueueMarkerWithWaitList>::call
#define clEnqueueNDRangeKernel spy::watched<"clEnqueueNDRangeKernel", clEnqueueNDRangeKernel>::call
#define clEnqueueReadBuffer spy::watched<"clEnqueueReadBuffer", clEnqueueReadBuffer>::call
#define clFinish spy::watched<"clFinish", clFinish>::call
#define clFlush spy::watched<"clFlush", clFlush>::call
#define clGetCommandQueueInfo spy::watched<"clGetCommandQueueInfo", clGetCommandQueueInfo>::call
#define clGetDeviceIDs spy::watched<"clGetDeviceIDs", clGetDeviceIDs>::call
#define clGetDeviceInfo spy::watched<"clGetDeviceInfo", clGetDeviceInfo>::call
#define clGetKernelWorkGroupInfo \
  spy::watched<"clGetKernelWorkGroupInfo", clGetKernelWorkGroupInfo>::call
#define clGetMemObjectInfo spy::watched<"clGetMemObjectInfo", clGetMemObjectInfo>::call
#define clGetPlatformIDs spy::watched<"clGetPlatformIDs", clGetPlatformIDs>::call
#define clGetPlatformInfo spy::watched<"clGetPlatformInfo", clGetPlatformInfo>::call
#define clReleaseCommandQueue spy::watched<"clReleaseCommandQueue", clReleaseCommandQueue>::call
#define clReleaseContext spy::watched<"clReleaseContext", clReleaseContext>::call
#define clReleaseEvent spy::watched<"clReleaseEvent", clReleaseEvent>::call
#define clReleaseKernel spy::watched<"clReleaseKernel", clReleaseKernel>::call
#define clReleaseMemObject spy::watched<"clReleaseMemObject", clReleaseMemObject>::call
#define clReleaseProgram spy::watched<"clReleaseProgram", clReleaseProgram>::call
#define clRetainCommandQueue spy::watched<"clRetainCommandQueue", clRetainCommandQueue>::call
#define clRetainContext spy::watched<"clRetainContext", clRetainContext>::call
#define clRetainEvent spy::watched<"clRetainEvent", clRetainEvent>::call
#define clSetKernelArg spy::watched<"clSetKernelArg", clSetKernelArg>::call
// NOLINTEND(readability-identifier-naming)

#include <lanewise/opencl.hpp>
