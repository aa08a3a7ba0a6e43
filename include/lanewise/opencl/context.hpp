// A device, a queue on it, and the programs built for it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "device.hpp"
#include "host/api.hpp"
#include "host/program_cache.hpp"
#include "host/timeline.hpp"

namespace lanewise {
namespace opencl::inline LANEWISE_ISA {

struct options {
  std::filesystem::path cache_directory;  // for program binaries; by default none are kept
};

}  // namespace opencl::inline LANEWISE_ISA

namespace detail::inline LANEWISE_ISA::cl {

// Device memory for what one launch of a run leaves to the next. It only grows.
struct scratch_buffer {
  std::mutex guard;  // held while a run is enqueued, so that no other comes between its launches
  owned<cl_mem> memory;
  std::size_t size = 0;

  status reserve(cl_context context, std::size_t bytes) {
    if (bytes <= size) return {};
    cl_int code = CL_SUCCESS;
    memory.reset(clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &code));
    size = code == CL_SUCCESS ? bytes : 0;
    return check(code, "clCreateBuffer");
  }
};

// What the copies of a context, and its workloads, share.
struct connection {
  status error;
  opencl::device_info device;
  owned<cl_context> context;
  owned<cl_command_queue> queue;
  bool is_in_order = true;  // the queue
  scratch_buffer scratch;
  program_cache programs;
  timeline runs;

  status open_best() {
    std::vector<opencl::device_info> found;
    if (const status s = opencl::list_devices(found); !s.ok()) return s;
    // If none is usable, opening the first says why.
    const auto merit = [](const opencl::device_info& d) {
      return !d.why_unusable.empty() ? 0 : d.is_gpu ? 2 : 1;
    };
    return open(std::ranges::max_element(found, {}, merit)->id);
  }

  status open(cl_device_id id) {
    if (id == nullptr) return {errc::invalid_argument, "the OpenCL device is null"};
    if (const status s = describe_usable(id, device); !s.ok()) return s;
    cl_int code = CL_SUCCESS;
    context.reset(clCreateContext(nullptr, 1, &id, nullptr, nullptr, &code));
    if (code != CL_SUCCESS) return check(code, "clCreateContext");
    queue.reset(create_queue(context.get(), id, &code));
    return check(code, "clCreateCommandQueue");
  }

  status adopt(cl_command_queue given) {
    if (given == nullptr) return {errc::invalid_argument, "the OpenCL queue is null"};
    properties<cl_command_queue> info{clGetCommandQueueInfo, "clGetCommandQueueInfo", given};
    auto* const id = info.value<cl_device_id>(CL_QUEUE_DEVICE);
    auto* const its_context = info.value<cl_context>(CL_QUEUE_CONTEXT);
    is_in_order = (info.value<cl_command_queue_properties>(CL_QUEUE_PROPERTIES) &
                   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    status s = info.error;
    if (s.ok()) s = describe_usable(id, device);
    if (s.ok()) s = check(clRetainContext(its_context), "clRetainContext");
    if (s.ok()) context.reset(its_context);
    if (s.ok()) s = check(clRetainCommandQueue(given), "clRetainCommandQueue");
    if (s.ok()) queue.reset(given);
    return s;
  }
};

struct context_access;

}  // namespace detail::inline LANEWISE_ISA::cl

namespace opencl::inline LANEWISE_ISA {

// A handle: copies share the queue and the programs, and workloads keep both alive. Any number of
// threads may use it. One that could not be made keeps its error, and its workloads return that.
class context {
 public:
  // The first usable GPU of any platform, else the first usable device.
  context() : context(options{}) {}
  explicit context(const options& settings) { complete(shared_->open_best(), settings); }

  // One of list_devices.
  explicit context(const device_info& chosen, const options& settings = {}) {
    complete(shared_->open(chosen.id), settings);
  }

  // Retains the caller's queue, which may be out of order.
  explicit context(cl_command_queue adopted, const options& settings = {}) {
    complete(shared_->adopt(adopted), settings);
  }

  // Moving copies, so that no context is ever empty.
  context(const context&) = default;
  context& operator=(const context&) = default;
  ~context() = default;

  [[nodiscard]] const lanewise::status& status() const noexcept { return shared_->error; }
  [[nodiscard]] const device_info& device() const noexcept { return shared_->device; }

  // For the caller's own buffers and commands. Neither is retained.
  [[nodiscard]] cl_context handle() const noexcept { return shared_->context.get(); }
  [[nodiscard]] cl_command_queue queue() const noexcept { return shared_->queue.get(); }

  // Waits for all that is in the queue, and hands its device times to the profilers.
  lanewise::status finish() const {
    if (!status().ok()) return status();
    const cl_int code = clFinish(queue());
    shared_->runs.report_ended();
    return detail::cl::check(code, "clFinish");
  }

 private:
  friend struct detail::cl::context_access;

  void complete(const lanewise::status& opened, const options& settings) {
    shared_->error =
        opened.ok() ? shared_->programs.open(handle(), device(), settings.cache_directory) : opened;
  }

  std::shared_ptr<detail::cl::connection> shared_ = std::make_shared<detail::cl::connection>();
};

}  // namespace opencl::inline LANEWISE_ISA

namespace detail::inline LANEWISE_ISA::cl {

struct context_access {
  static const std::shared_ptr<connection>& of(const opencl::context& c) { return c.shared_; }
};

}  // namespace detail::inline LANEWISE_ISA::cl
}  // namespace lanewise
