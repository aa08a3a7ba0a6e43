// Against Arm NN's reference back end, by way of the example's conversions.
#include "../../examples/armnn/from_armnn.hpp"
#include "runtime/armnn_layer.hpp"
#include "runtime/fixture.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <concepts>
#include <initializer_list>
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

using armnn_infos = std::vector<armnn::TensorInfo>;

struct both_results {
  data_type type;
  bytes ours;
  bytes theirs;

  [[nodiscard]] std::int64_t worst_steps() const {
    std::int64_t worst = 0;
    for (std::size_t i = 0; i < ours.size() / lw::size_of(type); ++i)
      worst = std::max(worst, steps_apart(type, ours, theirs, i));
    return worst;
  }

  // For results that Arm NN computes by a formula that cancels or by another order of summation:
  // within one step of a narrow type, or within 2e-6, relative to values above 1.
  [[nodiscard]] bool are_close() const {
    for (std::size_t i = 0; i < ours.size() / lw::size_of(type); ++i) {
      const double wanted = stored_value(type, theirs, i);
      const double error = std::abs(stored_value(type, ours, i) - wanted);
      if (!(error <= 2e-6 * std::max(1.0, std::abs(wanted))) &&
          steps_apart(type, ours, theirs, i) > 1)
        return false;
    }
    return true;
  }
};

template <class What>
lw::any_workload make_layer(const What& what, infos in, const lw::tensor_info& out) {
  if constexpr (std::derived_from<What, lw::index_descriptor>) {
    return native_backend.make_index(what, in, {out}, {});
  } else if constexpr (std::same_as<const What, decltype(from_armnn::prelu)>) {
    return lw::workload{what, in, out};
  } else {
    return make_either(what, in, out);
  }
}

// Nothing if Arm NN lacks the layer.
template <class Descriptor>
std::optional<both_results> run_both(const Descriptor& descriptor, const armnn_layer::adder& add,
                                     const armnn_infos& in, const armnn::TensorInfo& out,
                                     const std::vector<bytes>& data) {
  std::optional<armnn_layer> layer;
  try {
    layer.emplace(add, in, out);
  } catch (const std::domain_error&) {
    return std::nullopt;
  }
  const from_armnn::layer converted{descriptor, in, out};
  both_results both{converted.out.type, bytes(out.GetNumBytes()), bytes(out.GetNumBytes())};
  layer->run(data[0].data(), both.theirs.data(), data.back().data());
  const std::vector<std::span<const std::byte>> buffers(data.begin(), data.end());
  require_ok(make_layer(converted.what, converted.in, converted.out).execute(buffers, both.ours));
  if (both.type != data_type::float16) return both;

  // Arm NN rounds a tie between two float16 values away from zero, and lanewise to even.
  bytes unrounded(2 * both.ours.size());
  require_ok(make_layer(converted.what, converted.in, {data_type::float32, converted.out.shape})
                 .execute(buffers, unrounded));
  for (std::size_t i = 0; i < out.GetNumElements(); ++i) {
    const double ours = stored_value(both.type, both.ours, i);
    const double theirs = stored_value(both.type, both.theirs, i);
    if (std::abs(theirs) > std::abs(ours) &&
        steps_apart(both.type, both.ours, both.theirs, i) == 1 &&
        (ours + theirs) / 2 == element<float>(unrounded, i))
      std::memcpy(&both.theirs[2 * i], &both.ours[2 * i], 2);
  }
  return both;
}

// Any value of a quantized type, or else numbers from -8 to 8. None stands for 0.
bytes moderate(const armnn::TensorInfo& info, support::random& random) {
  const data_type type = from_armnn::convert(info.GetDataType());
  const std::size_t length = info.GetNumElements();
  std::vector<float> numbers(length);
  const float unit = info.IsQuantized()         ? info.GetQuantizationScale()
                     : type == data_type::int32 ? 1
                                                : 0x1p-8f;
  const auto reach = static_cast<std::int64_t>(lw::size_of(type) == 1 ? 255
                                               : info.IsQuantized()   ? 32767
                                                                      : 8 / unit);
  for (float& x : numbers)
    x = static_cast<float>(random.between(1, reach) * (random.one_in(2) ? 1 : -1)) * unit;
  const from_armnn::tensor converted{info};
  return result_of<std::byte>(
      make({}, {data_type::float32, converted.info().shape}, converted.info()), numbers);
}

// Calls agrees(type) for each type of number. It gives nothing if Arm NN lacks the layer for that.
// The result names the types that were compared.
template <class Check>
std::string for_each_type(const Check& agrees) {
  std::string compared;
  for (const auto& [type, name] : armnn_types) {
    if (type == DataType::Boolean) continue;
    if (const std::optional<bool> agreed = agrees(type))
      compared += std::string{name} + (*agreed ? " " : " (differs) ");
  }
  return compared;
}

std::optional<bool> are_equal(const std::optional<both_results>& both) {
  return both ? std::optional{both->worst_steps() == 0} : std::nullopt;
}
std::optional<bool> are_close(const std::optional<both_results>& both) {
  return both ? std::optional{both->are_close()} : std::nullopt;
}

const std::string usual_types = "Float32 Float16 BFloat16 QAsymmU8 QAsymmS8 QSymmS16 ";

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
      if (type == data_type::int32 &&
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
      const armnn::ElementwiseUnaryDescriptor unary{op};
      const auto both = run_both(unary, [&](auto& n) { return n.AddElementwiseUnaryLayer(unary); },
                                 {in}, out, {inputs_for(op, in)});
      if (!both) continue;
      compared += std::string{name} + " ";
      const bool exact = op != UnaryOperation::Exp && op != UnaryOperation::Rsqrt;
      INFO(armnn::GetUnaryOperationAsCString(op) << " on " << name);
      CHECK(both->worst_steps() <= (exact ? 0 : in.IsQuantized() ? 1 : 2));
    }
    CHECK(compared == "Float32 Float16 BFloat16 QAsymmU8 QAsymmS8 QSymmS16 Signed32 ");
  }
}

TEST_CASE("Arm NN rounds a Signed32 above 2^24, which lanewise keeps", "[armnn]") {
  const armnn::TensorInfo info{{1}, DataType::Signed32};
  const auto results = [&](UnaryOperation op, std::int32_t x) {
    const armnn::ElementwiseUnaryDescriptor unary{op};
    std::int32_t theirs = 0;
    armnn_layer{unary, info, info}.run(&x, &theirs);
    const from_armnn::tensor ours{info};
    const auto w = make(from_armnn::convert(unary), ours.info(), ours.info());
    return std::vector{theirs, result_of<std::int32_t>(w, std::vector{x})[0]};
  };
  CHECK(results(UnaryOperation::Abs, -16777217) == std::vector{16777216, 16777217});
  CHECK(results(UnaryOperation::Sqrt, 46340 * 46340 - 1) == std::vector{46340, 46339});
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
      const auto out =
          armnn_info({round % 4 + 1, slice.m_Size.data()}, type, round < 4 ? 0.5f : 2, 3);
      const bytes data = sample(from_armnn::convert(type), in.GetNumElements(), random);
      const auto both =
          run_both(slice, [&](auto& n) { return n.AddSliceLayer(slice); }, {in}, out, {data});
      if (!both) break;
      agreed += both->ours == both->theirs ? 1 : 0;
    }
    if (agreed != 0) compared += std::string{name} + ":" + std::to_string(agreed) + " ";
  }
  CHECK(compared == "Float32:8 Float16:8 BFloat16:8 QAsymmU8:8 QAsymmS8:8 QSymmS16:8 ");
}

TEST_CASE("StridedSlice agrees with Arm NN", "[armnn]") {
  support::random random{12};
  const auto with = [](armnn::StridedSliceDescriptor slice, int begins, int ends, int shrinks) {
    slice.m_BeginMask = begins;
    slice.m_EndMask = ends;
    slice.m_ShrinkAxisMask = shrinks;
    return slice;
  };
  const std::pair<armnn::StridedSliceDescriptor, armnn::TensorShape> cases[] = {
      {{{0, 1, 2}, {4, -1, 99}, {2, 1, 3}}, {2, 3, 2}},
      {{{-1, 4, 5}, {0, -99, 1}, {-1, -2, -3}}, {3, 3, 2}},
      {with({{2, 2, 2}, {3, 3, 3}, {1, -1, 2}}, 3, 6, 0), {3, 5, 2}},
      {with({{1, -1, 0}, {2, 0, 6}, {1, 1, 1}}, 0, 0, 3), armnn::TensorShape{6}}};
  for (const auto& entry : cases) {
    const armnn::StridedSliceDescriptor& slice = entry.first;
    CHECK(for_each_type([&](DataType type) {
            const auto in = armnn_info({4, 5, 6}, type, 0.5f, 3);
            return are_equal(run_both(slice, [&](auto& n) { return n.AddStridedSliceLayer(slice); },
                                      {in}, armnn_info(entry.second, type, 0.5f, 3),
                                      {moderate(in, random)}));
          }) == usual_types);
  }
}

TEST_CASE("the binary layers agree with Arm NN", "[armnn]") {
  using armnn::INetwork;
  support::random random{13};
  const std::pair<binary_op, armnn::IConnectableLayer* (INetwork::*)(const char*)> layers[] = {
      {binary_op::add, &INetwork::AddAdditionLayer},
      {binary_op::sub, &INetwork::AddSubtractionLayer},
      {binary_op::mul, &INetwork::AddMultiplicationLayer},
      {binary_op::div, &INetwork::AddDivisionLayer},
      {binary_op::minimum, &INetwork::AddMinimumLayer},
      {binary_op::maximum, &INetwork::AddMaximumLayer}};
  for (const auto& entry : layers) {
    INFO(lw::name_of(entry.first));
    CHECK(for_each_type([&](DataType type) {
            const armnn_infos in{armnn_info({16, 1, 40}, type, 0.03125f, 20),
                                 armnn_info({1, 24, 40}, type, 0.05f, 70)};
            return are_equal(run_both(entry.first,
                                      [&](INetwork& n) { return (n.*entry.second)(nullptr); }, in,
                                      armnn_info({16, 24, 40}, type, 0.0625f, 77),
                                      {moderate(in[0], random), moderate(in[1], random)}));
          }) == usual_types + "Signed32 ");
  }
}

TEST_CASE("Comparison agrees with Arm NN", "[armnn]") {
  support::random random{14};
  for (int op = 0; op < 6; ++op) {
    const armnn::ComparisonDescriptor comparison{armnn::ComparisonOperation{op}};
    INFO(armnn::GetComparisonOperationAsCString(comparison.m_Operation));
    CHECK(for_each_type([&](DataType type) {
            // Every element meets every other, and itself.
            const armnn_infos in{armnn_info({60, 1}, type, 0.25f, 20),
                                 armnn_info({1, 60}, type, 0.25f, 20)};
            const bytes data = moderate(in[0], random);
            return are_equal(run_both(comparison,
                                      [&](auto& n) { return n.AddComparisonLayer(comparison); }, in,
                                      {{60, 60}, DataType::Boolean}, {data, data}));
          }) == usual_types + "Signed32 ");
  }
}

TEST_CASE("Activation and Floor agree with Arm NN", "[armnn]") {
  using enum armnn::ActivationFunction;
  support::random random{15};
  const armnn::ActivationDescriptor activations[] = {{Sigmoid},
                                                     {TanH, 1, 1},
                                                     {TanH, 1.5f, 0.25f},
                                                     {Linear, 0.75f, -2},
                                                     {ReLu},
                                                     {BoundedReLu, 6, -1},
                                                     {SoftReLu},
                                                     {LeakyReLu, 0.1f},
                                                     {Abs},
                                                     {Sqrt},
                                                     {Square},
                                                     {Elu, 1.5f},
                                                     {HardSwish}};
  for (const armnn::ActivationDescriptor& activation : activations) {
    INFO(armnn::GetActivationFunctionAsCString(activation.m_Function));
    CHECK(for_each_type([&](DataType type) {
            const auto in = armnn_info({4, 1000}, type, 0.03125f, 20);
            bytes data = moderate(in, random);
            const from_armnn::tensor t{in};
            if (activation.m_Function == Sqrt)
              data = result_of<std::byte>(make(unary_op::abs, t.info(), t.info()), data);
            return are_close(run_both(activation,
                                      [&](auto& n) { return n.AddActivationLayer(activation); },
                                      {in}, armnn_info({4, 1000}, type, 0.05f, 77), {data}));
          }) == usual_types);
  }
  CHECK(for_each_type([&](DataType type) {
          const auto info = armnn_info({4, 1000}, type, 0.03125f, 20);
          return are_equal(run_both(unary_op::floor, [](auto& n) { return n.AddFloorLayer(); },
                                    {info}, info, {moderate(info, random)}));
        }) == "Float32 Float16 BFloat16 ");
}

TEST_CASE("Mean and ArgMinMax agree with Arm NN", "[armnn]") {
  support::random random{16};
  const armnn::TensorShape whole{3, 50, 7};
  const std::pair<armnn::MeanDescriptor, armnn::TensorShape> means[] = {
      {{{1}, false}, {3, 7}}, {{{0, 2}, true}, {1, 50, 1}}, {{{}, false}, armnn::TensorShape{1}}};
  for (const auto& entry : means) {
    CHECK(for_each_type([&](DataType type) {
            const auto in = armnn_info(whole, type, 0.03125f, 20);
            return are_close(
                run_both(entry.first, [&](auto& n) { return n.AddMeanLayer(entry.first); }, {in},
                         armnn_info(entry.second, type, 0.02f, 9), {moderate(in, random)}));
          }) == usual_types);
  }
  for (const int axis : {1, -1}) {
    armnn::ArgMinMaxDescriptor find;
    find.m_Axis = axis;
    find.m_Function = axis == 1 ? armnn::ArgMinMaxFunction::Max : armnn::ArgMinMaxFunction::Min;
    CHECK(for_each_type([&](DataType type) {
            const auto in = armnn_info(whole, type, 0.03125f, 20);
            return are_equal(run_both(find, [&](auto& n) { return n.AddArgMinMaxLayer(find); },
                                      {in}, {{3, axis == 1 ? 7U : 50U}, DataType::Signed32},
                                      {moderate(in, random)}));
          }) == usual_types + "Signed32 ");
  }
}

TEST_CASE("Softmax and LogSoftmax agree with Arm NN", "[armnn]") {
  support::random random{17};
  for (const int axis : {-1, 1, 0}) {
    armnn::SoftmaxDescriptor softmax;
    softmax.m_Axis = axis;
    softmax.m_Beta = axis == -1 ? 1 : 0.5f;
    const auto check = [&](const auto& ours, const armnn_layer::adder& add) {
      return for_each_type([&](DataType type) -> std::optional<bool> {
        if (type == DataType::QSymmS8) return {};  // Arm NN accepts it, and then fails to load it
        const auto in = armnn_info({3, 50, 7}, type, 0.03125f, 20);
        return are_close(run_both(ours, add, {in}, armnn_info({3, 50, 7}, type, 1 / 256.0f, 0),
                                  {moderate(in, random)}));
      });
    };
    CHECK(check(softmax, [&](auto& n) { return n.AddSoftmaxLayer(softmax); }) == usual_types);
    CHECK(check(lw::log_softmax_descriptor{softmax.m_Beta, axis}, [&](auto& n) {
            return n.AddLogSoftmaxLayer(softmax);
          }) == "Float32 Float16 BFloat16 ");
  }
}

template <class T>
bytes armnn_bytes(std::initializer_list<T> values) {
  const auto data = std::as_bytes(std::span{values});
  return {data.begin(), data.end()};
}

TEST_CASE("a Signed32's scale counts where it does in Arm NN", "[armnn]") {
  const auto scaled = [](float scale) {
    return armnn::TensorInfo{armnn::TensorShape{2}, DataType::Signed32, scale, 0};
  };
  const auto both_give = [](const std::optional<both_results>& both, const bytes& expected) {
    return both && both->ours == expected && both->theirs == expected;
  };
  const auto ints = armnn_bytes<std::int32_t>;
  const armnn::ElementwiseUnaryDescriptor neg{UnaryOperation::Neg};
  CHECK(both_give(run_both(neg, [&](auto& n) { return n.AddElementwiseUnaryLayer(neg); },
                           {scaled(0.5f)}, scaled(0.5f), {ints({-10, -100})}),
                  ints({5, 50})));
  for (const float scale : {0.0f, 0.5f, 1.0f}) {
    CHECK(both_give(run_both(binary_op::add, [](auto& n) { return n.AddAdditionLayer(); },
                             {scaled(scale), scaled(scale)}, scaled(scale),
                             {ints({10, 123456789}), ints({20, 1})}),
                    ints({30, 123456790})));
  }
  const armnn::ComparisonDescriptor less{armnn::ComparisonOperation::Less};
  CHECK(both_give(
      run_both(less, [&](auto& n) { return n.AddComparisonLayer(less); }, {scaled(0.5f), scaled(2)},
               {armnn::TensorShape{2}, DataType::Boolean}, {ints({30, 50}), ints({10, 10})}),
      armnn_bytes<std::uint8_t>({1, 0})));

  // Later releases give every tensor a scale of 1 by default.
  const from_armnn::layer negated{neg, {scaled(1)}, scaled(1)};
  CHECK(result_of<std::byte>(make_layer(negated.what, negated.in, negated.out),
                             ints({123456789, -16777217})) == ints({-123456789, 16777217}));
}

TEST_CASE("Softmax subtracts the extreme before beta, as Arm NN does", "[armnn]") {
  const armnn::TensorInfo info{armnn::TensorShape{1, 2}, DataType::Float32};
  const std::pair<float, bytes> cases[] = {{2, armnn_bytes({3e38f, 0.0f})},
                                           {2, armnn_bytes({-FLT_MAX, -FLT_MAX})},
                                           {0.3f, armnn_bytes({1e5f, 100001.0f})}};
  for (const auto& [beta, x] : cases) {
    armnn::SoftmaxDescriptor softmax;
    softmax.m_Beta = beta;
    CHECK(are_close(run_both(softmax, [&](auto& n) { return n.AddSoftmaxLayer(softmax); }, {info},
                             info, {x})) == true);
  }
}

TEST_CASE("Gather and Prelu agree with Arm NN", "[armnn]") {
  support::random random{18};
  const armnn::GatherDescriptor by_row{0};
  CHECK(for_each_type([&](DataType type) {
          const armnn_infos in{armnn_info({9, 40}, type, 0.03125f, 20),
                               {{2, 3}, DataType::Signed32, 0.5f, 0}};
          return are_equal(
              run_both(by_row, [&](auto& n) { return n.AddGatherLayer(by_row); }, in,
                       armnn_info({2, 3, 40}, type, 0.05f, 77),
                       {moderate(in[0], random), armnn_bytes<std::int32_t>({8, 0, 3, 3, 1, 7})}));
        }) == usual_types + "Signed32 ");
  CHECK(for_each_type([&](DataType type) {
          const armnn_infos in{armnn_info({30, 40}, type, 0.03125f, 120),
                               armnn_info({1, 40}, type, 0.01f, 70)};
          return are_equal(run_both(from_armnn::prelu, [](auto& n) { return n.AddPreluLayer(); },
                                    in, armnn_info({30, 40}, type, 0.0625f, 77),
                                    {moderate(in[0], random), moderate(in[1], random)}));
        }) == usual_types);
}

TEST_CASE("Gather on another axis, and where, take Arm NN's infos", "[armnn]") {
  const auto ints = armnn_bytes<std::int32_t>;
  const auto results = [](const auto& l, const std::vector<bytes>& data) {
    const std::vector<std::span<const std::byte>> buffers(data.begin(), data.end());
    bytes out(4 * static_cast<std::size_t>(l.out.shape.elements()));
    require_ok(make_layer(l.what, l.in, l.out).execute(buffers, out));
    return out;
  };
  const armnn::TensorInfo pair{armnn::TensorShape{2}, DataType::Signed32, 0.5f, 0};
  CHECK(results(from_armnn::layer{armnn::GatherDescriptor{-1},
                                  {{{2, 3}, DataType::Signed32}, pair},
                                  {{2, 2}, DataType::Signed32}},
                {ints({1, 2, 3, 4, 5, 123456789}), ints({2, 0})}) == ints({3, 1, 123456789, 4}));
  CHECK(results(from_armnn::layer{lw::where_descriptor{},
                                  {{armnn::TensorShape{2}, DataType::Boolean}, pair, pair},
                                  pair},
                {armnn_bytes<std::uint8_t>({255, 0}), ints({123456789, 2}), ints({3, 4})}) ==
        ints({123456789, 4}));
}

TEST_CASE("Arm NN drops a NaN in ArgMinMax and BoundedReLu, which lanewise keeps", "[armnn]") {
  const armnn::TensorInfo in{armnn::TensorShape{1, 3}, DataType::Float32};
  const bytes x = armnn_bytes({1.0f, NAN, 2.0f});
  armnn::ArgMinMaxDescriptor find;
  find.m_Function = armnn::ArgMinMaxFunction::Max;
  const auto found = run_both(find, [&](auto& n) { return n.AddArgMinMaxLayer(find); }, {in},
                              {armnn::TensorShape{1}, DataType::Signed32}, {x});
  CHECK((found && element<std::int32_t>(found->theirs, 0) == 2 &&
         element<std::int32_t>(found->ours, 0) == 1));
  const armnn::ActivationDescriptor bounded{armnn::ActivationFunction::BoundedReLu, 6, -1};
  const auto clamped =
      run_both(bounded, [&](auto& n) { return n.AddActivationLayer(bounded); }, {in}, in, {x});
  CHECK((clamped && element<float>(clamped->theirs, 1) == -1 &&
         std::isnan(element<float>(clamped->ours, 1))));
}

// Stand-ins for what the installed Arm NN lacks, with the names that later releases use.
namespace later {
// NOLINTBEGIN(readability-identifier-naming)
enum class DataType : std::uint8_t {
  Float16,
  Float32,
  QAsymmU8,
  Signed32,
  Boolean,
  QSymmS16,
  QSymmS8,
  QAsymmS8,
  BFloat16,
  Signed64
};
enum class ReduceOperation : std::uint8_t { Sum, Max, Mean, Min, Prod };
struct ReduceDescriptor {
  std::vector<std::uint32_t> m_vAxis;
  ReduceOperation m_ReduceOperation;
};
enum class BinaryOperation : std::uint8_t { SqDiff, Power };
const char* GetBinaryOperationAsCString(BinaryOperation op) {
  return op == BinaryOperation::Power ? "Power" : "SqDiff";
}
struct ElementwiseBinaryDescriptor {
  BinaryOperation m_Operation;
};
// NOLINTEND(readability-identifier-naming)
}  // namespace later

TEST_CASE("the types and layers of later releases convert", "[armnn]") {
  CHECK((from_armnn::convert(later::DataType::Signed64) == data_type::int64));
  CHECK((from_armnn::convert(later::ElementwiseBinaryDescriptor{later::BinaryOperation::SqDiff}) ==
         binary_op::squared_difference));
  CHECK((from_armnn::convert(later::ElementwiseBinaryDescriptor{later::BinaryOperation::Power}) ==
         binary_op::pow));
  const auto reduce = [](later::ReduceOperation how) {
    const from_armnn::layer l{later::ReduceDescriptor{{0}, how},
                              {{{2, 2}, DataType::Float32}},
                              {armnn::TensorShape{2}, DataType::Float32}};
    return make_layer(l.what, l.in, l.out);
  };
  using enum later::ReduceOperation;
  std::vector<std::vector<float>> found;
  for (const auto how : {Sum, Max, Mean, Min})
    found.push_back(result_of<float>(reduce(how), std::vector<float>{1, 8, 3, 2}));
  CHECK(found == std::vector<std::vector<float>>{{4, 10}, {3, 8}, {2, 5}, {1, 2}});
  check_error(reduce(Prod).status(), errc::invalid_argument, {"reduction", "unknown"});
}

TEST_CASE("what Arm NN would refuse does not convert", "[armnn]") {
  armnn::TensorInfo info{{2, 2}, DataType::QSymmS8};
  info.SetQuantizationScales({2, 0.5f});
  CHECK_THROWS_AS(from_armnn::tensor{info}.info(), armnn::InvalidArgumentException);
  const armnn::TensorInfo floats{{2, 3}, DataType::Float32};
  const auto convert = [&](const auto& descriptor) {
    from_armnn::layer{descriptor, {floats}, floats};
  };
  CHECK_THROWS_AS(convert(armnn::MeanDescriptor{{2}, true}), armnn::InvalidArgumentException);
  CHECK_THROWS_AS(convert(armnn::MeanDescriptor{{1}, true}), armnn::InvalidArgumentException);
  CHECK_THROWS_AS(convert(armnn::StridedSliceDescriptor{{0}, {1}, {1}}),
                  armnn::InvalidArgumentException);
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
