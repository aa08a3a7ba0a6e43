// Times workloads on tensors that stay on the device.
#include "device.hpp"
#include "harness/arguments.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <iostream>
#include <string>
#include <variant>
#include <vector>

namespace bench {
namespace {

constexpr const char* usage = R"(usage: lanewise-opencl-bench [--mib N] [--serve] [WORD...]

Times the cases whose names hold one of the words, or all, beside a copy by the driver.

  --mib N    the size of an input in MiB, a multiple of 16; by default 1024
  --serve    read names of cases, and answer each with seconds a run and bytes moved;
             versus_torch.py uses this
)";

using lw::data_type;
using lw::unary_op;

constexpr int runs_per_batch = 20;
constexpr int batches = 7;

struct bench_case {
  std::string name;
  std::variant<lw::descriptor, lw::fold_descriptor> what;
  std::vector<lw::tensor_info> in;
  lw::tensor_info out;
  float lowest = -8;  // float inputs are uniform from here to 8

  // Of the first input, only what a slice leaves counts.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = static_cast<std::size_t>(out.shape.elements()) * size_of(out.type);
    const auto* const chain = std::get_if<lw::descriptor>(&what);
    for (const lw::tensor_info& t : in) {
      const lw::shape& read =
          chain != nullptr && chain->range_slice() != nullptr ? out.shape : t.shape;
      sum += static_cast<std::size_t>(read.elements()) * size_of(t.type);
    }
    return sum;
  }
};

void add_unary(std::vector<bench_case>& cases, std::size_t bytes) {
  using enum unary_op;
  for (const data_type type : {data_type::float32, data_type::float16, data_type::int8}) {
    lw::tensor_info row{type, {bytes / size_of(type)}};
    if (type == data_type::int8) row.format = lw::quantization{0.05f, -3};
    const std::string suffix = std::string{" "} + name_of(type);
    for (const unary_op op : {abs, neg, exp, log, sqrt, rsqrt, sin, log1p, log2, log10}) {
      cases.push_back({name_of(op) + suffix, op, {row}, row, 0.01f});
    }
    for (const lw::unary_descriptor& op :
         std::initializer_list<lw::unary_descriptor>{relu,
                                                     {leaky_relu, 0.01},
                                                     tanh,
                                                     sigmoid,
                                                     erf,
                                                     expm1,
                                                     exp2,
                                                     silu,
                                                     gelu,
                                                     gelu_tanh,
                                                     softplus,
                                                     {elu, 1},
                                                     hard_sigmoid,
                                                     hard_swish}) {
      cases.push_back({name_of(op.op) + suffix, op, {row}, row});
    }
    cases.push_back({"signed-log" + suffix, log, {row}, row});
  }
}

// On [32768, 4096], and transposes of [8192, 8192], unless --mib says less.
void add_matrices(std::vector<bench_case>& cases, std::size_t bytes) {
  using lw::binary_op;
  for (const data_type type : {data_type::float32, data_type::float16}) {
    const auto add = [&](const char* name, const decltype(bench_case::what)& what,
                         const std::vector<lw::tensor_info>& in, const lw::tensor_info& out) {
      cases.push_back({std::string{name} + ' ' + name_of(type), what, in, out});
    };
    const lw::tensor_info matrix{type, {bytes >> 15, 4096}};
    const lw::tensor_info row{type, {4096}};
    const lw::tensor_info column{type, {bytes >> 15, 1}};
    add("add", binary_op::add, {matrix, matrix}, matrix);
    add("bias-add", binary_op::add, {matrix, row}, matrix);
    add("scale-rows", binary_op::mul, {matrix, column}, matrix);
    add("swiglu", lw::descriptor{unary_op::silu}.then(binary_op::mul), {matrix, matrix}, matrix);
    add("pow", binary_op::pow, {matrix, matrix}, matrix);
    cases.back().lowest = 0.01f;

    const lw::reduce_descriptor sum{lw::reduce_op::sum};
    add("softmax", lw::softmax_descriptor{}, {matrix}, matrix);
    add("log_softmax", lw::log_softmax_descriptor{}, {matrix}, matrix);
    add("rms_norm", lw::rms_norm_descriptor{1e-5}, {matrix, row}, matrix);
    add("layer_norm", lw::layer_norm_descriptor{1e-5}, {matrix, row, row}, matrix);
    add("row-sums", sum, {matrix}, column);
    add("column-sums", sum, {matrix}, {type, {1, 4096}});
    add("whole-sum", sum, {matrix}, {type, {1, 1}});
    add("argmax", lw::reduce_descriptor{lw::reduce_op::argmax}, {matrix},
        {data_type::int64, column.shape});
    add("matrix-vector", lw::reduce_descriptor{lw::reduce_op::sum, binary_op::mul}, {matrix, row},
        column);
    for (const std::size_t length : {128U, 131072U}) {
      const lw::tensor_info rows{type, {bytes / 8 / length, length}};
      add(length == 128 ? "softmax-128" : "softmax-131072", lw::softmax_descriptor{}, {rows}, rows);
    }

    const lw::shape square{bytes >> 17, 8192};
    add("transpose", lw::descriptor{}, {{type, square, {}, {1, square[0]}}}, {type, square});
  }
}

void add_slices(std::vector<bench_case>& cases, std::size_t bytes) {
  const auto add_slice = [&](const std::string& name, const lw::descriptor& what, data_type from,
                             data_type to, const lw::shape& whole) {
    lw::shape part;
    must(lw::output_shape(what, whole, part));
    cases.push_back({name + ' ' + name_of(from), what, {{from, whole}}, {to, part}});
  };
  const lw::shape packed{bytes >> 24, 1024, 3072};
  const lw::descriptor third = lw::range_slice_descriptor{lw::all, lw::all, {1024, 2048}};
  for (const data_type type : {data_type::float32, data_type::float16, data_type::uint8}) {
    add_slice("third", third, type, type, packed);
  }
  add_slice("third-exp-half", third.then(unary_op::exp), data_type::float32, data_type::float16,
            packed);
  add_slice("odd-third", lw::range_slice_descriptor{lw::all, lw::all, {1023, 2047}},
            data_type::uint8, data_type::uint8, packed);
  add_slice("rgb", lw::range_slice_descriptor{lw::all, {0, 3}}, data_type::uint8, data_type::uint8,
            {bytes / 4, 4});
}

class rig {
 public:
  explicit rig(std::size_t bytes) : bytes_{bytes} {
    must(device_.status());
    in_ = allocate(device_, bytes);
    others_ = allocate(device_, bytes);
    out_ = allocate(device_, bytes);
  }

  [[nodiscard]] const std::string& name() const { return device_.device().name; }

  double time_copy() {
    return time([&] {
      must(clEnqueueCopyBuffer(device_.queue(), in_.get(), out_.get(), 0, 0, bytes_, 0, nullptr,
                               nullptr),
           "clEnqueueCopyBuffer");
    });
  }

  double time_case(const bench_case& c) {
    fill(c.in[0].type, c.lowest);
    const auto w = std::visit(
        [&](const auto& what) { return lw::opencl::workload{device_, what, c.in, c.out}; }, c.what);
    std::vector<lw::opencl::buffer> in(c.in.size(), others_.get());
    in[0] = in_.get();
    return time([&] { must(w.enqueue(in, out_.get())); });
  }

 private:
  // Seconds for one run, by the host's clock over a batch, after one run to warm up.
  template <class Run>
  double time(const Run& run) {
    run();
    must(device_.finish());
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < runs_per_batch; ++i) run();
    must(device_.finish());
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    return elapsed.count() / runs_per_batch;
  }

  // Repeats a random row over all inputs. Bytes take all their values.
  void fill(data_type type, float lowest) {
    if (std::pair{type, lowest} == content_) return;
    content_ = {type, lowest};
    const bool is_byte = size_of(type) == 1;
    const float low = is_byte ? 0 : lowest;
    const float range = is_byte ? 256 : 8 - lowest;
    std::vector<float> row(1 << 20);
    support::random rng{1};
    for (float& x : row) x = low + range * static_cast<float>(rng.bits() >> 8) * 0x1p-24f;
    upload(device_, out_, row.data(), 4 * row.size());
    const lw::shape shape{bytes_ / size_of(type) / row.size(), row.size()};
    const lw::opencl::workload repeat{device_,
                                      unary_op::identity,
                                      {data_type::float32, shape, {}, {0, 1}},
                                      {is_byte ? data_type::uint8 : type, shape}};
    must(repeat.enqueue(out_.get(), in_.get()));
    must(repeat.enqueue(out_.get(), others_.get()));
  }

  lw::opencl::context device_;
  std::size_t bytes_;
  device_memory in_;
  device_memory others_;  // the inputs after the first
  device_memory out_;
  std::pair<data_type, float> content_{data_type::boolean, 0};
};

void serve(rig& device, const std::vector<bench_case>& cases, std::size_t bytes) {
  std::cout << device.name() << '\n';
  for (std::string name; std::getline(std::cin, name);) {
    const auto found = std::ranges::find(cases, name, &bench_case::name);
    if (name == "copy") {
      std::cout << device.time_copy() << ' ' << 2 * bytes << '\n';
    } else if (found != cases.end()) {
      std::cout << device.time_case(*found) << ' ' << found->bytes() << '\n';
    } else {
      throw std::invalid_argument("there is no case '" + name + "'");
    }
  }
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

int run(arguments words) {
  if (words.flag("--help")) return std::fputs(usage, stdout) < 0 ? 1 : 0;
  const std::uint32_t mib = words.positive("--mib", 1024);
  if (mib % 16 != 0) throw std::invalid_argument("--mib needs a multiple of 16");
  const std::size_t bytes = std::size_t{mib} << 20;
  const bool serves = words.flag("--serve");
  const std::vector<std::string>& wanted = words.names();
  std::vector<bench_case> cases;
  add_unary(cases, bytes);
  add_matrices(cases, bytes);
  add_slices(cases, bytes);
  std::erase_if(cases, [&](const bench_case& c) {
    return !wanted.empty() && std::ranges::none_of(wanted, [&](const std::string& word) {
      return c.name.find(word) != std::string::npos;
    });
  });
  if (cases.empty()) throw std::invalid_argument("no case has such a name");
  rig device{bytes};
  if (serves) {
    serve(device, cases, bytes);
    return 0;
  }

  std::printf("%s\n%-24s %8s %8s\n", device.name().c_str(), "case", "GB/s", "of copy");
  for (const bench_case& c : cases) {
    std::vector<double> speeds;
    std::vector<double> shares;
    for (int i = 0; i < batches; ++i) {
      speeds.push_back(static_cast<double>(c.bytes()) / device.time_case(c));
      shares.push_back(speeds.back() / (2 * static_cast<double>(bytes) / device.time_copy()));
    }
    std::printf("%-24s %8.1f %8.2f\n", c.name.c_str(), median(speeds) / 1e9, median(shares));
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run({argc, argv});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lanewise-opencl-bench: %s\n", error.what());
    return 2;
  }
}
