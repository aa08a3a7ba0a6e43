// Compares the device's bits with the CPU's, over all 2^32 float32 inputs.
#include "device.hpp"
#include "harness/arguments.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <exception>
#include <future>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace bench {
namespace {

constexpr const char* usage = R"(usage: lanewise-opencl-compare [--every N]

Runs each plain op and the narrow encoders on the device and on the CPU, over all float32 inputs,
and fails if any result differs by more than a NaN's sign and payload. The right-hand side of a
binary op is a scrambling of the left.

  --every N    take only every Nth block of 2^22 inputs
)";

constexpr std::size_t block = std::size_t{1} << 22;
constexpr std::size_t blocks = (std::uint64_t{1} << 32) / block;
constexpr lw::tensor_info floats{lw::data_type::float32, {block}};

struct contest {
  std::string name;
  lw::data_type type;
  std::vector<lw::tensor_info> sides;
  lw::workload cpu;
  lw::opencl::workload gpu;
  std::atomic<std::uint64_t> inputs{0};
  std::atomic<std::uint64_t> differences{0};
  std::atomic<std::uint32_t> example{0};

  contest(const lw::opencl::context& device, std::string label, const lw::descriptor& what,
          const lw::tensor_info& out = floats)
      : name{std::move(label)},
        type{out.type},
        sides(static_cast<std::size_t>(what.inputs()), floats),
        cpu{what, sides, out},
        gpu{device, what, sides, out} {
    must(gpu.status());
  }

  template <class T>
  void compare(const std::byte* a, const std::byte* b, std::uint32_t first) {
    const auto is_nan = [](const std::byte* element) {
      return std::isnan(static_cast<float>(lw::detail::read_element<T>(element)));
    };
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < block; ++i, a += sizeof(T), b += sizeof(T)) {
      if (std::memcmp(a, b, sizeof(T)) == 0 || (is_nan(a) && is_nan(b))) continue;
      if (count++ == 0) example = first + static_cast<std::uint32_t>(i);
    }
    differences += count;
    inputs += block;
  }
};

void sweep(const lw::opencl::context& device, std::deque<contest>& contests,
           std::atomic<std::uint64_t>& next, std::uint32_t every) {
  std::vector<std::uint32_t> x(2 * block);  // the left-hand sides, then the right
  std::vector<std::byte> expected(4 * block);
  std::vector<std::byte> got(4 * block);
  const device_memory in = allocate(device, 8 * block);
  const device_memory out = allocate(device, 4 * block);
  const lw::opencl::buffer on_device[] = {in.get(), {in.get(), 4 * block}};
  const std::span<const std::byte> on_host[] = {std::as_bytes(std::span{x}.first(block)),
                                                std::as_bytes(std::span{x}.last(block))};
  for (std::uint64_t index = next.fetch_add(every); index < blocks; index = next.fetch_add(every)) {
    for (std::size_t i = 0; i < block; ++i) {
      x[i] = static_cast<std::uint32_t>(index * block + i);
      x[block + i] = x[i] * 0x9e3779b1U;
    }
    upload(device, in, x.data(), 8 * block);
    for (contest& c : contests) {
      must(c.gpu.enqueue(std::span{on_device, c.sides.size()}, out.get()));
      must(clEnqueueReadBuffer(device.queue(), out.get(), CL_TRUE, 0, block * size_of(c.type),
                               got.data(), 0, nullptr, nullptr),
           "clEnqueueReadBuffer");
      must(c.cpu.execute(std::span{on_host, c.sides.size()}, expected));
      lw::detail::visit_type(c.type, [&]<class T>(std::type_identity<T>) {
        c.compare<T>(expected.data(), got.data(), x[0]);
      });
    }
  }
}

std::deque<contest> all_contests(const lw::opencl::context& device) {
  using lw::data_type;
  std::deque<contest> contests;
  for (const std::string_view name : lw::detail::unary_op_names) {
    const lw::unary_op op = lw::unary_op_named(name).value();
    if (name.starts_with("fast_") || op == lw::unary_op::logical_not) continue;
    const lw::unary_descriptor forms[] = {op, {op, 0.3}, {op, -0.3, 1.7}};
    contests.emplace_back(device, std::string{name}, forms[lw::parameter_count(op)]);
  }
  for (const char* const name : lw::detail::binary_op_names) {
    if (std::string_view{name}.starts_with("bitwise")) continue;  // they take no floats
    contests.emplace_back(device, name, lw::binary_op_named(name).value());
  }
  for (const data_type type : {data_type::float16, data_type::bfloat16, data_type::float8_e4m3,
                               data_type::float8_e5m2, data_type::uint32, data_type::int8}) {
    lw::tensor_info out{type, {block}};
    if (type == data_type::int8) out.format = lw::quantization{0.05f, -3};
    contests.emplace_back(device, std::string{"to "} + lw::name_of(type), lw::unary_op::identity,
                          out);
  }
  return contests;
}

int run(arguments words) {
  if (words.flag("--help")) return std::fputs(usage, stdout) < 0 ? 1 : 0;
  const std::uint32_t every = words.positive("--every", 1);
  if (!words.names().empty()) throw std::invalid_argument("unexpected argument; try --help");
  const lw::opencl::context device;
  must(device.status());
  std::printf("%s against %s\n", device.device().name.c_str(), lw::native::name);
  for (const std::string& s : device.device().weaker_promises()) std::puts(s.c_str());

  std::deque<contest> contests = all_contests(device);
  std::atomic<std::uint64_t> next{0};
  std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] { sweep(device, contests, next, every); });
  }
  for (auto& worker : workers) worker.get();

  bool same = true;
  for (const contest& c : contests) {
    std::printf("%-18s %10llu inputs, %llu differ", c.name.c_str(),
                static_cast<unsigned long long>(c.inputs),
                static_cast<unsigned long long>(c.differences));
    std::printf(c.differences == 0 ? "\n" : ", such as 0x%08x\n", c.example.load());
    same = same && c.differences == 0;
  }
  return same ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run({argc, argv});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lanewise-opencl-compare: %s\n", error.what());
    return 2;
  }
}
