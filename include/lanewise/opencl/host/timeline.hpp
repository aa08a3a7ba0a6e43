// Profiled runs that are still on the device. Their times reach the sink from the user's own calls,
// and never from a driver's thread, which could outlast the sink.
#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <utility>

#include "../../core/config.hpp"
#include "../../runtime/profile_sink.hpp"
#include "api.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// The events of one run. `first` is null if there was one launch.
struct run_events {
  owned<cl_event> first;
  owned<cl_event> last;
};

class timeline {
 public:
  void add(const reporter& to, const profile_event& event, std::uint64_t begun, run_events events) {
    const std::lock_guard lock{guard_};
    runs_.push_back({&to, event, begun, std::move(events)});
  }

  // Reports the oldest runs, up to the first that has not ended.
  void report_ended() {
    const std::lock_guard lock{guard_};
    for (; !runs_.empty() && has_ended(runs_.front()); runs_.pop_front()) report(runs_.front());
  }

  // Waits for the runs of one workload, and reports them.
  void settle(const reporter& of) {
    std::list<run> own;
    {
      const std::lock_guard lock{guard_};
      for (auto next = runs_.begin(); next != runs_.end();) {
        const auto current = next++;
        if (current->owner == &of) own.splice(own.end(), runs_, current);
      }
    }
    for (const run& r : own) {
      cl_event last = r.events.last.get();
      if (clWaitForEvents(1, &last) == CL_SUCCESS) report(r);
    }
  }

 private:
  struct run {
    const reporter* owner;
    profile_event event;
    std::uint64_t begun;
    run_events events;
  };

  static bool has_ended(const run& r) {
    properties<cl_event> info{clGetEventInfo, "clGetEventInfo", r.events.last.get()};
    return info.value<cl_int>(CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
  }

  // A run that failed has no times, and neither has a queue without profiling.
  static void report(const run& r) {
    const auto& [first, last] = r.events;
    properties<cl_event> clock{clGetEventProfilingInfo, "clGetEventProfilingInfo",
                               first ? first.get() : last.get()};
    device_times times{};
    times.queued = clock.value<cl_ulong>(CL_PROFILING_COMMAND_QUEUED);
    times.started = clock.value<cl_ulong>(CL_PROFILING_COMMAND_START);
    clock.handle = last.get();
    times.ended = clock.value<cl_ulong>(CL_PROFILING_COMMAND_END);
    if (clock.error.ok()) r.owner->sink->ran_on_device(r.event, r.begun, times);
  }

  std::mutex guard_;
  std::list<run> runs_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
