// The OpenCL 1.2 API, with owned handles and with errors as a status.
#pragma once

// We call only 1.2, but the first inclusion decides what the user's later headers can see. So this
// is the headers' own default, which they would announce with a message.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <cstddef>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../core/config.hpp"
#include "../../core/status.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

struct releaser {
  void operator()(cl_context handle) const { clReleaseContext(handle); }
  void operator()(cl_command_queue handle) const { clReleaseCommandQueue(handle); }
  void operator()(cl_program handle) const { clReleaseProgram(handle); }
  void operator()(cl_kernel handle) const { clReleaseKernel(handle); }
  void operator()(cl_mem handle) const { clReleaseMemObject(handle); }
  void operator()(cl_event handle) const { clReleaseEvent(handle); }
};

template <class Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, releaser>;

// A wait list, as the API takes it: an empty one must be null.
inline cl_uint count_of(std::span<const cl_event> wait) {
  return static_cast<cl_uint>(wait.size());
}
inline const cl_event* first_of(std::span<const cl_event> wait) {
  return wait.empty() ? nullptr : wait.data();
}

inline constexpr cl_int platform_not_found = -1001;  // from the loader, cl_khr_icd

inline const char* error_name(cl_int code) {
#define LANEWISE_NAME(constant) {constant, #constant}
  static constexpr std::pair<cl_int, const char*> names[] = {
      LANEWISE_NAME(CL_DEVICE_NOT_FOUND),
      LANEWISE_NAME(CL_DEVICE_NOT_AVAILABLE),
      LANEWISE_NAME(CL_COMPILER_NOT_AVAILABLE),
      LANEWISE_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      LANEWISE_NAME(CL_OUT_OF_RESOURCES),
      LANEWISE_NAME(CL_OUT_OF_HOST_MEMORY),
      LANEWISE_NAME(CL_PROFILING_INFO_NOT_AVAILABLE),
      LANEWISE_NAME(CL_MEM_COPY_OVERLAP),
      LANEWISE_NAME(CL_IMAGE_FORMAT_MISMATCH),
      LANEWISE_NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED),
      LANEWISE_NAME(CL_BUILD_PROGRAM_FAILURE),
      LANEWISE_NAME(CL_MAP_FAILURE),
      LANEWISE_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET),
      LANEWISE_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      LANEWISE_NAME(CL_COMPILE_PROGRAM_FAILURE),
      LANEWISE_NAME(CL_LINKER_NOT_AVAILABLE),
      LANEWISE_NAME(CL_LINK_PROGRAM_FAILURE),
      LANEWISE_NAME(CL_DEVICE_PARTITION_FAILED),
      LANEWISE_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
      LANEWISE_NAME(CL_INVALID_VALUE),
      LANEWISE_NAME(CL_INVALID_DEVICE_TYPE),
      LANEWISE_NAME(CL_INVALID_PLATFORM),
      LANEWISE_NAME(CL_INVALID_DEVICE),
      LANEWISE_NAME(CL_INVALID_CONTEXT),
      LANEWISE_NAME(CL_INVALID_QUEUE_PROPERTIES),
      LANEWISE_NAME(CL_INVALID_COMMAND_QUEUE),
      LANEWISE_NAME(CL_INVALID_HOST_PTR),
      LANEWISE_NAME(CL_INVALID_MEM_OBJECT),
      LANEWISE_NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
      LANEWISE_NAME(CL_INVALID_IMAGE_SIZE),
      LANEWISE_NAME(CL_INVALID_SAMPLER),
      LANEWISE_NAME(CL_INVALID_BINARY),
      LANEWISE_NAME(CL_INVALID_BUILD_OPTIONS),
      LANEWISE_NAME(CL_INVALID_PROGRAM),
      LANEWISE_NAME(CL_INVALID_PROGRAM_EXECUTABLE),
      LANEWISE_NAME(CL_INVALID_KERNEL_NAME),
      LANEWISE_NAME(CL_INVALID_KERNEL_DEFINITION),
      LANEWISE_NAME(CL_INVALID_KERNEL),
      LANEWISE_NAME(CL_INVALID_ARG_INDEX),
      LANEWISE_NAME(CL_INVALID_ARG_VALUE),
      LANEWISE_NAME(CL_INVALID_ARG_SIZE),
      LANEWISE_NAME(CL_INVALID_KERNEL_ARGS),
      LANEWISE_NAME(CL_INVALID_WORK_DIMENSION),
      LANEWISE_NAME(CL_INVALID_WORK_GROUP_SIZE),
      LANEWISE_NAME(CL_INVALID_WORK_ITEM_SIZE),
      LANEWISE_NAME(CL_INVALID_GLOBAL_OFFSET),
      LANEWISE_NAME(CL_INVALID_EVENT_WAIT_LIST),
      LANEWISE_NAME(CL_INVALID_EVENT),
      LANEWISE_NAME(CL_INVALID_OPERATION),
      LANEWISE_NAME(CL_INVALID_GL_OBJECT),
      LANEWISE_NAME(CL_INVALID_BUFFER_SIZE),
      LANEWISE_NAME(CL_INVALID_MIP_LEVEL),
      LANEWISE_NAME(CL_INVALID_GLOBAL_WORK_SIZE),
      LANEWISE_NAME(CL_INVALID_PROPERTY),
      LANEWISE_NAME(CL_INVALID_IMAGE_DESCRIPTOR),
      LANEWISE_NAME(CL_INVALID_COMPILER_OPTIONS),
      LANEWISE_NAME(CL_INVALID_LINKER_OPTIONS),
      LANEWISE_NAME(CL_INVALID_DEVICE_PARTITION_COUNT),
      // Newer than the 1.2 headers.
      {-69, "CL_INVALID_PIPE_SIZE"},
      {-70, "CL_INVALID_DEVICE_QUEUE"},
      {-71, "CL_INVALID_SPEC_ID"},
      {-72, "CL_MAX_SIZE_RESTRICTION_EXCEEDED"},
      {platform_not_found, "CL_PLATFORM_NOT_FOUND_KHR"},
  };
#undef LANEWISE_NAME
  for (const auto& [known, name] : names) {
    if (known == code) return name;
  }
  return "an error of the vendor's own";
}

inline status check(cl_int code, const char* call) {
  if (code == CL_SUCCESS) return {};
  const bool memory = code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return {memory ? errc::out_of_memory : errc::device_error, "{} failed with {} ({})", call,
          error_name(code), code};
}

// OpenCL 2.0 deprecates the only way that 1.2 has, and the user may have included it first.
inline cl_command_queue create_queue(cl_context context, cl_device_id device, cl_int* code) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  return clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, code);
#pragma GCC diagnostic pop
}

// The last step of a call that hands an event to the user. A driver may hold a command back until
// its queue is flushed, and another queue that waits for the event would then wait for ever.
inline status hand_out(status enqueued, cl_command_queue queue, cl_event* done) {
  if (!enqueued.ok() || done == nullptr) return enqueued;
  const status flushed = check(clFlush(queue), "clFlush");
  if (!flushed.ok()) clReleaseEvent(std::exchange(*done, nullptr));
  return flushed;
}

// A status borrows its strings and may outlive the context, so a build log or a name in a message
// is kept until the program ends, once for each distinct text.
inline const char* lasting(std::string text) {
  static std::mutex guard;
  static std::set<std::string> texts;
  const std::lock_guard lock{guard};
  return texts.insert(std::move(text)).first->c_str();
}

// Reads the properties of one object, and keeps the first error.
template <class Handle>
struct properties {
  cl_int(CL_API_CALL* get)(Handle, cl_uint, std::size_t, void*, std::size_t*);
  const char* call;
  Handle handle;
  status error{};

  template <class T>
  T value(cl_uint name) {
    T result{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some properties are handles
    error.update(check(get(handle, name, sizeof(T), static_cast<void*>(&result), nullptr), call));
    return result;
  }

  template <class T>
  std::vector<T> list(cl_uint name) {
    std::size_t size = 0;
    error.update(check(get(handle, name, 0, nullptr, &size), call));
    std::vector<T> result(size / sizeof(T));  // NOLINT(bugprone-sizeof-expression)
    if (size == 0) return result;
    error.update(check(get(handle, name, size, static_cast<void*>(result.data()), nullptr), call));
    return result;
  }

  std::string text(cl_uint name) {
    std::vector<char> characters = list<char>(name);
    characters.push_back('\0');
    return characters.data();
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
