// Threads belong to the caller: each OpenMP thread runs its own part of one workload.
#include <lanewise/workload.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <span>
#include <thread>
#include <vector>

namespace lw = lanewise;

namespace {

lw::status execute_in_parallel(const lw::any_workload& w, std::span<const std::byte> in,
                               std::span<std::byte> out, unsigned parts) {
  lw::status result;
#pragma omp parallel for
  for (unsigned i = 0; i < parts; ++i) {
    const lw::status s = w.execute(in, out, lw::part{i, parts});
#pragma omp critical
    result.update(s);
  }
  return result;
}

}  // namespace

int main() {
  // The sines of a rotary embedding's angles.
  const lw::tensor_info angles{lw::data_type::float32, {4096, 48}};
  std::vector<float> x(static_cast<std::size_t>(angles.shape.elements()));
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i) / 48;
  std::vector<float> alone(x.size());
  std::vector<float> together(x.size());

  lw::profiler profiler;
  const lw::workload one{lw::unary_op::sin, angles, angles, {&profiler, "one thread"}};
  const lw::workload many{lw::unary_op::sin, angles, angles, {&profiler, "in parts"}};
  const auto in = std::as_bytes(std::span{x});
  const unsigned parts = std::max(2U, std::thread::hardware_concurrency());
  lw::status s;
  for (int round = 0; round < 20; ++round) {
    s.update(one.execute(in, std::as_writable_bytes(std::span{alone})));
    s.update(execute_in_parallel(many, in, std::as_writable_bytes(std::span{together}), parts));
  }
  std::fputs(profiler.summary().c_str(), stdout);
  const bool same = together == alone;
  std::printf("%u parts: %s, %s results\n", parts, s.message().c_str(),
              same ? "the same" : "different");
  return s.ok() && same ? 0 : 1;
}
