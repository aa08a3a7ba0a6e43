// Validate, configure once, run often: on the caller's device buffers, or on host memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../runtime/descriptor.hpp"
#include "../runtime/job.hpp"
#include "../runtime/profile_sink.hpp"
#include "../runtime/tensor_info.hpp"
#include "api.hpp"
#include "buffer.hpp"
#include "context.hpp"
#include "job_source.hpp"
#include "round_trip.hpp"
#include "task.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA::cl {

template <class Op>
concept typed_op = std::is_class_v<Op> && !std::convertible_to<const Op&, descriptor>;

// Gives the source of a job that this device can do, or says why it cannot.
inline status prepare(const connection& device, job& work, const extra_op& last, source& code) {
  status s = device.error;
  s.update(work.error);
  if (s.ok()) s = last.join(work);
  if (!s.ok()) return s;
  code = source_of(work, last);
  return check_device(device.device, code, work.in.as_operand(), work.out.as_operand());
}

// What the copies of a workload share.
class configured {
 public:
  configured(const opencl::context& where, const descriptor& what, const extra_op& last,
             const tensor_info& in, const tensor_info& out, const profiling& profile)
      : device_{context_access::of(where)}, job_{what, in, out}, reporter_{profile} {
    source code;
    error_ = prepare(*device_, job_, last, code);
    if (!error_.ok()) return;
    reporter_.describe(profile.name, "opencl", what, in, out);
    const scoped_event event{reporter_, event_kind::configure};
    if (job_.elements() == 0) return;
    task_.emplace(*device_, code, job_.in.as_operand(), job_.out.as_operand(), reporter_);
    error_ = task_->error();
  }

  configured(const configured&) = delete;
  configured& operator=(const configured&) = delete;
  ~configured() {
    if (reporter_.sink != nullptr) device_->runs.settle(reporter_);
  }

  [[nodiscard]] const status& error() const { return error_; }
  [[nodiscard]] std::uint64_t id() const { return reporter_.id; }
  [[nodiscard]] cl_command_queue queue() const { return device_->queue.get(); }
  [[nodiscard]] std::size_t bytes_of(job_tensor job::* side) const {
    return error_.ok() ? static_cast<std::size_t>((job_.*side).buffer_bytes) : 0;
  }

  status execute(std::span<const std::byte> in, std::span<std::byte> out) const {
    if (!error_.ok()) return error_;
    if (const status s = job_.check_buffers(in, out); !s.ok()) return s;
    return profiled([&](run_events& events) {
      if (!task_) return status{};
      return round_trip{*task_}.run(in.data() + first_byte(job_.in),
                                    out.data() + first_byte(job_.out), events);
    });
  }

  status enqueue(const opencl::buffer& in, const opencl::buffer& out,
                 std::span<const cl_event> wait, cl_event* done) const {
    if (done != nullptr) *done = nullptr;
    if (!error_.ok()) return error_;
    if (!task_) return profiled([&](run_events&) { return mark(wait, done); });
    allocation from{};
    allocation to{};
    const status checked = check_buffers(job_, device_->context.get(), in, out, from, to);
    if (!checked.ok()) return checked;

    plan p = task_->order();
    p.origin.in += static_cast<std::int64_t>(in.offset) + first_byte(job_.in);
    p.origin.out += static_cast<std::int64_t>(out.offset) + first_byte(job_.out);
    const bool aligned = from.is_vector_aligned() && to.is_vector_aligned();
    return profiled([&](run_events& events) {
      const bool wants_events = done != nullptr || reporter_.sink != nullptr;
      status s =
          task_->enqueue(p, in.memory, out.memory, aligned, wait, wants_events ? &events : nullptr);
      if (s.ok() && done != nullptr) s = check(clRetainEvent(events.last.get()), "clRetainEvent");
      if (s.ok() && done != nullptr) *done = events.last.get();
      return s;
    });
  }

 private:
  static std::int64_t first_byte(const job_tensor& t) { return t.offset * t.element_size; }

  // An empty tensor runs nothing, but its event must still follow those it waits for.
  status mark(std::span<const cl_event> wait, cl_event* done) const {
    if (done == nullptr) return {};
    return check(
        clEnqueueMarkerWithWaitList(device_->queue.get(), count_of(wait), first_of(wait), done),
        "clEnqueueMarkerWithWaitList");
  }

  template <class Run>
  status profiled(const Run& run) const {
    run_events events;
    if (reporter_.sink == nullptr) return run(events);
    const profile_event event{
        event_kind::execute, reporter_.id, reporter_.handle, job_.bytes_moved(), {}};
    const std::uint64_t begun = reporter_.sink->begin(event);
    const status s = run(events);
    reporter_.sink->end(event, begun);
    if (events.last) device_->runs.add(reporter_, event, begun, std::move(events));
    device_->runs.report_ended();
    return s;
  }

  std::shared_ptr<connection> device_;
  job job_;  // its channel maps are not used once the task is made
  reporter reporter_;
  status error_;
  std::optional<task> task_;  // none for an empty tensor
};

}  // namespace detail::inline LANEWISE_ISA::cl

namespace opencl::inline LANEWISE_ISA {

// What lw::validate says, and then what this device cannot do. It builds nothing.
inline status validate(const context& device, const descriptor& what, const tensor_info& in,
                       const tensor_info& out) {
  detail::job work{what, in, out};
  detail::cl::source code;
  return detail::cl::prepare(*detail::cl::context_access::of(device), work, {}, code);
}

// A handle that any number of threads may use. Making one builds its program, unless the context
// has it already. It keeps no reference to its arguments, bar the profiler.
class workload {
 public:
  workload(const context& device, const descriptor& what, const tensor_info& in,
           const tensor_info& out, const profiling& profile = {})
      : shared_{std::make_shared<state>(device, what, detail::cl::extra_op{}, in, out, profile)} {}

  // A typed op, a `|` chain or a generic lambda.
  template <detail::cl::typed_op Op>
  workload(const context& device, const Op& op, const tensor_info& in, const tensor_info& out,
           const profiling& profile = {})
      : workload(device, descriptor{}, op, in, out, profile) {}

  // The same, after a descriptor's slice and ops.
  template <detail::cl::typed_op Op>
  workload(const context& device, const descriptor& first, const Op& op, const tensor_info& in,
           const tensor_info& out, const profiling& profile = {})
      : shared_{std::make_shared<state>(
            device, first.length() == 0 ? first.then(unary_op::identity) : first,
            detail::cl::extra_op{&op}, in, out, profile)} {}

  // Moving copies, so that no workload is ever empty.
  workload(const workload&) = default;
  workload& operator=(const workload&) = default;
  ~workload() = default;

  [[nodiscard]] const lanewise::status& status() const noexcept { return shared_->error(); }
  [[nodiscard]] std::uint64_t id() const noexcept { return shared_->id(); }

  // The least that each buffer must hold.
  [[nodiscard]] std::size_t input_bytes() const { return shared_->bytes_of(&detail::job::in); }
  [[nodiscard]] std::size_t output_bytes() const { return shared_->bytes_of(&detail::job::out); }

  // Puts the work in the context's queue, behind the events in `wait`, and returns at once. If
  // `done` is not null it gets an event that the caller must release, or null on an error.
  lanewise::status enqueue(const buffer& in, const buffer& out, std::span<const cl_event> wait = {},
                           cl_event* done = nullptr) const {
    return detail::cl::hand_out(shared_->enqueue(in, out, wait, done), shared_->queue(), done);
  }

  // Uploads, runs, downloads and waits.
  lanewise::status execute(std::span<const std::byte> in, std::span<std::byte> out) const {
    return shared_->execute(in, out);
  }

 private:
  using state = detail::cl::configured;

  std::shared_ptr<const state> shared_;
};

}  // namespace opencl::inline LANEWISE_ISA
}  // namespace lanewise
