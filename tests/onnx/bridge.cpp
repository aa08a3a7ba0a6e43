// A shared library through which workloads.py makes and runs any workload. It compiles none itself,
// but takes those of the runtime tests.
#include "runtime/backends.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <sstream>
#include <string>
#include <vector>

namespace onnx_bridge {

namespace lw = lanewise;
using runtime_test::native_backend;

// As Tensor in workloads.py.
struct tensor {
  const char* type;
  std::byte* bytes;
  const std::int64_t* shape;
  const std::int64_t* strides;
  const float* scales;
  const std::int32_t* zero_points;
  std::size_t size, offset, rank, channels, axis;

  [[nodiscard]] lw::tensor_info info() const {
    constexpr auto ties = lw::rounding::ties_to_even;
    lw::tensor_format format;
    if (channels == 1) format = lw::quantization{*scales, *zero_points, ties};
    if (channels > 1)
      format =
          lw::per_axis{axis, std::span{scales, channels}, std::span{zero_points, channels}, ties};
    return {lw::data_type_named(type).value_or(lw::data_type{-1}), std::span{shape, rank}, format,
            std::span{strides, rank}, offset};
  }
};

// A name, and up to two numbers.
struct step {
  std::string name;
  double a = 0, b = 0;

  explicit step(const std::string& text) {
    std::string first, second;
    std::istringstream{text} >> name >> first >> second;
    a = std::strtod(first.c_str(), nullptr);
    b = std::strtod(second.c_str(), nullptr);
  }
};

// A step that is not elementwise must be the last.
static lw::any_workload make(const char* steps, const std::vector<lw::tensor_info>& in,
                             const std::vector<lw::tensor_info>& out) {
  const auto fold = [&](const auto& what) { return native_backend.make_fold(what, in, out[0]); };
  const auto index = [&](const auto& what) { return native_backend.make_index(what, in, out, {}); };
  lw::descriptor chain;
  std::istringstream list{steps};
  for (std::string text; std::getline(list, text, ',');) {
    const auto [name, a, b] = step{text};
    const auto axis = [number = a] { return static_cast<std::int64_t>(number); };
    if (name == "gather") return index(lw::gather_descriptor{axis()});
    if (name == "scatter") return index(lw::scatter_descriptor{axis()});
    if (name == "top_k") return index(lw::top_k_descriptor{});
    if (name == "cumsum") return index(lw::cumsum_descriptor{});
    if (name == "softmax") return fold(lw::softmax_descriptor{1, axis(), chain});
    if (name == "log_softmax") return fold(lw::log_softmax_descriptor{1, axis(), chain});
    if (name == "rms_norm") return fold(lw::rms_norm_descriptor{a, -1, chain});
    if (name == "layer_norm") return fold(lw::layer_norm_descriptor{a, -1, chain});
    if (name.starts_with("reduce_")) {
      const lw::reduce_op how = lw::reduce_op_named(name.substr(7)).value_or(lw::reduce_op{-1});
      return fold(lw::reduce_descriptor{how, chain});
    }
    if (name == "where") {
      chain = chain.then(lw::where_descriptor{});
    } else if (const auto binary = lw::binary_op_named(name)) {
      chain = chain.then(*binary);
    } else if (!name.empty()) {
      const lw::unary_op op = lw::unary_op_named(name).value_or(lw::unary_op{-1});
      const lw::unary_descriptor by_count[] = {{op}, {op, a}, {op, a, b}};
      chain = chain.then(by_count[lw::parameter_count(op)]);
    }
  }
  return native_backend.make(chain, in, out[0], {});
}

// The tensors are the inputs and then the outputs. It gives the status's message.
extern "C" const char* run_workload(const char* steps, const tensor* tensors, int inputs,
                                    int outputs) {
  std::vector<lw::tensor_info> in, out;
  std::vector<std::span<const std::byte>> from;
  std::vector<std::span<std::byte>> to;
  for (int i = 0; i < inputs + outputs; ++i) {
    (i < inputs ? in : out).push_back(tensors[i].info());
    if (i < inputs) {
      from.emplace_back(tensors[i].bytes, tensors[i].size);
    } else {
      to.emplace_back(tensors[i].bytes, tensors[i].size);
    }
  }
  static std::string message;
  message = make(steps, in, out).execute(from, to).message();
  return message.c_str();
}

}  // namespace onnx_bridge
