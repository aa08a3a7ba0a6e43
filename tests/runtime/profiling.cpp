// Names, sinks and the profiler, also from many threads.
#include "runtime/fixture.hpp"

#include <atomic>
#include <string>
#include <thread>

namespace runtime_test {
namespace {

const lw::tensor_info thousand_codes{data_type::uint8, {10, 100}, lw::quantization{0.5f, 3}};
const lw::tensor_info thousand_floats{data_type::float32, {10, 100}};

std::size_t occurrences(const std::string& text, const std::string& word) {
  std::size_t found = 0;
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
  return found;
}

lw::status run_once(const lw::any_workload& w, const lw::part& which = {}) {
  bytes out(w.output_bytes());
  return execute(w, bytes(w.input_bytes()), out, which);
}

struct diary final : lw::profile_sink {
  std::string text;
  std::uint64_t bytes_moved = 0;

  std::uint64_t describe(const lw::workload_description& w) override {
    text += std::to_string(w.id) + " " + std::string{w.name} + " " + w.backend + " " +
            lw::to_string(w.what) + " " + lw::to_string(w.out);
    return 77;
  }
  std::uint64_t begin(const lw::profile_event& e) override {
    text += e.kind == lw::event_kind::configure ? " (configure " : " (execute ";
    return e.handle + static_cast<std::uint64_t>(e.which.index);
  }
  void end(const lw::profile_event& e, std::uint64_t begun) override {
    text += std::to_string(begun) + ")";
    bytes_moved += e.bytes;
  }
};

TEST_CASE("an engine's sink gets the description, then scoped events", "[profiling]") {
  diary sink;
  const auto w = make(unary_op::sqrt, thousand_codes, thousand_floats, {&sink, "root", 0});
  require_ok(run_once(w, {0, 2}));
  require_ok(run_once(w, {1, 2}));
  CHECK_FALSE(w.execute({}, {}).ok());
  CHECK_FALSE(make(unary_op::clamp, thousand_codes, thousand_floats, {&sink}).status().ok());
  CHECK(sink.text == std::string{"0 root "} + native_backend.name +
                         " sqrt float32[10, 100] (configure 77) (execute 77) (execute 78)");
  CHECK(sink.bytes_moved == 5000);
  CHECK((w.id() == 0 && w.name() == "root" && std::string{w.backend()} == native_backend.name));
}

TEST_CASE("the profiler shows every operand, and counts a broadcast one once", "[profiling]") {
  lw::profiler profiler;
  const lw::tensor_info bias{data_type::float16, {100}};
  const auto w =
      native_backend.make(binary_op::add, {thousand_codes, bias}, thousand_floats, {&profiler});
  result_of<float>(w, bytes(1000), bytes(200));
  const auto gated =
      native_backend.make_from(functor::swiglu, nullptr, {bias, bias}, {bias}, {&profiler});
  result_of<std::byte>(gated, bytes(200), bytes(200));
  const auto rows = profiler.workloads();
  REQUIRE(rows.size() == 2);
  CHECK((rows[0].op == "add" && rows[0].host.bytes == 5200));
  CHECK(rows[0].input == "uint8[10, 100] scale 0.5 zero point 3; float16[100]");
  CHECK((rows[1].op == "functor" && rows[1].host.bytes == 600));
}

TEST_CASE("the summary and the trace give what the events said", "[profiling]") {
  lw::profiler profiler;
  const lw::descriptor what = unary_op::exp;
  const auto handle = profiler.describe({9, "a\nb", "gpu", what, thousand_floats, thousand_floats});
  const lw::profile_event event{lw::event_kind::execute, 9, handle, 3'000'000, {}};
  for (int i = 0; i < 2; ++i) {
    profiler.end(event, profiler.begin(event));
    profiler.ran_on_device(event, 5000, {100, 350, 1'200'350});
  }
  const std::string table = profiler.summary();
  INFO(table);
  CHECK(occurrences(table, "\n") == 3);
  CHECK(occurrences(table, "id  calls  total ms   mean us") == 1);
  CHECK(occurrences(table, " 9      2     2.400  1200.000") == 1);
  CHECK(occurrences(table, " 2.500  a\\u000ab  exp  gpu (device)  float32[10, 100]") == 1);
  const std::string trace = profiler.chrome_trace();
  CHECK(occurrences(trace, R"("ph":"b","pid":1,"tid":0,"ts":5.250,)") == 2);
  CHECK(occurrences(trace, R"("ph":"e","pid":1,"tid":0,"ts":1205.250,)") == 2);
}

TEST_CASE("a full profiler keeps counting", "[profiling]") {
  lw::profiler profiler{5, 2};
  for (const std::uint64_t id : {1U, 2U, 1U, 3U, 4U}) {
    require_ok(run_once(make(unary_op::abs, thousand_codes, thousand_floats, {&profiler, "", id})));
  }
  std::string rows;
  for (const auto& w : profiler.workloads())
    rows += w.name + std::to_string(w.id) + ":" + std::to_string(w.host.bytes) + " ";
  CHECK(rows == "1:10000 2:5000 (other workloads)0:10000 ");
  CHECK(profiler.dropped_events() == 5);
  CHECK(occurrences(profiler.chrome_trace(), R"("ph":"X")") == 5);
  CHECK(occurrences(profiler.summary(), "5 events") == 1);
}

TEST_CASE("each of many workloads finds its own row again", "[profiling]") {
  constexpr std::uint64_t rows = 1000;
  lw::profiler profiler{1, rows};
  const lw::descriptor what = unary_op::exp;
  std::uint64_t wrong = 0;
  for (std::uint64_t i = 0; i < 2 * (rows + 10); ++i) {
    // Neighbours differ only in the name, or only in the id.
    const std::uint64_t k = i % (rows + 10);
    const auto row = profiler.describe(
        {k / 2, k % 2 == 0 ? "a" : "b", "cpu", what, thousand_floats, thousand_floats});
    if (row != (k < rows ? k : rows)) ++wrong;
  }
  CHECK((wrong == 0 && profiler.workloads().size() == rows));
}

TEST_CASE("8 threads share workloads and a profiler", "[threads]") {
  constexpr std::size_t threads = 8;
  constexpr std::size_t rounds = 12;
  const std::vector<float> scales(100, 0.25f);
  const lw::tensor_info channels{data_type::int8, {10, 100}, lw::per_axis{1, scales}};
  lw::profiler profiler{300, 40};  // it fills up on the way
  const lw::any_workload shared[] = {
      make(unary_op::sin, channels, thousand_floats, {&profiler, "tiles"}),
      make(unary_op::sqrt, thousand_codes, thousand_codes, {&profiler, "table"})};
  support::random random{4};
  const bytes x = sample(data_type::int8, 1000, random);
  const bytes wanted[] = {result_of<std::byte>(shared[0], x), result_of<std::byte>(shared[1], x)};

  bytes in_parts(4000);
  std::atomic<int> failures = 0;
  const auto work = [&](std::size_t thread) {
    const bytes own(x.begin(), x.end());
    for (std::size_t round = 0; round < rounds; ++round) {
      const lw::any_workload copy = shared[0];
      bytes y(wanted[round % 2].size());
      lw::status s = execute(shared[round % 2], own, y);
      s.update(execute(copy, x, in_parts, {thread, threads}));
      s.update(run_once(make(unary_op::neg, thousand_floats, thousand_floats, {&profiler})));
      if (!s.ok() || y != wanted[round % 2]) ++failures;
      if (round == thread && (profiler.summary() + profiler.chrome_trace()).empty()) ++failures;
    }
  };
  std::vector<std::thread> pool;
  pool.reserve(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) pool.emplace_back(work, thread);
  for (std::thread& thread : pool) thread.join();

  CHECK((failures == 0 && in_parts == wanted[0]));
  std::uint64_t calls = 0;
  for (const auto& w : profiler.workloads()) calls += w.host.calls;
  CHECK(calls == 2 + 3 * threads * rounds);
  CHECK(profiler.workloads()[0].host.bytes == 5000 * (1 + threads * rounds / 2 + rounds));
  CHECK(occurrences(profiler.chrome_trace(), R"("ph":"X")") == 300);
  CHECK(profiler.dropped_events() == 4 + 4 * threads * rounds - 300);
}

}  // namespace
}  // namespace runtime_test
