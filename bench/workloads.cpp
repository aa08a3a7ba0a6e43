// workload/: the run-time typed interface beside the typed one and Arm NN, the cost of making a
// workload, and two threads.
#include "build_info.hpp"
#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "ours/require.hpp"
#include "workloads_armnn.hpp"

#include <lanewise/workload.hpp>

#include <algorithm>
#include <thread>
#include <type_traits>
#include <vector>

namespace bench {
namespace {

namespace lw = lanewise;
using lw::data_type;
using lw::unary_op;

// Whether the output is still what it is now.
template <class T>
auto same_as_now(const buffer<T>& out) {
  return [out, wanted = std::vector(out.bytes().begin(), out.bytes().end())] {
    return std::ranges::equal(out.bytes(), wanted);
  };
}

// A Format is a quantization, or nothing.
template <class In, class Out, class Op, class... Format>
contest beside_typed(const lw::descriptor& what, const Op& op, data_type in_type,
                     data_type out_type, const Format&... format) {
  constexpr std::size_t size = 65536;
  const auto in = uniform<In>(size, 1, std::is_integral_v<In> ? 127 : 10);
  const buffer<Out> out(size);
  const auto from = lw::view(in.data(), {size}, format...);
  const auto to = [&] {
    if constexpr (std::is_integral_v<Out>)
      return lw::view(out.data(), {size}, format...);
    else
      return lw::view(out.data(), {size});
  }();
  const lw::tensor_info in_info{in_type, {size}, {format...}};
  const lw::tensor_info out_info{
      out_type, {size}, std::is_integral_v<Out> ? in_info.format : lw::tensor_format{}};
  const lw::workload w{what, in_info, out_info};
  require(lw::apply(op, from, to));

  contest c{lw::to_string(what) + ", " + lw::to_string(in_info) + " to " + lw::name_of(out_type),
            size, out.bytes()};
  c.add("workload", role::ours, [=] { require(w.execute(in.bytes(), out.bytes())); }).check =
      same_as_now(out);
  c.add("typed", role::yardstick, [=] { require(lw::apply(op, from, to)); });
  c.comparisons = {against("workload", "typed")};
  if constexpr (BENCH_HAVE_ARMNN) {
    if (const auto call =
            what.length() == 1 ? armnn_call(what.ops()[0].op, in_info, out_info) : nullptr) {
      c.add("Arm NN CpuRef", role::peer, [=] { call(in.data(), out.data()); });
      c.comparisons.push_back(against("workload", "Arm NN CpuRef"));
    }
  }
  return c;
}

template <class T, class Op, class... Format>
void add_equal_types(suite& all, unary_op which, Op op, data_type type, Format... format) {
  all.push_back({std::string{"workload/"} + lw::name_of(which) + "-" + lw::name_of(type),
                 [=] { return beside_typed<T, T>(which, op, type, type, format...); }});
}

// The cheapest op shows any overhead most, and exp stands for the rest.
template <class T, class... Format>
void add_abs_and_exp(suite& all, data_type type, Format... format) {
  add_equal_types<T>(all, unary_op::abs, lw::abs, type, format...);
  add_equal_types<T>(all, unary_op::exp, lw::exp, type, format...);
}

contest construction() {
  const auto make = [](const lw::descriptor& what, const lw::tensor_info& in,
                       const lw::tensor_info& out) {
    return [=] { require(lw::workload{what, in, out}.status()); };
  };
  const lw::tensor_info floats{data_type::float32, {1, 32, 128, 96}};
  const lw::tensor_info codes{data_type::int8, floats.shape, lw::quantization{0.05f, -3}};
  const lw::descriptor half = lw::slice_descriptor{{0, 0, 0, 48}, {-1, -1, -1, -1}};
  contest c{"making one workload of rank 4", 1};
  c.add("float32 exp", role::ours, make(unary_op::exp, floats, floats));
  c.add("float32 slice, neg", role::ours,
        make(half.then(unary_op::neg), floats, {data_type::float32, {1, 32, 128, 48}}));
  c.add("int8 exp", role::ours, make(unary_op::exp, codes, codes));
  const auto kept = std::make_shared<lw::any_workload>();
  c.add("assigning float32 exp", role::ours,
        [kept, w = lw::workload{unary_op::exp, floats, floats}] { *kept = w; });
  c.comparisons = {against("assigning float32 exp", "float32 exp")};
  return c;
}

contest one_element() {
  const auto in = uniform<float>(1, 1, 10);
  const buffer<float> out(1);
  const lw::tensor_info info{data_type::float32, {1, 1, 1}};
  const auto profiler = std::make_shared<lw::profiler>();
  const lw::workload quiet{unary_op::rsqrt, info, info};
  const lw::workload profiled{unary_op::rsqrt, info, info, {profiler.get()}};
  contest c{"rsqrt of one float32: the cost of a call", 1, out.bytes()};
  c.add("workload", role::ours, [=] { require(quiet.execute(in.bytes(), out.bytes())); });
  c.add("profiled", role::ours,
        [=, keep = profiler] { require(profiled.execute(in.bytes(), out.bytes())); });
  return c;
}

contest small_slice(std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t pitch = 50;
  const auto in = uniform<float>(static_cast<std::size_t>(rows * pitch), -1, 1);
  const buffer<float> out(static_cast<std::size_t>(rows * columns));
  const auto from = lw::strided_view(in.data(), {rows, columns}, {pitch, 1});
  const auto to = lw::view(out.data(), from.shape());
  const lw::tensor_info in_info{data_type::float32, from.shape(), {}, from.strides()};
  const lw::workload w{unary_op::neg, in_info, {data_type::float32, from.shape()}};
  require(lw::apply(lw::neg, from, to));

  contest c{"neg of a slice, " + lw::to_string(from), out.size(), out.bytes()};
  c.add("workload", role::ours, [=] { require(w.execute(in.bytes(), out.bytes())); }).check =
      same_as_now(out);
  c.add("typed", role::yardstick, [=] { require(lw::apply(lw::neg, from, to)); });
  c.comparisons = {against("workload", "typed")};
  return c;
}

contest two_threads() {
  constexpr std::size_t size = std::size_t{1} << 21U;
  const auto in = uniform<float>(size, -10, 10);
  const buffer<float> out(size);
  const lw::tensor_info info{data_type::float32, {size}};
  // Long enough that starting a thread does not count.
  lw::descriptor what;
  while (what.length() < 8) what = what.then(unary_op::sin);
  const lw::workload w{what, info, info};
  const auto run = [=](const lw::part& which) {
    require(w.execute(in.bytes(), out.bytes(), which));
  };
  run({});

  contest c{"sin, eight times over, on " + lw::to_string(info), size, out.bytes()};
  c.add("two threads", role::ours, [=] {
     std::thread second{std::cref(run), lw::part{1, 2}};
     run({0, 2});
     second.join();
   }).check = same_as_now(out);
  c.add("one thread", role::yardstick, [=] { run({}); });
  c.comparisons = {against("two threads", "one thread")};
  return c;
}

void add_workloads(suite& all) {
  const lw::quantization coarse{0.04f, 1};
  add_abs_and_exp<float>(all, data_type::float32);
  add_equal_types<float>(all, unary_op::sqrt, lw::sqrt, data_type::float32);
  add_equal_types<float>(all, unary_op::rsqrt, lw::rsqrt, data_type::float32);
  add_abs_and_exp<std::uint8_t>(all, data_type::uint8, coarse);
  add_equal_types<std::int8_t>(all, unary_op::rsqrt, lw::rsqrt, data_type::int8, coarse);
  add_abs_and_exp<lw::float16>(all, data_type::float16);
  add_abs_and_exp<lw::bfloat16>(all, data_type::bfloat16);
  add_abs_and_exp<std::int16_t>(all, data_type::int16, lw::quantization{0.04f});
  add_equal_types<std::int32_t>(all, unary_op::abs, lw::abs, data_type::int32);
  add_abs_and_exp<double>(all, data_type::float64);
  all.push_back({"workload/chain-float32", [] {
                   return beside_typed<float, float>(
                       lw::descriptor{{unary_op::clamp, 2, 9}}
                           .then(unary_op::log)
                           .then({unary_op::affine, 0.25, 1}),
                       lw::clamp(2, 9) | lw::log | lw::affine(0.25, 1), data_type::float32,
                       data_type::float32);
                 }});
  all.push_back({"workload/exp-int8-to-float32", [=] {
                   return beside_typed<std::int8_t, float>(unary_op::exp, lw::exp, data_type::int8,
                                                           data_type::float32, coarse);
                 }});
  all.push_back({"workload/construction", construction});
  all.push_back({"workload/one-element", one_element});
  all.push_back({"workload/small-4x32", [] { return small_slice(4, 32); }});
  all.push_back({"workload/small-5x40", [] { return small_slice(5, 40); }});
  all.push_back({"workload/two-threads", two_threads});
}

const group workloads_group{add_workloads};

}  // namespace
}  // namespace bench
