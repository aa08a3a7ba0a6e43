// Devices, queues, events, threads and the profiler.
#include "fixture.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <thread>
#include <vector>

namespace opencl_tests::queues {

using floats = std::vector<float>;

lw::tensor_info row(std::size_t count) { return {data_type::float32, {count}}; }

owned<cl_event> gate(const ocl::context& where) {
  cl_int code = CL_SUCCESS;
  return owned<cl_event>{clCreateUserEvent(where.handle(), &code)};
}

bool has_ended(cl_event event) {
  cl_int state = CL_QUEUED;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state, nullptr);
  return state == CL_COMPLETE;
}

TEST_CASE("the first GPU is preferred, wherever it is listed", "[queues]") {
  device();
  std::vector<ocl::device_info> found;
  require_ok(ocl::list_devices(found));
  for (const ocl::device_info& each : found) {
    if (!each.why_unusable.empty()) continue;
    CHECK(ocl::context{each}.device().name == each.name);
    spy::scoped_mischief mischief;
    mischief.alter_device = [&](cl_device_id id, cl_device_info name, void* value) {
      if (name != CL_DEVICE_TYPE) return;
      *static_cast<cl_device_type*>(value) =
          id == each.id ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    };
    CHECK(ocl::context{}.device().id == each.id);
  }
}

TEST_CASE("work on an adopted queue follows its wait list, even out of order", "[queues]") {
  cl_int code = CL_SUCCESS;
  const auto queue_with = [&](cl_command_queue_properties properties) {
    return owned<cl_command_queue>{
        clCreateCommandQueue(device().handle(), device().device().id, properties, &code)};
  };
  owned<cl_command_queue> queue = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  if (!queue) queue = queue_with(0);
  const ocl::context adopted{queue.get()};
  queue.reset();
  REQUIRE(adopted.handle() == device().handle());

  // An odd length takes two launches, and the empty layer none.
  constexpr std::size_t count = 20001;
  const auto a = upload(floats(count, 3));
  const auto b = upload(floats(count));
  const ocl::workload layers[] = {{adopted, unary_op::square, row(count), row(count)},
                                  {adopted, unary_op::exp, row(0), row(0)},
                                  {adopted, unary_op::neg, row(count), row(count)}};
  const owned<cl_event> start = gate(adopted);
  cl_event events[4] = {start.get()};
  require_ok(layers[0].enqueue(a.get(), b.get(), {&events[0], 1}, &events[1]));
  require_ok(layers[1].enqueue(nullptr, nullptr, {&events[1], 1}, &events[2]));
  require_ok(layers[2].enqueue(b.get(), b.get(), {&events[2], 1}, &events[3]));
  clFlush(adopted.queue());
  CHECK(std::ranges::none_of(events, has_ended));
  clSetUserEventStatus(start.get(), CL_COMPLETE);
  REQUIRE(clWaitForEvents(1, &events[3]) == CL_SUCCESS);
  CHECK((download<float>(b, count) == floats(count, -9)));
  for (cl_event event : std::span{events}.subspan(1)) clReleaseEvent(event);

  CHECK((executed<float>(layers[0], floats(count, 5), count) == floats(count, 25)));

  // A long sum takes two launches, with scratch memory between them.
  const ocl::workload sum{adopted, lw::reduce_descriptor{lw::reduce_op::sum}, row(count), row(1)};
  const auto sums = upload(floats(2));
  require_ok(sum.enqueue(a.get(), sums.get()));
  require_ok(sum.enqueue(b.get(), {sums.get(), 4}));
  require_ok(adopted.finish());
  CHECK(download<float>(sums, 2) == floats{3.0f * count, -9.0f * count});
}

TEST_CASE("an event that is handed out ends with no help from its queue", "[queues]") {
  for (const std::size_t count : {100U, 0U}) {
    const auto memory = upload(floats(100, 2));
    const ocl::workload w{device(), unary_op::neg, row(count), row(count)};
    const int flushes = spy::flushes;
    cl_event done = nullptr;
    require_ok(w.enqueue(memory.get(), memory.get(), {}, &done));
    const owned<cl_event> released{done};
    CHECK(spy::flushes == flushes + 1);  // PoCL would not show its absence
    for (int tries = 0; tries < 30000 && !has_ended(done); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
    CHECK(has_ended(done));
    require_ok(device().finish());
  }
}

// Hidden, as it means something only if it is the first to call the driver.
TEST_CASE("threads may each make the process's first context", "[.first]") {
  std::vector<std::optional<ocl::context>> made(4);
  std::vector<std::thread> threads;
  threads.reserve(made.size());
  for (auto& each : made) threads.emplace_back([&each] { each.emplace(); });
  for (std::thread& thread : threads) thread.join();
  device();
  for (const auto& each : made) require_ok(each.value().status());
}

TEST_CASE("a workload outlives its context", "[queues]") {
  device();
  const int before = spy::live_handles;
  std::optional<ocl::workload> w;
  w.emplace(ocl::context{}, unary_op::neg, row(1), row(1));
  CHECK(executed<float>(*w, floats{2}, 1) == floats{-2});
  w.reset();
  CHECK(spy::live_handles == before);
}

TEST_CASE("threads share a context, a program and a workload", "[queues]") {
  const ocl::context fresh{device().device()};
  const ocl::workload shared{fresh, unary_op::neg, row(100), row(100)};
  const int builds = spy::source_builds;
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  for (const float t : {1.0f, 2.0f, 3.0f, 4.0f}) {
    threads.emplace_back([&, t] {
      const ocl::workload own{fresh, {{unary_op::affine, t, 1}}, row(100), row(100)};
      floats x(100);
      const auto bytes = std::as_writable_bytes(std::span{x});
      for (int i = 0; i < 100; ++i) {
        x.assign(100, t);
        const bool ok = own.execute(bytes, bytes).ok() && shared.execute(bytes, bytes).ok();
        if (!ok || x != floats(100, -t * t - 1)) ++wrong;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == 0);
  CHECK(spy::source_builds == builds + 1);
}

struct recording_sink final : lw::profile_sink {
  std::string backend;
  std::vector<lw::event_kind> ended;
  std::vector<lw::device_times> runs;

  std::uint64_t describe(const lw::workload_description& w) override {
    backend = w.backend;
    return 0;
  }
  std::uint64_t begin(const lw::profile_event& /*event*/) override { return 42; }
  void end(const lw::profile_event& event, std::uint64_t /*begun*/) override {
    ended.push_back(event.kind);
  }
  void ran_on_device(const lw::profile_event& event, std::uint64_t begun,
                     const lw::device_times& times) override {
    if (begun == 42 && event.bytes == std::uint64_t{8} * 20001) runs.push_back(times);
  }
};

TEST_CASE("a profiler gets builds, and the device's times of each run", "[queues]") {
  using enum lw::event_kind;
  constexpr std::size_t count = 20001;
  const ocl::context fresh{device().device()};
  const auto memory = upload(floats(count), fresh);
  recording_sink sink;
  {
    const ocl::workload first{fresh, unary_op::neg, row(count), row(count), &sink};
    const ocl::workload second{fresh, unary_op::neg, row(count), row(count), &sink};
    executed<float>(first, floats(count), count);
    CHECK(sink.runs.size() == 1);

    const owned<cl_event> start = gate(fresh);
    const cl_event wait[] = {start.get()};
    require_ok(second.enqueue(memory.get(), memory.get(), wait));
    CHECK(sink.runs.size() == 1);
    clSetUserEventStatus(start.get(), CL_COMPLETE);
    require_ok(fresh.finish());
    CHECK(sink.runs.size() == 2);
    require_ok(second.enqueue(memory.get(), memory.get()));
  }
  CHECK(sink.backend == "opencl");
  CHECK((sink.ended == std::vector{build, configure, configure, execute, execute, execute}));
  REQUIRE(sink.runs.size() == 3);
  for (const lw::device_times& t : sink.runs) CHECK((t.queued <= t.started && t.started < t.ended));
  CHECK(sink.runs[0].ended <= sink.runs[1].started);
}

}  // namespace opencl_tests::queues
