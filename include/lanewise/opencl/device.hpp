// The OpenCL devices of this machine, and what each can do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "host/api.hpp"

namespace lanewise {
namespace opencl::inline LANEWISE_ISA {

struct device_info {
  cl_device_id id = nullptr;
  std::string name;
  std::string platform;  // its name and version
  std::string driver;    // its version
  bool is_gpu = false;
  bool has_double = false;
  bool keeps_subnormals = false;        // in float32
  bool rounds_divide_and_sqrt = false;  // correctly, in float32; else kernels correct both
  std::uint64_t max_buffer_bytes = 0;
  std::size_t max_argument_bytes = 0;
  std::size_t max_group_size = 0;  // work-items along a group's first dimension
  bool has_fma = false;            // in hardware, for float32
  std::string why_unusable{};      // empty unless it lacks something that every kernel needs
  std::uint64_t local_memory_bytes = 0;

  // One sentence for each promise that is weaker on this device than on the CPU.
  [[nodiscard]] std::vector<std::string> weaker_promises() const {
    std::vector<std::string> sentences;
    if (!keeps_subnormals) {
      sentences.emplace_back(
          "the device flushes float32 subnormals: accuracy and the CPU's bits hold only for normal "
          "inputs, results and values in between");
    }
    if (!has_fma) {
      sentences.emplace_back(
          "the device has no hardware fma: most ops are much slower, and only as exact as the "
          "driver's emulation of it");
    }
    return sentences;
  }
};

}  // namespace opencl::inline LANEWISE_ISA

namespace detail {

// Some drivers, PoCL among them, set themselves up in the first calls that ask for their devices,
// and crash or find none if threads race there. Files with any -m flags share this one lock.
inline std::mutex opencl_discovery;

}  // namespace detail

namespace detail::inline LANEWISE_ISA::cl {

inline std::string why_unusable(properties<cl_device_id>& device, std::size_t argument_bytes) {
  // The specification fixes how each begins, and these two sort as their numbers do.
  const std::string version = device.text(CL_DEVICE_VERSION);
  if (version < "OpenCL 1.2") return "it has " + version + ", and 1.2 is needed";
  if (device.value<cl_bool>(CL_DEVICE_AVAILABLE) == CL_FALSE) return "it is not available";
  if (device.value<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return "it has no compiler";
  const std::string language = device.text(CL_DEVICE_OPENCL_C_VERSION);
  if (language < "OpenCL C 1.2") return "it compiles " + language + ", and 1.2 is needed";

  // An embedded device will do if it has what we use of the full profile.
  const bool embedded = device.text(CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE";
  if (argument_bytes < 1024) {
    return (embedded ? "its embedded profile" : "it") + std::string{" allows "} +
           std::to_string(argument_bytes) + " bytes of kernel arguments, and 1024 are needed";
  }
  if (embedded && device.text(CL_DEVICE_EXTENSIONS).find("cles_khr_int64") == std::string::npos) {
    return "its embedded profile has no 64-bit integers (cles_khr_int64)";
  }
  const auto single = device.value<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
  if ((single & CL_FP_ROUND_TO_NEAREST) == 0) return "it rounds toward zero, and not to nearest";
  if ((single & CL_FP_INF_NAN) == 0) return "its floats have no infinity and no NaN";
  if (device.value<cl_bool>(CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) return "it is big-endian";
  if (device.value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE) < 1024)
    return "it has less than 1024 bytes of local memory";
  return {};
}

inline status describe(cl_device_id id, opencl::device_info& info) {
  properties<cl_device_id> device{clGetDeviceInfo, "clGetDeviceInfo", id};
  info.id = id;
  info.name = device.text(CL_DEVICE_NAME);
  info.driver = device.text(CL_DRIVER_VERSION);
  info.is_gpu = (device.value<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  info.has_double = device.text(CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos;
  const auto single = device.value<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
  info.keeps_subnormals = (single & CL_FP_DENORM) != 0;
  info.rounds_divide_and_sqrt = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  info.max_buffer_bytes = device.value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.max_argument_bytes = device.value<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
  const auto group_sizes = device.list<std::size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  info.max_group_size = group_sizes.empty() ? 1 : group_sizes.front();
  info.local_memory_bytes = device.value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  info.has_fma = (single & CL_FP_FMA) != 0;
  info.why_unusable = why_unusable(device, info.max_argument_bytes);

  properties<cl_platform_id> platform{clGetPlatformInfo, "clGetPlatformInfo",
                                      device.value<cl_platform_id>(CL_DEVICE_PLATFORM)};
  if (!device.error.ok()) return device.error;
  info.platform = platform.text(CL_PLATFORM_NAME) + ", " + platform.text(CL_PLATFORM_VERSION);
  return platform.error;
}

inline status describe_usable(cl_device_id id, opencl::device_info& info) {
  const status s = describe(id, info);
  if (!s.ok() || info.why_unusable.empty()) return s;
  return {errc::unsupported, "the OpenCL device '{}' cannot be used: {}", lasting(info.name),
          lasting(info.why_unusable)};
}

inline status add_devices(cl_platform_id platform, std::vector<opencl::device_info>& found) {
  cl_uint count = 0;
  cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (code == CL_DEVICE_NOT_FOUND) return {};
  std::vector<cl_device_id> ids(count);
  if (code == CL_SUCCESS) {
    code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
  }
  if (code != CL_SUCCESS) return check(code, "clGetDeviceIDs");
  status first_error;
  for (cl_device_id id : ids) {
    opencl::device_info info;
    const status s = describe(id, info);
    if (s.ok()) found.push_back(std::move(info));
    first_error.update(s);
  }
  return first_error;
}

}  // namespace detail::inline LANEWISE_ISA::cl

namespace opencl::inline LANEWISE_ISA {

// The devices of all platforms. It is an error if there is none; a broken driver does not hide the
// devices of the others.
inline status list_devices(std::vector<device_info>& found) {
  found.clear();
  const std::lock_guard lock{detail::opencl_discovery};
  cl_uint count = 0;
  cl_int code = clGetPlatformIDs(0, nullptr, &count);
  if (code == detail::cl::platform_not_found || (code == CL_SUCCESS && count == 0)) {
    return {errc::device_error, "there is no OpenCL platform: no driver is installed"};
  }
  std::vector<cl_platform_id> platforms(count);
  if (code == CL_SUCCESS) code = clGetPlatformIDs(count, platforms.data(), nullptr);
  if (code != CL_SUCCESS) return detail::cl::check(code, "clGetPlatformIDs");

  status cause;
  for (cl_platform_id platform : platforms) cause.update(detail::cl::add_devices(platform, found));
  if (!found.empty()) return {};
  cause.update({errc::device_error, "there is no OpenCL device on any of {} platforms", count});
  return cause;
}

}  // namespace opencl::inline LANEWISE_ISA
}  // namespace lanewise
