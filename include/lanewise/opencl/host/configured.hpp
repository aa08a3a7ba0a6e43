// A job that is ready on a device: what the copies of an opencl::workload share.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "../../core/config.hpp"
#include "../../core/status.hpp"
#include "../../runtime/job_kinds.hpp"
#include "../../runtime/list_of.hpp"
#include "../../runtime/profile_sink.hpp"
#include "../../runtime/tensor_info.hpp"
#include "../buffer.hpp"
#include "../context.hpp"
#include "../record/job_source.hpp"
#include "api.hpp"
#include "round_trip.hpp"
#include "task.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// Kind is one of kind_of, and only a plain descriptor has a functor.
template <class Kind>
job job_for(const Kind& what, list_of<tensor_info> in, list_of<tensor_info> out,
            [[maybe_unused]] const recordable_functor* functor) {
  if constexpr (any_index<Kind>) {
    job refused{descriptor{}, in, out};
    refused.error = {errc::unsupported, "{} does not run on OpenCL: use a CPU workload",
                     name_of(what.op)};
    return refused;
  } else if constexpr (any_fold<Kind>) {
    return {what, in, out};
  } else {
    return {what, in, out, functor != nullptr ? &functor->facts() : nullptr};
  }
}

// Gives the source of a job that this device can do, or says why it cannot.
template <bool Folds>
status prepare(const connection& device, const job& work, const recordable_functor* functor,
               source& code) {
  if (!device.error.ok()) return device.error;
  if (!work.error.ok()) return work.error;
  if (work.watched != 0) return cannot_watch;
  code = job_source<Folds>(device.device, work, functor);
  return check_device(device.device, code, job::lowered{work});
}

class configured {
 public:
  template <class Kind>
  configured(const opencl::context& place, const Kind& what,
             const std::optional<recordable_functor>& functor, list_of<tensor_info> in,
             list_of<tensor_info> out, const profiling& profile)
      : device_{context_access::of(place)},
        job_{job_for(what, in, out, functor ? &*functor : nullptr)},
        reporter_{profile} {
    source code;
    error_ = prepare<any_fold<Kind>>(*device_, job_, functor ? &*functor : nullptr, code);
    if (!error_.ok()) return;
    if constexpr (std::same_as<Kind, descriptor>) {
      reporter_.describe(profile.name, "opencl", what, in, out, functor.has_value());
    } else {
      reporter_.describe(profile.name, "opencl", what, in, out);
    }
    const scoped_event event{reporter_, event_kind::configure};
    if (job_.elements() == 0) return;
    task_.emplace(*device_, code, job::lowered{job_}, reporter_);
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

  [[nodiscard]] std::size_t buffer_bytes(bool of_input, int index) const {
    if (!error_.ok() || index < 0 || index >= (of_input ? job_.inputs : job_.outputs)) return 0;
    return static_cast<std::size_t>(
        job_.tensors[of_input ? index : job_.inputs + index].buffer_bytes);
  }

  status execute(list_of<std::span<const std::byte>> in, list_of<std::span<std::byte>> out) const {
    if (!error_.ok()) return error_;
    std::byte* starts[max_tensors];
    if (const status s = job_.check_buffers(in, out, starts); !s.ok()) return s;
    return profiled([&](run_events& events) {
      if (!task_) return status{};
      return round_trip{*task_, job::lowered{job_}, starts}.run(job_.how.is_guarded, events);
    });
  }

  status enqueue(list_of<opencl::buffer> in, list_of<opencl::buffer> out,
                 std::span<const cl_event> wait, cl_event* done) const {
    if (done != nullptr) *done = nullptr;
    if (!error_.ok()) return error_;
    if (const status s = job_.check_buffer_counts(in.size(), out.size()); !s.ok()) return s;
    if (!task_) return profiled([&](run_events&) { return mark(wait, done); });
    place places[max_tensors];
    const status checked = check_buffers(job_, device_->context.get(), in, out, places);
    if (!checked.ok()) return checked;
    return profiled([&](run_events& events) {
      const bool wants_events = done != nullptr || reporter_.sink != nullptr;
      status s = task_->enqueue(job::lowered{job_}, places, wait, wants_events ? &events : nullptr);
      if (s.ok() && done != nullptr) s = check(clRetainEvent(events.last.get()), "clRetainEvent");
      if (s.ok() && done != nullptr) *done = events.last.get();
      return s;
    });
  }

 private:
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
        event_kind::execute, reporter_.id, reporter_.handle, job_.bytes_moved(job_.elements()), {}};
    const std::uint64_t begun = reporter_.sink->begin(event);
    const status s = run(events);
    reporter_.sink->end(event, begun);
    if (events.last) device_->runs.add(reporter_, event, begun, std::move(events));
    device_->runs.report_ended();
    return s;
  }

  std::shared_ptr<connection> device_;
  job job_;  // the task has its own copy of the per-axis arrays that this borrowed
  reporter reporter_;
  status error_;
  std::optional<task> task_;  // none for an empty tensor
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
