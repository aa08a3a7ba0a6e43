// Compares the device's bits with the CPU's, over all 2^32 float32 inputs.
#include "device.hpp"
#include "harness/arguments.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <exception>
#include <future>
#include <numeric>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace bench {
namespace {

constexpr const char* usage = R"(usage: lanewise-opencl-compare [--every N]

Runs each plain op and the narrow encoders on the device and on the CPU, over all float32 inputs,
and fails if any result differs by more than a NaN's sign and payload.

  --every N    take only every Nth block of 2^22 inputs
)";

constexpr std::size_t block = std::size_t{1} << 22;
constexpr std::size_t blocks = (std::uint64_t{1} << 32) / block;
constexpr lw::tensor_info floats{lw::data_type::float32, {block}};

struct contest {
  std::string name;
  lw::data_type type;
  lw::workload cpu;
  lw::opencl::workload gpu;
  std::atomic<std::uint64_t> inputs{0};
  std::atomic<std::uint64_t> differences{0};
  std::atomic<std::uint32_t> example{0};

  contest(const lw::opencl::context& device, lw::unary_op op, const lw::tensor_info& out)
      : name{op == lw::unary_op::identity ? std::string{"to "} + name_of(out.type) : name_of(op)},
        type{out.type},
        cpu{op, floats, out},
        gpu{device, op, floats, out} {
    must(gpu.status());
  }

  // `infinity` is the greatest magnitude that is not a NaN.
  template <class Bits>
  void compare(const std::byte* a, const std::byte* b, Bits infinity, std::uint32_t first) {
    const auto is_nan = [&](Bits x) { return (x & static_cast<Bits>(~Bits{}) >> 1) > infinity; };
    std::uint64_t count = 0;
    for (std::size_t i = 0; i < block; ++i) {
      Bits x;
      Bits y;
      std::memcpy(&x, a + i * sizeof(Bits), sizeof(Bits));
      std::memcpy(&y, b + i * sizeof(Bits), sizeof(Bits));
      if (x == y || (is_nan(x) && is_nan(y))) continue;
      if (count++ == 0) example = first + static_cast<std::uint32_t>(i);
    }
    differences += count;
    inputs += block;
  }
};

void sweep(const lw::opencl::context& device, std::deque<contest>& contests,
           std::atomic<std::uint64_t>& next, std::uint32_t every) {
  std::vector<std::uint32_t> x(block);
  std::vector<std::byte> expected(4 * block);
  std::vector<std::byte> got(4 * block);
  const device_memory in = allocate(device, 4 * block);
  const device_memory out = allocate(device, 4 * block);
  for (std::uint64_t index = next.fetch_add(every); index < blocks; index = next.fetch_add(every)) {
    std::iota(x.begin(), x.end(), static_cast<std::uint32_t>(index * block));
    upload(device, in, x.data(), 4 * block);
    for (contest& c : contests) {
      must(c.gpu.enqueue(in.get(), out.get()));
      must(clEnqueueReadBuffer(device.queue(), out.get(), CL_TRUE, 0, block * size_of(c.type),
                               got.data(), 0, nullptr, nullptr),
           "clEnqueueReadBuffer");
      must(c.cpu.execute(std::as_bytes(std::span{x}), expected));
      if (c.type == lw::data_type::float32) {
        c.compare<std::uint32_t>(expected.data(), got.data(), 0x7f800000, x[0]);
      } else if (c.type == lw::data_type::int8) {
        c.compare<std::uint8_t>(expected.data(), got.data(), 0xff, x[0]);
      } else {
        c.compare<std::uint16_t>(expected.data(), got.data(),
                                 c.type == lw::data_type::float16 ? 0x7c00 : 0x7f80, x[0]);
      }
    }
  }
}

int run(arguments words) {
  if (words.flag("--help")) return std::fputs(usage, stdout) < 0 ? 1 : 0;
  const std::uint32_t every = words.positive("--every", 1);
  if (!words.names().empty()) throw std::invalid_argument("unexpected argument; try --help");
  const lw::opencl::context device;
  must(device.status());
  std::printf("%s against %s\n", device.device().name.c_str(), lw::native::name);
  for (const std::string& s : device.device().weaker_promises()) std::puts(s.c_str());

  using enum lw::unary_op;
  std::deque<contest> contests;
  for (const lw::unary_op op : {abs, neg, exp, log, sqrt, rsqrt, sin, cos, ceil, square}) {
    contests.emplace_back(device, op, floats);
  }
  for (const lw::tensor_info& out :
       {lw::tensor_info{lw::data_type::float16, {block}},
        lw::tensor_info{lw::data_type::bfloat16, {block}},
        lw::tensor_info{lw::data_type::int8, {block}, lw::quantization{0.05f, -3}}}) {
    contests.emplace_back(device, identity, out);
  }

  std::atomic<std::uint64_t> next{0};
  std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] { sweep(device, contests, next, every); });
  }
  for (auto& worker : workers) worker.get();

  bool same = true;
  for (const contest& c : contests) {
    std::printf("%-12s %10llu inputs, %llu differ", c.name.c_str(),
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
