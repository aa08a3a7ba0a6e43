// Against Arm NN's reference back end, by way of the example's conversions.
#include "../../examples/armnn/from_armnn.hpp"
#include "runtime/armnn_layer.hpp"
#include "runtime/fixture.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>

namespace runtime_test {
namespace {

using armnn::DataType;
using armnn::UnaryOperation;

constexpr std::pair<DataType, const char*> armnn_types[] = {
    {DataType::Float32, "Float32"},   {DataType::Float16, "Float16"},
    {DataType::BFloat16, "BFloat16"}, {DataType::QAsymmU8, "QAsymmU8"},
    {DataType::QAsymmS8, "QAsymmS8"}, {DataType::QSymmS8, "QSymmS8"},
    {DataType::QSymmS16, "QSymmS16"}, {DataType::Signed32, "Signed32"},
    {DataType::Boolean, "Boolean"}};

armnn::TensorInfo armnn_info(const armnn::TensorShape& extents, DataType type, float scale,
                             int zero_point) {
  if (!armnn::IsQuantizedType(type)) return {extents, type};
  if (type == DataType::QSymmS16) return {extents, type, scale / 128, 0};
  return {extents, type, scale, type == DataType::QSymmS8 ? 0 : zero_point};
}

// How many representable values lie between two results.
std::int64_t steps_apart(data_type type, const bytes& a, const bytes& b, std::size_t i) {
  if (type >= data_type::int8)
    return std::llround(std::abs(stored_value(type, a, i) - stored_value(type, b, i)));
  const auto bits = [&](const bytes& data) -> std::int64_t {
    return type == data_type::float32 ? element<std::uint32_t>(data, i)
                                      : element<std::uint16_t>(data, i);
  };
  return std::abs(bits(a) - bits(b));
}

// Nothing if Arm NN lacks the layer, else the greatest difference.
template <class Descriptor>
std::optional<std::int64_t> difference(const Descriptor& descriptor, const armnn::TensorInfo& in,
                                       const armnn::TensorInfo& out, const bytes& data) {
  std::optional<armnn_layer> layer;
  try {
    layer.emplace(descriptor, in, out);
  } catch (const std::domain_error&) {
    return std::nullopt;
  }
  bytes theirs(out.GetNumBytes());
  layer->run(data.data(), theirs.data());
  const bytes ours =
      result_of<std::byte>(make(from_armnn::convert(descriptor), from_armnn::tensor{in}.info(),
                                from_armnn::tensor{out}.info()),
                           data);
  REQUIRE(ours.size() == theirs.size());
  std::int64_t worst = 0;
  for (std::size_t i = 0; i < out.GetNumElements(); ++i)
    worst = std::max(worst, steps_apart(from_armnn::convert(out.GetDataType()), ours, theirs, i));
  return worst;
}

// Every 8- and 16-bit value, or a sample of wider ones, less those that would give NaN.
bytes inputs_for(UnaryOperation op, const armnn::TensorInfo& info) {
  const data_type type = from_armnn::convert(info.GetDataType());
  const std::size_t size = lw::size_of(type);
  const bool root = op == UnaryOperation::Sqrt || op == UnaryOperation::Rsqrt;
  support::random random{5};
  bytes data = sample(type, info.GetNumElements(), random);
  for (std::size_t i = 0; i < info.GetNumElements(); ++i) {
    if (size <= 2) std::memcpy(&data[i * size], &i, size);
    const auto is_fit = [&] {
      const double x = stored_value(type, data, i) - info.GetQuantizationOffset();
      // Arm NN takes Signed32 through float32, and casts back with no check of the range.
      if (type == data_type::int32 && op != UnaryOperation::Sqrt &&
          (std::abs(x) > 0x1p24 || (op == UnaryOperation::Exp && x > 16) ||
           (op == UnaryOperation::Rsqrt && x == 0))) {
        return false;
      }
      return root ? x >= 0 : !std::isnan(x);
    };
    while (!is_fit()) std::memcpy(&data[i * size], sample(type, 1, random).data(), size);
  }
  return data;
}

TEST_CASE("ElementwiseUnary agrees with Arm NN", "[armnn]") {
  for (const auto op : {UnaryOperation::Abs, UnaryOperation::Neg, UnaryOperation::Sqrt,
                        UnaryOperation::Exp, UnaryOperation::Rsqrt}) {
    std::string compared;
    for (const auto& [type, name] : armnn_types) {
      if (type == DataType::Boolean) continue;
      // The scales of abs and neg make every other result a tie.
      const auto in = armnn_info({256, 256}, type, 0.03125f, 20);
      const auto out =
          armnn_info({256, 256}, type, op == UnaryOperation::Sqrt ? 0.011f : 0.0625f, 77);
      const auto worst =
          difference(armnn::ElementwiseUnaryDescriptor{op}, in, out, inputs_for(op, in));
      if (!worst) continue;
      compared += std::string{name} + " ";
      const bool exact = op != UnaryOperation::Exp && op != UnaryOperation::Rsqrt;
      INFO(armnn::GetUnaryOperationAsCString(op) << " on " << name);
      CHECK(*worst <= (exact ? 0 : in.IsQuantized() ? 1 : 2));
    }
    CHECK(compared == "Float32 Float16 BFloat16 QAsymmU8 QAsymmS8 QSymmS16 Signed32 ");
  }
}

TEST_CASE("Arm NN rounds a Signed32 above 2^24, which lanewise keeps", "[armnn]") {
  const armnn::TensorInfo info{{1}, DataType::Signed32};
  const std::vector<std::int32_t> x{-16777217};
  std::int32_t theirs = 0;
  armnn_layer{armnn::ElementwiseUnaryDescriptor{UnaryOperation::Abs}, info, info}.run(x.data(),
                                                                                      &theirs);
  const from_armnn::tensor ours{info};
  CHECK(theirs == 16777216);
  CHECK(result_of<std::int32_t>(make(unary_op::abs, ours.info(), ours.info()), x)[0] == 16777217);
}

TEST_CASE("Slice agrees with Arm NN", "[armnn]") {
  support::random random{6};
  std::string compared;
  for (const auto& [type, name] : armnn_types) {
    int agreed = 0;
    for (unsigned round = 0; round < 8; ++round) {
      std::vector<unsigned> extents;
      armnn::SliceDescriptor slice;
      for (unsigned axis = 0; axis <= round % 4; ++axis) {
        extents.push_back(static_cast<unsigned>(random.between(1, 9)));
        slice.m_Begin.push_back(static_cast<unsigned>(random.between(0, extents.back() - 1)));
        slice.m_Size.push_back(
            static_cast<unsigned>(random.between(1, extents.back() - slice.m_Begin.back())));
      }
      const auto in = armnn_info({round % 4 + 1, extents.data()}, type, 0.5f, 3);
      const auto out = armnn_info({round % 4 + 1, slice.m_Size.data()}, type, 0.5f, 3);
      const bytes data = sample(from_armnn::convert(type), in.GetNumElements(), random);
      const auto worst = difference(slice, in, out, data);
      if (!worst) break;
      agreed += *worst == 0 ? 1 : 0;
    }
    if (agreed != 0) compared += std::string{name} + ":" + std::to_string(agreed) + " ";
  }
  CHECK(compared == "Float32:8 Float16:8 BFloat16:8 QAsymmU8:8 QAsymmS8:8 QSymmS16:8 ");
}

TEST_CASE("Arm NN's per-axis scales and scalars convert", "[armnn]") {
  const from_armnn::tensor weights{{{2, 2}, DataType::QSymmS8, std::vector{2.0f, 0.5f}, 1}};
  const auto w = make(unary_op::neg, weights.info(), {data_type::float32, {2, 2}});
  CHECK(result_of<float>(w, std::vector<std::int8_t>{1, 2, 3, 4}) ==
        std::vector<float>{-2, -1, -6, -2});
  const armnn::TensorInfo one{armnn::TensorShape{armnn::Dimensionality::Scalar}, DataType::Float32};
  CHECK(from_armnn::tensor{one}.info().shape.rank() == 0);
}

}  // namespace
}  // namespace runtime_test
