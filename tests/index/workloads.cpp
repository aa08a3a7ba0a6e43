// Workloads of gather, scatter, top_k and cumsum, on every format.
#include "index/cases.hpp"
#include "runtime/fixture.hpp"
#include "support/allocations.hpp"
#include "support/stack_depth.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace index_test {
namespace {

using lw::data_type;
using lw::errc;
using runtime_test::infos;
using support::check_error;
using support::require_ok;

lw::any_workload make_index(const lw::index_descriptor& what, infos in, infos out,
                            const lw::profiling& options = {}) {
  return runtime_test::native_backend.make_index(what, in, out, options);
}

// Configures a case, and gives `use` a function that executes it.
template <class Use>
lw::status with_workload(const test_case& c, const lw::part& which, const Use& use) {
  lw::index_descriptor what = lw::gather_descriptor{c.axis};
  what.op = c.op;
  const std::size_t inputs = c.op == lw::index_op::gather || c.op == lw::index_op::scatter ? 2 : 1;
  std::vector<lw::tensor_info> all;
  std::vector<std::span<const std::byte>> in;
  std::vector<std::span<std::byte>> out;
  for (const test_tensor* t : c.tensors) {
    if (t == nullptr) continue;
    all.push_back(t->info);
    if (all.size() <= inputs) in.emplace_back(t->buffer);
    if (all.size() > inputs) out.push_back(t->buffer);
  }
  const std::span<const lw::tensor_info> given{all};
  const lw::any_workload w = make_index(what, given.first(inputs), given.subspan(inputs));
  require_ok(lw::validate(what, given.first(inputs), given.subspan(inputs)));
  return use([&] { return w.execute(in, out, which); });
}

format_choice random_format(support::random& rng) {
  // The types that the naive loops know.
  const auto type = static_cast<data_type>(rng.between(0, static_cast<int>(data_type::int64)));
  if (!runtime_test::can_be_quantized(type)) return {type};
  return {type, rng.pick({scaled::no, scaled::whole, scaled::per_axis})};
}

data_type random_index_type(support::random& rng) {
  return rng.pick({data_type::int8, data_type::uint8, data_type::int16, data_type::uint16,
                   data_type::int32, data_type::int32, data_type::int64, data_type::uint32});
}

TEST_CASE("index workloads agree with naive loops", "[index]") {
  support::random rng{22};
  for (int i = 0; i < 2000; ++i) {
    const format_choice x = random_format(rng);
    const format_choice out = rng.one_in(3) ? x : random_format(rng);
    check_random_case(rng, lw::index_op{i % 4}, x, out, random_index_type(rng),
                      [](const test_case& c, const lw::part& which) {
                        return with_workload(c, which, [](const auto& run) { return run(); });
                      });
  }
}

TEST_CASE("index workloads use no heap, and little stack", "[index]") {
  support::random rng{23};
  const auto measure = [](const auto& run) {
    lw::status s;
    std::size_t allocations = 0;
    const std::ptrdiff_t depth = support::stack_depth([&] {
      const std::size_t count = support::allocation_count();
      s = run();
      allocations += support::allocation_count() - count;
    });
    CHECK(allocations == 0);
    if (runtime_test::native_backend.has_small_frames) CHECK(depth <= 16384);
    return s;
  };
  for (int i = 0; i < 32; ++i) {
    check_random_case(rng, lw::index_op{i % 4}, {data_type::int8, scaled::per_axis},
                      {data_type::float64}, data_type::int16,
                      [&](const test_case& c, const lw::part& which) {
                        return with_workload(c, which, measure);
                      });
  }
}

TEST_CASE("a gather converts between any two types as a copy does", "[index]") {
  constexpr std::size_t count = 150;
  support::random rng{24};
  std::vector<std::uint64_t> x(count);
  std::vector<std::uint64_t> ids(count);
  for (std::size_t i = 0; i < count; ++i) {
    x[i] = rng.bits64() & 0xbbbbbbbbbbbbbbbbU;  // no NaN of any type, whose payload may differ
    ids[i] = i;
  }
  const auto in = std::as_bytes(std::span{x});
  for (const data_type from : runtime_test::every<data_type>()) {
    for (const data_type to : runtime_test::every<data_type>()) {
      runtime_test::bytes copied(8 * count);
      runtime_test::bytes gathered(8 * count);
      require_ok(runtime_test::make({}, {from, {count}}, {to, {count}}).execute(in, copied));
      require_ok(make_index(lw::gather_descriptor{0},
                            {{from, {count}}, {data_type::uint64, {count}}}, {{to, {count}}})
                     .execute({in, std::as_bytes(std::span{ids})}, gathered));
      INFO(lw::name_of(from) << " to " << lw::name_of(to));
      REQUIRE((gathered == copied));
    }
  }
}

TEST_CASE("index workloads refuse wrong infos and buffers", "[index]") {
  const lw::tensor_info x{data_type::float32, {4}};
  const lw::tensor_info ids{data_type::int32, {4}};
  check_error(lw::validate(lw::gather_descriptor{0}, x, x), errc::invalid_argument,
              {"1 input", "gather takes 2"});
  check_error(lw::validate(lw::top_k_descriptor{}, x, x), errc::invalid_argument,
              {"1 output", "top_k takes 2"});
  check_error(lw::validate(lw::softmax_descriptor{}, x, {x, x}), errc::invalid_argument, {"2"});
  check_error(lw::validate(lw::scatter_descriptor{-2}, {x, ids}, x), errc::out_of_bounds,
              {"axis -2"});
  check_error(lw::validate(lw::gather_descriptor{}, {x, {data_type::boolean, {4}}}, x),
              errc::unsupported, {"plain integers"});
  check_error(lw::validate(lw::top_k_descriptor{}, x, {x, {data_type{99}, {4}}}),
              errc::invalid_argument, {"unknown value 99"});
  check_error(lw::validate(lw::cumsum_descriptor{}, {data_type::int8, {4}, lw::quantization{0}}, x),
              errc::invalid_quantization, {"scale is 0"});

  const lw::any_workload w = make_index(lw::gather_descriptor{0}, {x, ids}, {x});
  runtime_test::bytes zeros(16);
  runtime_test::bytes out(16, std::byte{1});
  check_error(w.execute(zeros, out), errc::invalid_argument, {"1 input buffers"});
  check_error(w.execute({zeros, zeros}, {out.data(), 15}), errc::buffer_too_small, {"output"});
  check_error(w.execute({out, zeros}, out), errc::overlap, {"first input"});
  check_error(w.execute({zeros, zeros}, out, {1, 0}), errc::invalid_argument, {"no part"});
  CHECK((out == runtime_test::bytes(16, std::byte{1})));
}

TEST_CASE("braces make one info, or a list of them", "[index]") {
  const lw::tensor_info one{data_type::float32, {}};
  const lw::tensor_info eight{data_type::float32, {8}};
  require_ok(lw::validate(lw::cumsum_descriptor{}, {data_type::float32, {}}, {one}));
  require_ok(lw::validate(lw::cumsum_descriptor{}, {data_type::float32, {8}}, eight));
  require_ok(
      lw::validate(lw::binary_op::add, {{data_type::float32, {}}, eight}, {{eight.type, {8}}}));
}

TEST_CASE("index workloads report the bytes that they move", "[index]") {
  lw::profiler profiler;
  const lw::tensor_info table{data_type::float16, {100, 8}};
  const lw::tensor_info ids{data_type::int32, {3, 1}};
  const lw::tensor_info rows{data_type::float32, {3, 8}};
  const lw::tensor_info top{data_type::float32, {3, 1}};
  runtime_test::bytes a(1600);
  runtime_test::bytes b(12);
  runtime_test::bytes c(96);
  const auto gather = make_index(lw::gather_descriptor{0}, {table, ids}, {rows}, {&profiler});
  require_ok(gather.execute({a, b}, c));
  require_ok(
      make_index(lw::scatter_descriptor{-2}, {rows, ids}, {table}, {&profiler}).execute({c, b}, a));
  require_ok(
      make_index(lw::top_k_descriptor{}, {rows}, {top, ids}, {&profiler}).execute(c, {a, b}));
  require_ok(make_index(lw::cumsum_descriptor{}, {rows}, {rows}, {&profiler}).execute(c, c));
  std::ranges::fill(b, std::byte{100});
  check_error(gather.execute({a, b}, c), errc::out_of_bounds, {"place 0"});

  const std::vector<lw::workload_profile> seen = profiler.workloads();
  REQUIRE(seen.size() == 4);
  const char* const ops[] = {"gather(axis 0)", "scatter(axis -2)", "top_k", "cumsum"};
  const std::uint64_t bytes[] = {48 + 12 + 96, 96 + 12 + 48, 96 + 12 + 12, 96 + 96};
  for (std::size_t i = 0; i < 4; ++i) {
    CHECK(seen[i].op == ops[i]);
    CHECK(seen[i].host.calls == 1);
    CHECK(seen[i].host.bytes == bytes[i]);
  }
}

}  // namespace
}  // namespace index_test
