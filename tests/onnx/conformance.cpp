// ONNX's own test vectors, for the operators that the library has.
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/float_ops.hpp"
#include "support/ulp.hpp"
#include "tensor_file.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace support::onnx {

void check_exactly(const job& j, test_vector v) {
  const layout where = dense(v.inputs[0].shape);
  REQUIRE(v.inputs[0].data.size() == where.offsets().size() * j.in.size);
  std::vector<std::byte> result(where.offsets().size() * j.out.size);
  require_ok(
      j.call(j.op, {v.inputs[0].data.data(), where, j.in}, {result.data(), where, j.out}, {}));
  CHECK((result == v.output.data));
}

TEST_CASE("ONNX's unary operators", "[onnx]") {
  for (const std::string name :
       {"abs", "neg", "neg_example", "ceil", "ceil_example", "sqrt", "sqrt_example"}) {
    CAPTURE(name);
    check_exactly(float_job(name.substr(0, name.find('_'))), test_vector{name});
  }
  check_exactly(convert_job<float, float>(), test_vector{"identity"});

  // The expected values are NumPy's float32 results, which have an error of their own.
  constexpr double numpy_ulp = 4;
  const std::set<std::string> with_vectors{"exp",  "log",     "sin",      "cos",
                                           "tanh", "sigmoid", "softplus", "reciprocal"};
  for (const float_op& op : float_ops()) {
    const std::string name{op.spec.name.substr(op.spec.is_fast() ? 6 : 0)};
    if (!with_vectors.contains(name)) continue;
    for (const std::string& folder : {name, name + "_example"}) {
      CAPTURE(op.spec.name, folder);
      const test_vector v{folder};
      const std::vector<float> expected = v.output.as<float>();
      const std::vector<float> results = op.native(v.inputs[0].as<float>());
      REQUIRE(results.size() == expected.size());
      for (std::size_t i = 0; i < results.size(); ++i) {
        CHECK(ulp_distance(results[i], expected[i]) <= op.spec.max_ulp + numpy_ulp);
      }
    }
  }
}

TEST_CASE("ONNX's other activations", "[onnx]") {
  // The expected values are float32 formulas that cancel, so only their absolute error is small.
  const auto check = [](const std::string& name, const job& j) {
    CAPTURE(name);
    const test_vector v{name};
    const std::vector<float> expected = v.output.as<float>();
    const std::vector<float> results = j(v.inputs[0].as<float>());
    REQUIRE(results.size() == expected.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      CHECK(std::abs(results[i] - expected[i]) < 5e-7f);
    }
  };
  check("erf", float_job("erf"));
  check("hardswish", float_job("hard_swish"));
  const auto elu = lw::elu(2);
  check("elu", apply_job<float>(elu));
  const auto leaky_relu = lw::leaky_relu(0.1f);
  check_exactly(apply_job<float>(leaky_relu), test_vector{"leakyrelu"});
}

TEST_CASE("ONNX's Clip", "[onnx]") {
  for (const std::string suffix : {"", "_example", "_inbounds", "_outbounds", "_splitbounds",
                                   "_default_min", "_default_max", "_default_inbounds"}) {
    CAPTURE(suffix);
    const test_vector v{"clip" + suffix};
    const std::vector<float> low = v.input<float>("min");
    const std::vector<float> high = v.input<float>("max");
    const auto op = lw::clamp(low.empty() ? -INFINITY : low[0], high.empty() ? INFINITY : high[0]);
    check_exactly(apply_job<float>(op), v);
  }
}

TEST_CASE("ONNX's Cast", "[onnx]") {
  check_exactly(convert_job<float, lw::float16>(), test_vector{"cast_FLOAT_to_FLOAT16"});
  check_exactly(convert_job<lw::float16, float>(), test_vector{"cast_FLOAT16_to_FLOAT"});
  check_exactly(convert_job<float, double>(), test_vector{"cast_FLOAT_to_DOUBLE"});
  check_exactly(convert_job<double, float>(), test_vector{"cast_DOUBLE_to_FLOAT"});
}

TEST_CASE("ONNX's QuantizeLinear and DequantizeLinear", "[onnx]") {
  const auto check = [](const std::string& name, job j) {
    CAPTURE(name);
    const test_vector v{name};
    const std::vector<std::uint8_t> zero_points = v.inputs.at(2).as<std::uint8_t>();
    format_model& format = j.in.is_integer() ? j.in : j.out;
    format.scales = v.inputs[1].as<float>();
    format.zero_points.assign(zero_points.begin(), zero_points.end());
    format.rounding = lw::rounding::ties_to_even;
    format.axis = 1;  // ONNX's default, which only the per-axis formats read
    check_exactly(j, v);
  };
  check("quantizelinear", convert_job<float, lw::quantized<std::uint8_t>>());
  check("dequantizelinear", convert_job<lw::quantized<std::uint8_t>, float>());
  check("quantizelinear_axis", convert_job<float, lw::quantized_per_axis<std::uint8_t>>());
  check("dequantizelinear_axis", convert_job<lw::quantized_per_axis<std::uint8_t>, float>());
}

TEST_CASE("ONNX's Slice", "[onnx]") {
  for (const std::string suffix :
       {"", "_default_axes", "_default_steps", "_end_out_of_bounds", "_neg", "_neg_steps",
        "_negative_axes", "_start_out_of_bounds"}) {
    CAPTURE(suffix);
    const test_vector v{"slice" + suffix};
    const std::vector<float> x = v.inputs[0].as<float>();
    const indices starts = v.input<std::int64_t>("starts");
    const indices ends = v.input<std::int64_t>("ends");
    const indices axes = v.input<std::int64_t>("axes");
    const indices steps = v.input<std::int64_t>("steps");
    auto sliced = lw::view(x, v.inputs[0].shape);
    for (std::size_t i = 0; i < starts.size(); ++i) {
      sliced = lw::slice_axis(sliced, axes.empty() ? static_cast<std::int64_t>(i) : axes[i],
                              {starts[i], ends[i], steps.empty() ? 1 : steps[i]});
    }
    std::vector<float> result(v.output.data.size() / sizeof(float));
    require_ok(lw::copy(sliced, lw::view(result, v.output.shape)));
    CHECK(result == v.output.as<float>());
  }
}

}  // namespace support::onnx
