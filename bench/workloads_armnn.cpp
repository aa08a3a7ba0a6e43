#include "workloads_armnn.hpp"

#include "../examples/armnn/from_armnn.hpp"
#include "runtime/armnn_layer.hpp"

#include <memory>
#include <optional>

namespace bench {
namespace {

std::optional<armnn::TensorInfo> to_armnn(const lanewise::tensor_info& info) {
  using enum armnn::DataType;
  const lanewise::quantization* const q = info.format.per_tensor();
  for (const auto type : {Float32, Float16, QAsymmU8, QAsymmS8, QSymmS16}) {
    if (from_armnn::convert(type) != info.type) continue;
    const armnn::TensorShape flat{static_cast<unsigned>(info.shape.elements())};
    if (q != nullptr) return {{flat, type, q->scale, static_cast<int>(q->zero_point)}};
    if (!armnn::IsQuantizedType(type)) return {{flat, type}};
  }
  return std::nullopt;
}

}  // namespace

std::function<void(const void*, void*)> armnn_call(lanewise::unary_op op,
                                                   const lanewise::tensor_info& in,
                                                   const lanewise::tensor_info& out) {
  using enum armnn::UnaryOperation;
  const auto from = to_armnn(in);
  const auto to = to_armnn(out);
  for (const armnn::ElementwiseUnaryDescriptor theirs : {Abs, Exp, Neg, Rsqrt, Sqrt}) {
    if (from_armnn::convert(theirs).op != op || !from || !to || in.type != out.type) continue;
    const auto layer = std::make_shared<runtime_test::armnn_layer>(theirs, *from, *to);
    return [layer](const void* x, void* y) { layer->run(x, y); };
  }
  return {};
}

}  // namespace bench
