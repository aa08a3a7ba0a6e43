// Validate, configure once, run often: on the caller's device buffers, or on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../runtime/descriptor.hpp"
#include "../runtime/fold_descriptor.hpp"
#include "../runtime/functor.hpp"
#include "../runtime/job.hpp"
#include "../runtime/list_of.hpp"
#include "../runtime/profile_sink.hpp"
#include "../runtime/tensor_info.hpp"
#include "buffer.hpp"
#include "context.hpp"
#include "host/api.hpp"
#include "host/round_trip.hpp"
#include "host/task.hpp"
#include "record/job_source.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA::cl {

// Gives the source of a job that this device can do, or says why it cannot.
inline status prepare(const connection& device, const job& work, decltype(&job_source<false>) make,
                      const recordable_functor* functor, source& code) {
  if (!device.error.ok()) return device.error;
  if (!work.error.ok()) return work.error;
  code = make(device.device, work, functor);
  return check_device(device.device, code, job::lowered{work});
}

// What the copies of a workload share.
class configured {
 public:
  configured(const opencl::context& device, const descriptor& what,
             const std::optional<recordable_functor>& functor, list_of<tensor_info> in,
             list_of<tensor_info> out, const profiling& profile)
      : device_{context_access::of(device)},
        job_{what, in, out, functor ? &functor->facts() : nullptr},
        reporter_{profile} {
    configure(&job_source<false>, functor ? &*functor : nullptr, what, in, out, profile);
  }

  template <any_fold What>
  configured(const opencl::context& device, const What& what, list_of<tensor_info> in,
             list_of<tensor_info> out, const profiling& profile)
      : device_{context_access::of(device)}, job_{what, in, out}, reporter_{profile} {
    configure(&job_source<detail::any_fold<What>>, nullptr, what.first(), in, out, profile);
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
      return task_ ? round_trip{*task_, job::lowered{job_}, starts}.run(job_.how.is_guarded, events)
                   : status{};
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
  void configure(decltype(&job_source<false>) make, const recordable_functor* functor,
                 const descriptor& chain, list_of<tensor_info> in, list_of<tensor_info> out,
                 const profiling& profile) {
    source code;
    error_ = prepare(*device_, job_, make, functor, code);
    if (!error_.ok()) return;
    reporter_.describe(profile.name, "opencl", chain, in, out, functor != nullptr,
                       job_.folds ? &job_.fold : nullptr);
    const scoped_event event{reporter_, event_kind::configure};
    if (job_.elements() == 0) return;
    task_.emplace(*device_, code, job::lowered{job_}, reporter_);
    error_ = task_->error();
  }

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

}  // namespace detail::inline LANEWISE_ISA::cl

namespace opencl::inline LANEWISE_ISA {

// What lw::validate says, and then what this device cannot do. It builds nothing.
template <class = void>
status validate(const context& device, const descriptor& what, list_of<tensor_info> in,
                const tensor_info& out) {
  detail::cl::source code;
  return detail::cl::prepare(*detail::cl::context_access::of(device),
                             {what, in, list_of<tensor_info>::one(out)},
                             &detail::cl::job_source<false>, nullptr, code);
}

template <detail::any_fold What, class = void>
status validate(const context& device, const What& what, list_of<tensor_info> in,
                const tensor_info& out) {
  detail::cl::source code;
  return detail::cl::prepare(*detail::cl::context_access::of(device),
                             {what, in, list_of<tensor_info>::one(out)},
                             &detail::cl::job_source<detail::any_fold<What>>, nullptr, code);
}

template <detail::any_fold What>
status validate(const context& device, const What& what, const tensor_info& in,
                const tensor_info& out) {
  return opencl::validate(device, what, list_of<tensor_info>::one(in), out);
}

inline status validate(const context& device, const descriptor& what, const tensor_info& in,
                       const tensor_info& out) {
  return opencl::validate(device, what, list_of<tensor_info>::one(in), out);
}

// A handle that any number of threads may use. Making one builds its program, unless the context
// has it already. It keeps no reference to its arguments, bar the profiler.
class workload {
  using infos = list_of<tensor_info>;

 public:
  workload(const context& device, const descriptor& what, const tensor_info& in,
           const tensor_info& out, const profiling& profile = {})
      : workload(device, what, infos::one(in), out, profile) {}

  template <class = void>
  workload(const context& device, const descriptor& what, infos in, const tensor_info& out,
           const profiling& profile = {})
      : shared_{std::make_shared<state>(device, what, std::nullopt, in, infos::one(out), profile)} {
  }

  // A reduction, softmax or a norm.
  template <detail::any_fold What>
  workload(const context& device, const What& what, const tensor_info& in, const tensor_info& out,
           const profiling& profile = {})
      : workload(device, what, infos::one(in), out, profile) {}

  template <detail::any_fold What, class = void>
  workload(const context& device, const What& what, infos in, const tensor_info& out,
           const profiling& profile = {})
      : shared_{std::make_shared<state>(device, what, in, infos::one(out), profile)} {}

  // From a typed op, a `|` chain or a generic lambda.
  template <detail::typed_op Op>
  workload(const context& device, const Op& op, const tensor_info& in, const tensor_info& out,
           const profiling& profile = {})
      : workload(device, descriptor{}, op, infos::one(in), infos::one(out), profile) {}

  template <detail::typed_op Op>
  workload(const context& device, const Op& op, infos in, const tensor_info& out,
           const profiling& profile = {})
      : workload(device, descriptor{}, op, in, infos::one(out), profile) {}

  template <detail::typed_op Op>
  workload(const context& device, const Op& op, infos in, infos out, const profiling& profile = {})
      : workload(device, descriptor{}, op, in, out, profile) {}

  // The same, after a descriptor's slice and ops. The op takes their result, and then the inputs
  // that they leave.
  template <detail::typed_op Op>
  workload(const context& device, const descriptor& first, const Op& op, const tensor_info& in,
           const tensor_info& out, const profiling& profile = {})
      : workload(device, first, op, infos::one(in), infos::one(out), profile) {}

  template <detail::typed_op Op>
  workload(const context& device, const descriptor& first, const Op& op, infos in,
           const tensor_info& out, const profiling& profile = {})
      : workload(device, first, op, in, infos::one(out), profile) {}

  template <detail::typed_op Op>
  workload(const context& device, const descriptor& first, const Op& op, infos in, infos out,
           const profiling& profile = {})
      : shared_{std::make_shared<state>(device, first, detail::cl::recordable_functor{&op}, in, out,
                                        profile)} {}

  // Moving copies, so that no workload is ever empty.
  workload(const workload&) = default;
  workload& operator=(const workload&) = default;
  ~workload() = default;

  [[nodiscard]] const lanewise::status& status() const noexcept { return shared_->error(); }
  [[nodiscard]] std::uint64_t id() const noexcept { return shared_->id(); }

  // The least that each buffer must hold; 0 if the status is an error, or there is no such tensor.
  [[nodiscard]] std::size_t input_bytes() const { return input_bytes(0); }
  [[nodiscard]] std::size_t output_bytes() const { return output_bytes(0); }
  [[nodiscard]] std::size_t input_bytes(int index) const {
    return shared_->buffer_bytes(true, index);
  }
  [[nodiscard]] std::size_t output_bytes(int index) const {
    return shared_->buffer_bytes(false, index);
  }

  // Puts the work in the context's queue, behind the events in `wait`, and returns at once. If
  // `done` is not null it gets an event that the caller must release, or null on an error.
  lanewise::status enqueue(const buffer& in, const buffer& out, std::span<const cl_event> wait = {},
                           cl_event* done = nullptr) const {
    return enqueue(list_of<buffer>::one(in), out, wait, done);
  }
  template <class = void>
  lanewise::status enqueue(list_of<buffer> in, const buffer& out,
                           std::span<const cl_event> wait = {}, cl_event* done = nullptr) const {
    return enqueue(in, list_of<buffer>::one(out), wait, done);
  }
  template <class = void>
  lanewise::status enqueue(list_of<buffer> in, list_of<buffer> out,
                           std::span<const cl_event> wait = {}, cl_event* done = nullptr) const {
    return detail::cl::hand_out(shared_->enqueue(in, out, wait, done), shared_->queue(), done);
  }

  // Uploads, runs, downloads and waits.
  lanewise::status execute(std::span<const std::byte> in, std::span<std::byte> out) const {
    return execute(list_of<std::span<const std::byte>>::one(in), out);
  }
  template <class = void>
  lanewise::status execute(list_of<std::span<const std::byte>> in, std::span<std::byte> out) const {
    return execute(in, list_of<std::span<std::byte>>::one(out));
  }
  template <class = void>
  lanewise::status execute(list_of<std::span<const std::byte>> in,
                           list_of<std::span<std::byte>> out) const {
    return shared_->execute(in, out);
  }

 private:
  using state = detail::cl::configured;

  std::shared_ptr<const state> shared_;
};

}  // namespace opencl::inline LANEWISE_ISA
}  // namespace lanewise
