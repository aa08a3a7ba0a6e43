// Turns Arm NN's tensor infos and descriptors into lanewise's. Copy it into your engine.
#pragma once

#include <lanewise/runtime/descriptor.hpp>
#include <lanewise/runtime/tensor_info.hpp>

#include <armnn/Descriptors.hpp>
#include <armnn/Tensor.hpp>
#include <armnn/TypesUtils.hpp>

#include <string>
#include <vector>

namespace from_armnn {

// What has no counterpart becomes an unknown value, which lanewise::validate refuses.
inline lanewise::data_type convert(armnn::DataType type) {
  switch (type) {
    case armnn::DataType::Float32:
      return lanewise::data_type::float32;
    case armnn::DataType::Float16:
      return lanewise::data_type::float16;
    case armnn::DataType::BFloat16:
      return lanewise::data_type::bfloat16;
    case armnn::DataType::QAsymmU8:
      return lanewise::data_type::uint8;
    case armnn::DataType::QAsymmS8:
    case armnn::DataType::QSymmS8:
      return lanewise::data_type::int8;
    case armnn::DataType::QSymmS16:
      return lanewise::data_type::int16;
    case armnn::DataType::Signed32:
      return lanewise::data_type::int32;
    case armnn::DataType::Boolean:
      return lanewise::data_type::boolean;
    default:
      return lanewise::data_type{-1};
  }
}

// By name, so that it also knows the ops of later releases, such as Log and LogicalNot.
inline lanewise::unary_descriptor convert(const armnn::ElementwiseUnaryDescriptor& descriptor) {
  std::string name;
  for (const char* c = armnn::GetUnaryOperationAsCString(descriptor.m_Operation); *c != '\0'; ++c) {
    const bool capital = *c >= 'A' && *c <= 'Z';
    if (capital && !name.empty()) name += '_';
    name += capital ? static_cast<char>(*c - 'A' + 'a') : *c;
  }
  return lanewise::unary_op_named(name).value_or(lanewise::unary_op{-1});
}

inline lanewise::slice_descriptor convert(const armnn::SliceDescriptor& descriptor) {
  return {descriptor.m_Begin, descriptor.m_Size};
}

// Arm NN hands out a copy of its scales, which must last as long as the info that borrows them.
class tensor {
 public:
  explicit tensor(const armnn::TensorInfo& given)
      : given_{given}, scales_{given.GetQuantizationScales()} {}

  [[nodiscard]] lanewise::tensor_info info() const {
    lanewise::tensor_info result{convert(given_.GetDataType()), {}};
    if (given_.GetShape().GetDimensionality() != armnn::Dimensionality::Scalar) {
      for (unsigned axis = 0; axis < given_.GetNumDimensions(); ++axis) {
        result.shape.push_back(given_.GetShape()[axis]);
      }
    }
    if (given_.GetQuantizationDim().has_value()) {
      result.format = lanewise::per_axis{given_.GetQuantizationDim().value(), scales_};
    } else if (given_.IsQuantized()) {
      result.format =
          lanewise::quantization{given_.GetQuantizationScale(), given_.GetQuantizationOffset()};
    }
    return result;
  }

 private:
  armnn::TensorInfo given_;
  std::vector<float> scales_;
};

}  // namespace from_armnn
