// How a workload reports to a profiler: the library's, or the engine's own.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/part.hpp"
#include "descriptor.hpp"
#include "fold_descriptor.hpp"
#include "index_descriptor.hpp"
#include "list_of.hpp"
#include "tensor_info.hpp"

namespace lanewise {

// All of it is borrowed for the length of the call.
struct workload_description {
  std::uint64_t id;
  std::string_view name;
  const char* backend;
  const descriptor& what;
  const tensor_info& in;  // the first of each
  const tensor_info& out;
  list_of<tensor_info> inputs = list_of<tensor_info>::one(in);
  list_of<tensor_info> outputs = list_of<tensor_info>::one(out);
  bool has_functor = false;                 // a typed op or a lambda, which follows `what`
  const fold_step* fold = nullptr;          // that follows `what`, if any
  const index_descriptor* index = nullptr;  // in the place of `what`, which is then empty
};

// A build, of a device's program, lies inside a configure.
enum class event_kind : std::uint8_t { configure, execute, build };

struct profile_event {
  event_kind kind;
  std::uint64_t id;
  std::uint64_t handle;  // what describe returned for this workload
  std::uint64_t bytes;   // read plus written by this part; 0 for configure
  part which;
};

// In nanoseconds, on a device's own clock.
struct device_times {
  std::uint64_t queued;  // about when the execute event began
  std::uint64_t started;
  std::uint64_t ended;
};

// Its functions are called from any thread, several at once. It must outlive the workloads that
// report to it. Workloads and calls that are refused report nothing.
class profile_sink {
 public:
  // Once for each workload, before its events.
  virtual std::uint64_t describe(const workload_description& workload) = 0;
  // A pair on one thread. What begin returns, such as the time, is handed to end.
  virtual std::uint64_t begin(const profile_event& event) = 0;
  virtual void end(const profile_event& event, std::uint64_t begun) = 0;
  // Some time after the end of an execute event whose work ran on a device.
  virtual void ran_on_device(const profile_event& /*event*/, std::uint64_t /*begun*/,
                             const device_times& /*times*/) {}

 protected:
  LANEWISE_SHARED profile_sink() noexcept = default;
  LANEWISE_SHARED ~profile_sink() = default;
};

// A workload's last argument: {&sink}, {&sink, name} or {&sink, name, id}. The sink may be null.
struct profiling {
  profile_sink* sink;
  std::string_view name;
  std::uint64_t id;
  bool has_id;

  LANEWISE_SHARED constexpr profiling(profile_sink* to = nullptr,
                                      std::string_view called = {}) noexcept
      : sink{to}, name{called}, id{0}, has_id{false} {}
  LANEWISE_SHARED constexpr profiling(profile_sink* to, std::string_view called,
                                      std::uint64_t own_id) noexcept
      : sink{to}, name{called}, id{own_id}, has_id{true} {}
};

namespace detail {

// One counter for the whole program, whatever each file's flags.
[[gnu::visibility("default")]] alignas(8) inline std::conditional_t<
    __atomic_always_lock_free(8, nullptr), std::uint64_t, std::uint32_t> last_workload_id = 0;

// A workload's link to its sink, if it has one.
struct reporter {
  profile_sink* sink;
  std::uint64_t id;
  std::uint64_t handle;

  LANEWISE_SHARED explicit reporter(const profiling& options) noexcept
      : sink{options.sink},
        id{options.has_id ? options.id
                          : __atomic_add_fetch(&last_workload_id, 1, __ATOMIC_RELAXED)},
        handle{0} {}

  LANEWISE_SHARED void describe(std::string_view name, const char* backend, const descriptor& what,
                                list_of<tensor_info> in, list_of<tensor_info> out,
                                bool has_functor = false, const fold_step* fold = nullptr,
                                const index_descriptor* index = nullptr) {
    if (sink == nullptr) return;
    handle =
        sink->describe({id, name, backend, what, in[0], out[0], in, out, has_functor, fold, index});
  }
  LANEWISE_SHARED void describe(std::string_view name, const char* backend,
                                const fold_descriptor& what, list_of<tensor_info> in,
                                list_of<tensor_info> out) {
    describe(name, backend, what.first(), in, out, false, &what.step());
  }
  LANEWISE_SHARED void describe(std::string_view name, const char* backend,
                                const index_descriptor& what, list_of<tensor_info> in,
                                list_of<tensor_info> out) {
    describe(name, backend, descriptor{}, in, out, false, nullptr, &what);
  }
};

// An event that lasts as long as this object. With no sink it does nothing.
class scoped_event {
 public:
  LANEWISE_SHARED scoped_event(const reporter& to, event_kind kind, std::uint64_t bytes = 0,
                               const part& which = {})
      : sink_{to.sink},
        event_{kind, to.id, to.handle, bytes, which},
        begun_{sink_ == nullptr ? 0 : sink_->begin(event_)} {}
  LANEWISE_SHARED ~scoped_event() {
    if (sink_ != nullptr) sink_->end(event_, begun_);
  }
  scoped_event(const scoped_event&) = delete;
  scoped_event& operator=(const scoped_event&) = delete;

 private:
  profile_sink* sink_;
  profile_event event_;
  std::uint64_t begun_;
};

}  // namespace detail
}  // namespace lanewise
