// Turns Arm NN's tensor infos and descriptors into lanewise's. Copy it into your engine.
//
// What has no counterpart becomes an unknown enum value, which lanewise::validate refuses. What
// only later releases of Arm NN have is found by name or in a template, so that all compile.
#pragma once

#include <lanewise/runtime/validate.hpp>

#include <armnn/Descriptors.hpp>
#include <armnn/Exceptions.hpp>
#include <armnn/Tensor.hpp>
#include <armnn/TypesUtils.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace from_armnn {
namespace internal {

// From the name of an Arm NN op, such as "LogicalNot", to that of ours.
inline std::string op_name(std::string_view theirs) {
  if (theirs == "GreaterOrEqual") return "greater_equal";
  if (theirs == "LessOrEqual") return "less_equal";
  if (theirs == "SqDiff") return "squared_difference";
  if (theirs == "Power") return "pow";
  std::string name;
  for (const char c : theirs) {
    const bool capital = c >= 'A' && c <= 'Z';
    if (capital && !name.empty()) name += '_';
    name += capital ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return name;
}

inline lanewise::unary_op unary_op(std::string_view theirs) {
  return lanewise::unary_op_named(op_name(theirs)).value_or(lanewise::unary_op{-1});
}
inline lanewise::binary_op binary_op(std::string_view theirs) {
  return lanewise::binary_op_named(op_name(theirs)).value_or(lanewise::binary_op{-1});
}

template <class Descriptor>
concept reduce_descriptor = requires(Descriptor d) { d.m_ReduceOperation; };

// Counted from the start.
inline int axis_of(const lanewise::shape& extents, std::int64_t axis) {
  if (axis < -extents.rank() || axis >= extents.rank())
    throw armnn::InvalidArgumentException{"the input has no axis " + std::to_string(axis)};
  return static_cast<int>(axis < 0 ? axis + extents.rank() : axis);
}

// The shape with an extent of 1 on each of the axes, or on all if there are none.
template <class Axes>
lanewise::shape folded(lanewise::shape extents, const Axes& axes) {
  for (int axis = 0; axis < extents.rank() && axes.empty(); ++axis) extents[axis] = 1;
  for (const std::int64_t axis : axes) extents[axis_of(extents, axis)] = 1;
  return extents;
}

// Whether Arm NN computes a layer's Signed32 tensors as integers, with no regard to their scales.
// It does so in its binary layers, but not in Comparison.
template <class What>
bool ignores_int32_scales([[maybe_unused]] const What& what) {
  using lanewise::binary_op;
  if constexpr (std::same_as<What, binary_op>)
    return what < binary_op::equal || what > binary_op::greater_equal;
  return std::same_as<What, lanewise::where_descriptor>;
}

}  // namespace internal

template <class Type>
  requires requires { Type::QAsymmU8; }
lanewise::data_type convert(Type type) {
  if constexpr (requires { Type::Signed64; }) {
    if (type == Type::Signed64) return lanewise::data_type::int64;
  }
  if (type == Type::Float32) return lanewise::data_type::float32;
  if (type == Type::Float16) return lanewise::data_type::float16;
  if (type == Type::BFloat16) return lanewise::data_type::bfloat16;
  if (type == Type::QAsymmU8) return lanewise::data_type::uint8;
  if (type == Type::QAsymmS8 || type == Type::QSymmS8) return lanewise::data_type::int8;
  if (type == Type::QSymmS16) return lanewise::data_type::int16;
  if (type == Type::Signed32) return lanewise::data_type::int32;
  return type == Type::Boolean ? lanewise::data_type::boolean : lanewise::data_type{-1};
}

inline lanewise::unary_descriptor convert(const armnn::ElementwiseUnaryDescriptor& descriptor) {
  return internal::unary_op(armnn::GetUnaryOperationAsCString(descriptor.m_Operation));
}

inline lanewise::binary_op convert(const armnn::ComparisonDescriptor& descriptor) {
  return internal::binary_op(armnn::GetComparisonOperationAsCString(descriptor.m_Operation));
}

// An ElementwiseBinaryDescriptor.
template <class Descriptor>
  requires requires(Descriptor d) { GetBinaryOperationAsCString(d.m_Operation); }
lanewise::binary_op convert(const Descriptor& descriptor) {
  return internal::binary_op(GetBinaryOperationAsCString(descriptor.m_Operation));
}

inline lanewise::descriptor convert(const armnn::ActivationDescriptor& descriptor) {
  using function = armnn::ActivationFunction;
  using lanewise::unary_op;
  const float a = descriptor.m_A;
  const float b = descriptor.m_B;
  // Adding -0 leaves the sign of a zero as it is.
  const auto times = [](const lanewise::descriptor& chain, float factor) {
    return factor == 1 ? chain : chain.then({unary_op::affine, factor, -0.0});
  };
  switch (descriptor.m_Function) {
    case function::TanH:
      return times(times({}, b).then(unary_op::tanh), a);
    case function::Linear:
      return {{unary_op::affine, a, b}};
    case function::ReLu:
      return unary_op::relu;
    case function::BoundedReLu:
      return {{unary_op::clamp, b, a}};
    case function::SoftReLu:
      return unary_op::softplus;
    case function::LeakyReLu:
      return {{unary_op::leaky_relu, a}};
    case function::Elu:
      return {{unary_op::elu, a}};
    default:
      return internal::unary_op(armnn::GetActivationFunctionAsCString(descriptor.m_Function));
  }
}

inline lanewise::slice_descriptor convert(const armnn::SliceDescriptor& descriptor) {
  return {descriptor.m_Begin, descriptor.m_Size};
}

// An axis that it shrinks stays, with an extent of 1.
inline lanewise::range_slice_descriptor convert(const armnn::StridedSliceDescriptor& descriptor,
                                                const armnn::TensorShape& input) {
  const unsigned rank = input.GetNumDimensions();
  if (descriptor.m_EllipsisMask != 0 || descriptor.m_NewAxisMask != 0 ||
      descriptor.m_Begin.size() != rank || descriptor.m_End.size() != rank ||
      descriptor.m_Stride.size() != rank) {
    throw armnn::InvalidArgumentException{
        "a StridedSlice needs a begin, an end and a stride for each axis, and no ellipsis or new "
        "axis"};
  }
  std::vector<lanewise::range> ranges(rank);
  for (unsigned axis = 0; axis < rank; ++axis) {
    const int start = descriptor.GetStartForAxis(input, axis);
    const int stop = descriptor.GetStopForAxis(input, axis, start);
    ranges[axis].start = start;
    if (stop >= 0) ranges[axis].stop = stop;  // Arm NN's -1 lies before element 0
    ranges[axis].step = descriptor.m_Stride[axis];
  }
  return lanewise::range_slice_descriptor{ranges};
}

inline lanewise::softmax_descriptor convert(const armnn::SoftmaxDescriptor& descriptor) {
  return lanewise::softmax_descriptor{descriptor.m_Beta, descriptor.m_Axis};
}

inline lanewise::gather_descriptor convert(const armnn::GatherDescriptor& descriptor) {
  return lanewise::gather_descriptor{descriptor.m_Axis};
}

// The axes of the three below are not in lanewise's descriptor, but in the output's shape.

inline lanewise::reduce_descriptor convert(const armnn::MeanDescriptor& /*descriptor*/) {
  return lanewise::reduce_descriptor{lanewise::reduce_op::mean};
}

inline lanewise::reduce_descriptor convert(const armnn::ArgMinMaxDescriptor& descriptor) {
  using enum lanewise::reduce_op;
  return lanewise::reduce_descriptor{
      descriptor.m_Function == armnn::ArgMinMaxFunction::Max ? argmax : argmin};
}

lanewise::reduce_descriptor convert(const internal::reduce_descriptor auto& descriptor) {
  using theirs = decltype(descriptor.m_ReduceOperation);
  using ours = lanewise::reduce_op;
  const theirs how = descriptor.m_ReduceOperation;
  return lanewise::reduce_descriptor{how == theirs::Sum    ? ours::sum
                                     : how == theirs::Mean ? ours::mean
                                     : how == theirs::Max  ? ours::maximum
                                     : how == theirs::Min  ? ours::minimum
                                                           : ours{-1}};
}

// Arm NN hands out a copy of its scales, which must last as long as the info that borrows them.
class tensor {
 public:
  explicit tensor(const armnn::TensorInfo& given)
      : given_{given}, scales_{given.GetQuantizationScales()} {}

  // With no scales, for a layer that only moves elements.
  [[nodiscard]] lanewise::tensor_info stored_info() const {
    lanewise::tensor_info result{convert(given_.GetDataType()), {}};
    if (given_.GetShape().GetDimensionality() != armnn::Dimensionality::Scalar) {
      for (unsigned axis = 0; axis < given_.GetNumDimensions(); ++axis) {
        result.shape.push_back(given_.GetShape()[axis]);
      }
    }
    return result;
  }

  [[nodiscard]] lanewise::tensor_info info() const {
    lanewise::tensor_info result = stored_info();
    if (given_.GetQuantizationDim().has_value()) {
      result.format = lanewise::per_axis{given_.GetQuantizationDim().value(), scales_};
    } else if (given_.HasMultipleQuantizationScales()) {
      throw armnn::InvalidArgumentException{
          "a tensor has several scales, but no quantization dimension"};
    } else if (given_.IsQuantized()) {
      result.format =
          lanewise::quantization{given_.GetQuantizationScale(), given_.GetQuantizationOffset()};
    } else if (is_signed32() && !scales_.empty() && scales_[0] != 0 && scales_[0] != 1) {
      // The default scale is 0 or 1, by the release. Either leaves the integers plain, and exact.
      result.format = lanewise::quantization{scales_[0]};
    }
    return result;
  }

  // Arm NN applies the scale of a Signed32 when it reads one, but not when it writes one.
  [[nodiscard]] lanewise::tensor_info output_info() const {
    return is_signed32() ? stored_info() : info();
  }

  // For an input of Addition and the other binary layers, which apply no such scale at all.
  [[nodiscard]] lanewise::tensor_info binary_input_info() const { return output_info(); }

 private:
  [[nodiscard]] bool is_signed32() const {
    return given_.GetDataType() == armnn::DataType::Signed32;
  }

  armnn::TensorInfo given_;
  std::vector<float> scales_;
};

// Prelu, which has no descriptor in either library. Its inputs are x and alpha.
inline constexpr auto prelu = [](auto x, auto alpha) { return select(x < 0, x * alpha, x); };

// The arguments of a workload that does what an Arm NN layer does. For a layer that has no
// descriptor of its own, such as Addition, Floor or LogSoftmax, give it lanewise's.
template <class Descriptor>
class layer {
  static auto converted(const Descriptor& descriptor,
                        [[maybe_unused]] const armnn::TensorInfo& input) {
    if constexpr (std::same_as<Descriptor, armnn::StridedSliceDescriptor>) {
      return convert(descriptor, input.GetShape());
    } else if constexpr (requires { convert(descriptor); }) {
      return convert(descriptor);
    } else {
      return descriptor;
    }
  }

 public:
  decltype(converted(std::declval<Descriptor>(), {})) what;
  std::vector<lanewise::tensor_info> in;
  lanewise::tensor_info out;

  layer(const Descriptor& descriptor, const std::vector<armnn::TensorInfo>& inputs,
        const armnn::TensorInfo& output)
      : what{converted(descriptor, inputs.at(0))},
        inputs_(inputs.begin(), inputs.end()),
        output_{output} {
    // Arm NN's slices copy bytes, even between different scales.
    constexpr bool copies = requires { descriptor.m_Begin; };
    const bool is_binary = internal::ignores_int32_scales(what);
    for (const tensor& t : inputs_)
      in.push_back(copies ? t.stored_info() : is_binary ? t.binary_input_info() : t.info());
    out = copies ? output_.stored_info() : output_.output_info();

    // lanewise keeps the input's rank, where these layers drop axes or add some.
    lanewise::shape kept = out.shape;
    if constexpr (std::same_as<Descriptor, armnn::StridedSliceDescriptor>) {
      if (!lanewise::output_shape(what, in[0].shape, kept).ok()) return;
    } else if constexpr (std::same_as<Descriptor, armnn::MeanDescriptor>) {
      kept = internal::folded(in[0].shape, descriptor.m_Axis);
    } else if constexpr (std::same_as<Descriptor, armnn::ArgMinMaxDescriptor>) {
      kept = internal::folded(in[0].shape, std::vector{descriptor.m_Axis});
    } else if constexpr (internal::reduce_descriptor<Descriptor>) {
      kept = internal::folded(in[0].shape, descriptor.m_vAxis);
    } else if constexpr (std::same_as<Descriptor, armnn::GatherDescriptor>) {
      // The indices, of any shape, become one list along the axis.
      const int axis = internal::axis_of(in[0].shape, descriptor.m_Axis);
      in.at(1) = inputs_.at(1).stored_info();
      kept = in[0].shape;
      kept[axis] = in[1].shape.elements();
      in[1].shape = internal::folded(kept, std::vector<int>{});
      in[1].shape[axis] = kept[axis];
    }
    if (kept.elements() != out.shape.elements())
      throw armnn::InvalidArgumentException{
          "the output does not have the size of the layer's result"};
    out.shape = kept;
  }

  // The infos borrow from it.
  layer(const layer&) = delete;
  layer& operator=(const layer&) = delete;
  ~layer() = default;

 private:
  std::vector<tensor> inputs_;
  tensor output_;
};

}  // namespace from_armnn
