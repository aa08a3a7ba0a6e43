// Runs a task on host memory: upload, run, download.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/status.hpp"
#include "../engine/plan.hpp"
#include "../engine/run.hpp"
#include "../lanes/native.hpp"
#include "api.hpp"
#include "task.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// The same walk, with one side's elements laid end to end.
inline plan packed(plan p, std::int64_t offsets::* side, std::int64_t size) {
  p.origin.*side = 0;
  for (int i = 0; i < p.rank; size *= p.axes[i++].extent) p.axes[i].step.*side = size;
  return p;
}

class round_trip {
 public:
  explicit round_trip(const task& work)
      : work_{work},
        host_{work.order()},
        on_device_{packed(host_, &offsets::out, host_.out_size)} {}

  // The pointers address the elements whose indices are all 0.
  status run(const std::byte* in, std::byte* out, run_events& events) {
    status s = upload(in);
    if (s.ok()) s = create_buffer(work_.device(), CL_MEM_WRITE_ONLY, out_bytes(), nullptr, out_);
    if (s.ok()) s = work_.enqueue(on_device_, in_.get(), out_.get(), true, {}, &events);
    if (s.ok()) s = download(out, events.last.get());
    return s;
  }

 private:
  [[nodiscard]] std::int64_t out_bytes() const { return host_.elements * host_.out_size; }

  // The input goes up as it lies, unless most of that is gaps.
  status upload(const std::byte* in) {
    std::int64_t lowest = host_.origin.in;
    std::int64_t span = host_.in_size;
    for (int i = 0; i < host_.rank; ++i) {
      const std::int64_t reach = host_.axes[i].step.in * (host_.axes[i].extent - 1);
      lowest += lesser<std::int64_t>(reach, 0);
      span += magnitude(reach);
    }
    const std::int64_t bytes = host_.elements * host_.in_size;
    if (span / 2 <= bytes &&
        static_cast<std::uint64_t>(span) <= work_.device().device.max_buffer_bytes) {
      on_device_.origin.in -= lowest;
      return create_buffer(work_.device(), CL_MEM_READ_ONLY, span, in + lowest, in_);
    }
    if (const status s = allocate(bytes); !s.ok()) return s;
    plan gather = packed(host_, &offsets::out, host_.in_size);
    gather.out_size = host_.in_size;
    run_copy<native>(gather, in, staging_.get(), {});
    on_device_ = packed(on_device_, &offsets::in, host_.in_size);
    return create_buffer(work_.device(), CL_MEM_READ_ONLY, bytes, staging_.get(), in_);
  }

  // The gaps of an output may be another thread's, so they are never written back.
  status download(std::byte* out, cl_event done) {
    const bool dense = host_.is_dense(&offsets::out, host_.out_size);
    if (const status s = dense ? status{} : allocate(out_bytes()); !s.ok()) return s;
    const cl_int code = clEnqueueReadBuffer(
        work_.device().queue.get(), out_.get(), CL_TRUE, 0, static_cast<std::size_t>(out_bytes()),
        dense ? out + host_.origin.out : staging_.get(), 1, &done, nullptr);
    if (code != CL_SUCCESS || dense) return check(code, "clEnqueueReadBuffer");
    plan scatter = packed(host_, &offsets::in, host_.out_size);
    scatter.in_size = host_.out_size;
    run_copy<native>(scatter, staging_.get(), out, {});
    return {};
  }

  status allocate(std::int64_t bytes) {
    staging_.reset(new (std::nothrow) std::byte[static_cast<std::size_t>(bytes)]);
    if (staging_) return {};
    return {errc::out_of_memory, "there is no host memory to pack {} bytes in", bytes};
  }

  const task& work_;
  const plan& host_;
  plan on_device_;
  owned<cl_mem> in_;
  owned<cl_mem> out_;
  std::unique_ptr<std::byte[]> staging_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
