#include "versus_cpu.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace opencl_tests {
namespace {

using raw_bytes = std::vector<std::byte>;

// Quantized tensors count as their stored integers.
template <class From, class To>
void convert(data_type from, const std::vector<From>& in, data_type to, std::vector<To>& out) {
  const lw::shape row{in.size() * sizeof(From) / size_of(from)};
  require_ok(lw::workload{unary_op::identity, {from, row}, {to, row}}.execute(
      std::as_bytes(std::span{in}), std::as_writable_bytes(std::span{out})));
}

raw_bytes random_content(support::random& rng, data_type type, std::size_t bytes, content values) {
  constexpr double inf = std::numeric_limits<double>::infinity();
  constexpr double special[] = {0, -0.0, 1, -1, 2, 0.5, -3, inf, -inf, NAN};
  const std::size_t size = size_of(type);
  std::vector<double> numbers(bytes / size);
  for (double& x : numbers) {
    x = rng.with_exponent(-3, 3) * (1 + 0x1p-60 * rng.bits());
    if (values == content::hard && rng.one_in(4)) x = rng.pick(special);
    if (values == content::hard && rng.one_in(4)) x = rng.with_exponent(-40, 62);
  }
  raw_bytes stored(bytes);
  convert(data_type::float64, numbers, type, stored);
  const bool may_be_tiny = device().device().keeps_subnormals;
  for (std::size_t at = 0; at < bytes && values == content::hard && may_be_tiny; at += size) {
    const std::uint64_t bits = rng.bits64();
    if (rng.one_in(4)) std::memcpy(&stored[at], &bits, size);
  }
  return stored;
}

void check_same(data_type type, const raw_bytes& got, const raw_bytes& wanted) {
  const std::size_t size = size_of(type);
  std::vector<double> x(got.size() / size);
  std::vector<double> y(x.size());
  convert(type, got, data_type::float64, x);
  convert(type, wanted, data_type::float64, y);
  const bool flushes = !device().device().keeps_subnormals;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::memcmp(&got[i * size], &wanted[i * size], size) == 0 ||
        (std::isnan(x[i]) && std::isnan(y[i])) ||
        (flushes && std::abs(x[i]) + std::abs(y[i]) < 0x1p-125)) {
      continue;
    }
    FAIL(name_of(type) << " element " << i << " is " << std::hexfloat << x[i] << ", and on the CPU "
                       << y[i]);
  }
  SUCCEED();
}

}  // namespace

lw::tensor_info laid_out(data_type type, const support::layout& where,
                         const lw::tensor_format& format) {
  const support::indices offsets = where.offsets();
  return {type, where.shape, format, where.strides,
          offsets.empty() ? 0 : -std::ranges::min(offsets)};
}

// NOLINTNEXTLINE(misc-no-recursion): once, with tamer values
void compare(const lw::any_workload& cpu, const ocl::workload& gpu, const infos& in,
             const infos& out, content values, const ocl::context& where) {
  require_ok(cpu.status());
  if (!device().device().has_double &&
      gpu.status().message().find("cl_khr_fp64") != std::string::npos) {
    return;
  }
  require_ok(gpu.status());

  support::random rng{cpu.input_bytes()};
  std::vector<raw_bytes> inputs;
  std::vector<raw_bytes> outputs;
  std::vector<owned<cl_mem>> memories;
  std::vector<ocl::buffer> buffers;
  const auto add = [&](std::vector<raw_bytes>& side, data_type type, std::size_t bytes) {
    side.push_back(random_content(rng, type, bytes, values));
    memories.push_back(bytes == 0 ? nullptr : upload(side.back(), where));
    buffers.emplace_back(memories.back().get());
  };
  for (const auto& t : in) add(inputs, t.type, cpu.input_bytes(static_cast<int>(inputs.size())));
  for (const auto& t : out)
    add(outputs, t.type, cpu.output_bytes(static_cast<int>(outputs.size())));

  const std::span<const ocl::buffer> all{buffers};
  require_ok(gpu.enqueue(all.first(in.size()), all.last(out.size())));
  const lw::status s =
      cpu.execute(std::vector<std::span<const std::byte>>{inputs.begin(), inputs.end()},
                  std::vector<std::span<std::byte>>{outputs.begin(), outputs.end()});
  // Only the host can see that double would change a 64-bit integer.
  if (s.code() == errc::overflow && values == content::hard)
    return compare(cpu, gpu, in, out, content::ordinary, where);
  require_ok(s);
  for (std::size_t i = 0; i < out.size(); ++i) {
    if (outputs[i].empty()) continue;
    check_same(out[i].type,
               download<std::byte>(memories[in.size() + i], outputs[i].size(), 0, where),
               outputs[i]);
  }
}

}  // namespace opencl_tests
