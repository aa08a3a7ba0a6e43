// ONNX's vectors for operators with several inputs or many types, and for reductions, as workloads.
#include "onnx/tensor_file.hpp"
#include "runtime/expected.hpp"
#include "runtime/fixture.hpp"

#include <cmath>
#include <map>
#include <string>

namespace runtime_test {
namespace {

using support::onnx::test_vector;

lw::tensor_info info_of(const support::onnx::tensor& t) {
  using enum data_type;
  static const std::map<std::int64_t, data_type> types{
      {1, float32},  {2, uint8},   {3, int8},
      {4, uint16},   {5, int16},   {6, int32},
      {7, int64},    {9, boolean}, {10, data_type::float16},
      {11, float64}, {12, uint32}, {13, uint64}};
  return {types.at(t.type), t.shape};
}

// ONNX's expected values are NumPy's in float32, so a `tolerance` allows for their error. It is
// relative to values above 1.
template <class What>
void check_vector(const std::string& name, const What& what, const test_vector& v,
                  double tolerance = 0) {
  INFO(name);
  std::vector<lw::tensor_info> in;
  std::vector<std::span<const std::byte>> buffers;
  for (std::size_t i = 0; i < static_cast<std::size_t>(what.inputs()); ++i) {
    in.push_back(info_of(v.inputs.at(i)));
    buffers.emplace_back(v.inputs[i].data);
  }
  const lw::tensor_info out = info_of(v.output);
  bytes got(v.output.data.size());
  require_ok(make_either(what, in, out).execute(buffers, got));
  if (tolerance == 0) return check_same(name, out.type, got, v.output.data);
  std::size_t close = 0;
  for (std::size_t i = 0; i < got.size() / lw::size_of(out.type); ++i) {
    const double a = stored_value(out.type, got, i);
    const double b = stored_value(out.type, v.output.data, i);
    if (std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b)) ||
        (std::isnan(a) && std::isnan(b)))
      ++close;
  }
  CHECK(close * lw::size_of(out.type) == got.size());
}

void check_vectors(const std::string& stem, const lw::descriptor& what,
                   std::initializer_list<const char*> suffixes, double tolerance = 0) {
  for (const char* suffix : suffixes)
    check_vector(stem + suffix, what, test_vector{stem + suffix}, tolerance);
}

TEST_CASE("ONNX's binary operators and comparisons", "[onnx]") {
  for (const char* name :
       {"add", "sub", "mul", "div", "equal", "less", "less_equal", "greater", "greater_equal"})
    check_vectors(name, lw::binary_op_named(name).value_or(binary_op{-1}), {"", "_bcast"});
  // Not mul_uint8, which wraps where lanewise saturates.
  check_vectors("add_uint8", binary_op::add, {""});
  check_vectors("sub_uint8", binary_op::sub, {""});
  check_vectors("div_uint8", binary_op::div, {""});
  for (const auto& [stem, op] :
       {std::pair{"max_", binary_op::maximum}, {"min_", binary_op::minimum}}) {
    check_vectors(stem, op,
                  {"two_inputs", "float16", "float32", "float64", "int8", "int16", "int32", "int64",
                   "uint8", "uint16", "uint32", "uint64"});
    check_vectors(stem, lw::descriptor{op}.then(op), {"example"});
  }
  check_vectors("pow", binary_op::pow,
                {"", "_example", "_bcast_array", "_bcast_scalar", "_types_float32_int32",
                 "_types_float32_int64", "_types_float32_uint32", "_types_float32_uint64"},
                3e-7);
  check_vectors("pow_types_", binary_op::pow,
                {"int32_float32", "int32_int32", "int64_float32", "int64_int64"});
}

TEST_CASE("ONNX's logical operators, roundings and piecewise linear activations", "[onnx]") {
  check_vectors("not_", unary_op::logical_not, {"2d", "3d", "4d"});
  check_vectors("and", binary_op::minimum, {"2d", "_bcast3v1d", "_bcast4v4d"});
  check_vectors("or", binary_op::maximum, {"2d", "_bcast3v1d", "_bcast4v4d"});
  check_vectors("xor", binary_op::not_equal, {"2d", "_bcast3v1d", "_bcast4v4d"});
  check_vectors("floor", unary_op::floor, {"", "_example"});
  check_vectors("round", unary_op::round, {""});
  check_vectors("relu", unary_op::relu, {""});
  check_vectors("hardsigmoid",
                lw::descriptor{{unary_op::affine, 0.5, 0.6}}.then({unary_op::clamp, 0, 1}),
                {"", "_example"}, 2e-7);
}

TEST_CASE("ONNX's reductions", "[onnx]") {
  using enum lw::reduce_op;
  const auto check = [](const std::string& stem, const lw::reduce_descriptor& what,
                        const std::string& keeps) {
    for (const std::string& kind :
         {keeps, "negative_axes_" + keeps, std::string{"default_axes_keepdims"}}) {
      const std::string name = ("reduce_" + stem).append("_").append(kind).append("_random");
      check_vector(name, what, test_vector{name}, 1e-6);
    }
  };
  check("sum", lw::reduce_descriptor{sum}, "keepdims");
  check("mean", lw::reduce_descriptor{mean}, "keepdims");
  check("max", lw::reduce_descriptor{maximum}, "keepdims");
  check("min", lw::reduce_descriptor{minimum}, "keepdims");
  check("sum_square", lw::reduce_descriptor{sum, unary_op::square}, "keepdims");
  check("l1", lw::reduce_descriptor{sum, unary_op::abs}, "keep_dims");
  for (const lw::reduce_op how : {argmax, argmin}) {
    for (const std::string kind : {"_keepdims", "_default_axis", "_negative_axis_keepdims"}) {
      for (const std::string& name :
           {lw::name_of(how) + kind + "_example", lw::name_of(how) + kind + "_random"})
        check_vector(name, lw::reduce_descriptor{how}, test_vector{name});
    }
  }
}

TEST_CASE("ONNX's Softmax, LogSoftmax and LayerNormalization", "[onnx]") {
  for (const auto& [kind, axis] : std::map<std::string, int>{{"axis_0", 0},
                                                             {"axis_1", 1},
                                                             {"axis_2", 2},
                                                             {"default_axis", -1},
                                                             {"negative_axis", -1},
                                                             {"large_number", -1}}) {
    check_vector(kind, lw::softmax_descriptor{1, axis}, test_vector{"softmax_" + kind}, 3e-7);
    check_vector(kind, lw::log_softmax_descriptor{1, axis}, test_vector{"logsoftmax_" + kind},
                 5e-7);
  }
  // ONNX normalises over all the axes that the weight has, so those become one.
  for (const std::string kind :
       {"default_axis", "2d_axis0", "2d_axis1", "3d_axis0_epsilon", "3d_axis1_epsilon",
        "3d_axis2_epsilon", "4d_axis1", "4d_axis_negative_2"}) {
    test_vector v{"layer_normalization_" + kind};
    const std::int64_t row = info_of(v.inputs[1]).shape.elements();
    v.inputs[1].shape = v.inputs[2].shape = {row};
    v.inputs[0].shape = v.output.shape = {info_of(v.output).shape.elements() / row, row};
    check_vector(kind, lw::layer_norm_descriptor{kind.ends_with("epsilon") ? 0.1 : 1e-5}, v, 2e-6);
  }
}

}  // namespace
}  // namespace runtime_test
