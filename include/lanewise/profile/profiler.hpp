// A sink that keeps totals for each workload and a trace of events, in bounded memory.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "../core/config.hpp"
#include "../runtime/print.hpp"
#include "../runtime/profile_sink.hpp"
#include "append_log.hpp"
#include "profile_report.hpp"

namespace lanewise::inline LANEWISE_ISA {

// Every member may be called from any thread, and none takes a lock. Files built with other -m
// flags take it as a profile_sink.
class profiler final : public profile_sink {
 public:
  // Later events are left out of the trace but still counted, and later workloads share one row.
  explicit profiler(std::size_t max_events = 65536, std::size_t max_workloads = 4096)
      : workloads_{max_workloads},
        rows_by_hash_(2 * max_workloads + 1),
        counters_(max_workloads + 1),
        events_{max_events} {}

  // A workload that is made again with the same id and description keeps its row.
  std::uint64_t describe(const workload_description& w) override {
    workload_profile fresh{w.id,     std::string{w.name}, w.backend,
                           op_of(w), joined(w.inputs),    joined(w.outputs)};
    // Linear probing, in a table that is at most half full and so always has a free slot.
    std::size_t slot = hash_of(fresh) % rows_by_hash_.size();
    const auto next = [&] { slot = (slot + 1) % rows_by_hash_.size(); };
    for (; const std::size_t taken = rows_by_hash_[slot]; next()) {
      if (workloads_[taken - 1] == fresh) return taken - 1;
    }
    const std::size_t row =
        workloads_.append([&](workload_profile& entry) { entry = std::move(fresh); });
    if (row == workloads_.capacity()) return row;
    for (std::size_t none = 0; !rows_by_hash_[slot].compare_exchange_strong(none, row + 1);
         none = 0) {
      next();
    }
    return row;
  }

  std::uint64_t begin(const profile_event& /*event*/) override { return now(); }

  void end(const profile_event& event, std::uint64_t begun) override {
    record({event, begun, now() - begun, thread_number()});
  }

  void ran_on_device(const profile_event& event, std::uint64_t begun,
                     const device_times& times) override {
    const std::uint64_t wait = times.started > times.queued ? times.started - times.queued : 0;
    record({event, begun + wait, times.ended - times.started, 0});
  }

  // In the order in which they were first configured.
  [[nodiscard]] std::vector<workload_profile> workloads() const {
    std::vector<workload_profile> result;
    const auto append = [&](std::size_t row, const workload_profile& described) {
      workload_profile& w = result.emplace_back(described);
      w.host = counters_[row].host.read();
      w.device = counters_[row].device.read();
    };
    workloads_.each(append);
    if (counters_.back().host.read().calls != 0) append(workloads_.capacity(), others_);
    return result;
  }

  [[nodiscard]] std::uint64_t dropped_events() const noexcept { return dropped_; }

  // A table of calls, time and GB/s.
  [[nodiscard]] std::string summary() const {
    return detail::summary_table(workloads(), dropped_events());
  }

  // Chrome's trace event JSON, which Perfetto opens.
  [[nodiscard]] std::string chrome_trace() const {
    detail::trace_writer trace;
    events_.each([&](std::size_t, const detail::timed_event& e) {
      const auto row = static_cast<std::size_t>(e.event.handle);
      trace.add(e, row == workloads_.capacity() ? others_ : workloads_[row]);
    });
    return trace.finish(dropped_events());
  }

 private:
  struct shared_totals {
    std::atomic<std::uint64_t> calls;
    std::atomic<std::uint64_t> nanoseconds;
    std::atomic<std::uint64_t> bytes;

    [[nodiscard]] profile_totals read() const noexcept { return {calls, nanoseconds, bytes}; }
  };

  // A cache line each, so that threads on different workloads do not slow one another.
  struct alignas(64) counters {
    shared_totals host;
    shared_totals device;
  };

  static std::string op_of(const workload_description& w) {
    if (w.index != nullptr) return lanewise::to_string(*w.index);
    const std::string chain = detail::steps_as_text(w.what, w.fold);
    return !w.has_functor ? chain : chain == "copy" ? "functor" : chain + " | functor";
  }

  static std::string joined(list_of<tensor_info> infos) {
    std::string text;
    for (const tensor_info& info : infos)
      text += (text.empty() ? "" : "; ") + lanewise::to_string(info);
    return text;
  }

  static std::size_t hash_of(const workload_profile& w) {
    return std::hash<std::string>{}(std::to_string(w.id) + w.name + w.backend + w.op + w.input +
                                    w.output);
  }

  void record(const detail::timed_event& e) {
    if (e.event.kind == event_kind::execute) {
      counters& row = counters_[static_cast<std::size_t>(e.event.handle)];
      shared_totals& totals = e.thread == 0 ? row.device : row.host;
      ++totals.calls;
      totals.nanoseconds += e.duration;
      totals.bytes += e.event.bytes;
    }
    if (events_.append([&](detail::timed_event& entry) { entry = e; }) == events_.capacity())
      ++dropped_;
  }

  [[nodiscard]] std::uint64_t now() const noexcept {
    const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start_;
    return static_cast<std::uint64_t>(elapsed.count());
  }

  static std::uint32_t thread_number() noexcept {
    static std::atomic<std::uint32_t> threads{0};
    thread_local const std::uint32_t number = ++threads;
    return number;
  }

  detail::append_log<workload_profile> workloads_;
  std::vector<std::atomic<std::size_t>> rows_by_hash_;  // a row plus 1, or 0 for a free slot
  std::vector<counters> counters_;                      // one for each row, and one for the others
  detail::append_log<detail::timed_event> events_;
  std::atomic<std::uint64_t> dropped_{0};
  workload_profile others_{.name = "(other workloads)"};
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace lanewise::inline LANEWISE_ISA
