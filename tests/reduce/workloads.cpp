// A workload with a fold gives the bits of the typed interface, and the same errors.
#include "model.hpp"
#include "runtime/backends.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/random.hpp"
#include "support/stack_depth.hpp"

#include <lanewise/workload.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace support::folds::workload_tests {

using lw::data_type;
using lw::reduce_op;

struct tensor {
  lw::tensor_info info;
  std::vector<std::byte> bytes;

  // Encodes the numbers, which are in row-major order.
  tensor(const lw::tensor_info& described, const std::vector<double>& numbers = {})
      : info{described},
        bytes(static_cast<std::size_t>(info.shape.elements()) * lw::size_of(info.type)) {
    if (numbers.empty()) return;
    const lw::workload encode{{}, {data_type::float64, info.shape}, info};
    require_ok(encode.execute(std::as_bytes(std::span{numbers}), bytes));
  }

  template <class T = double>
  [[nodiscard]] std::vector<T> numbers() const {
    std::vector<T> all(static_cast<std::size_t>(info.shape.elements()));
    const data_type type = sizeof(T) == 4 ? data_type::float32 : data_type::float64;
    require_ok(lw::workload{{}, info, {type, info.shape}}.execute(
        bytes, std::as_writable_bytes(std::span{all})));
    return all;
  }
};

// On the scalar back end in one part, and on the native one in three.
tensor run(const lw::fold_descriptor& what, const std::vector<tensor>& in,
           const lw::tensor_info& out) {
  std::vector<lw::tensor_info> infos;
  std::vector<std::span<const std::byte>> buffers;
  for (const tensor& t : in) {
    infos.push_back(t.info);
    buffers.emplace_back(t.bytes);
  }
  tensor result{out};
  require_ok(lw::validate(what, infos, out));
  require_ok(lw::workload{what, infos, out}.execute(buffers, result.bytes));
  tensor in_parts{out};
  const lw::any_workload native = runtime_test::native_backend.make_fold(what, infos, out);
  for (int i = 0; i < 3; ++i) require_ok(native.execute(buffers, in_parts.bytes, {i, 3}));
  if (what.step().reduces || what.step().row >= lw::row_op::rms_norm ||
      std::string_view{native.backend()} != "sse2") {
    REQUIRE(result.bytes == in_parts.bytes);
  }
  return result;
}

std::vector<double> drawn(std::int64_t count, int seed) {
  random r{static_cast<std::uint64_t>(seed)};
  std::vector<double> all(static_cast<std::size_t>(count));
  for (double& x : all) x = static_cast<double>(r.with_exponent(-2, 4));
  return all;
}

constexpr std::int64_t rows = 37;
constexpr std::int64_t columns = 70;

template <class T>
std::vector<T> line_of(const std::vector<T>& all, int axis, std::int64_t index) {
  std::vector<T> line;
  line.reserve(all.size());
  for (std::int64_t i = 0; i < (axis == 0 ? rows : columns); ++i)
    line.push_back(
        all[static_cast<std::size_t>(axis == 0 ? i * columns + index : index * columns + i)]);
  return line;
}

// Of each kind of format.
std::vector<lw::tensor_info> infos_of(const lw::shape& extents) {
  static const std::vector<float> scales =
      each(tensor{{data_type::float32, {columns}}, drawn(columns, 7)}.numbers<float>(),
           [](float x) { return lw::abs(x) / 8; });
  std::vector<lw::tensor_info> all;
  for (int type = 0; lw::size_of(data_type{type}) != 0; ++type)
    all.emplace_back(data_type{type}, extents);
  all.emplace_back(data_type::uint8, extents, lw::quantization{0.25f, 128});
  const std::span used{scales.data(), static_cast<std::size_t>(extents[extents.rank() - 1])};
  all.emplace_back(data_type::int8, extents, lw::per_axis{extents.rank() - 1, used});
  return all;
}

// Whether calls on it compute in double.
bool is_wide(const lw::tensor_info& info) {
  return lw::size_of(info.type) >= 4 && info.type != data_type::float32;
}

TEST_CASE("reductions take every format, in and out", "[runtime][reductions]") {
  const tensor weights{{data_type::float32, {columns}}, drawn(columns, 1)};
  for (const lw::tensor_info& info : infos_of({rows, columns})) {
    // The least E8M0 is a subnormal float, which Armv7 flushes.
    const bool is_flushed = info.type == data_type::float8_e8m0 &&
                            std::string_view{runtime_test::native_backend.name} == "neon";
    if (is_wide(info) || is_flushed) continue;
    const tensor x{info, drawn(rows * columns, 2)};
    const std::vector<float> values = x.numbers<float>();
    std::vector<float> products = values;
    const std::vector<float> factors = weights.numbers<float>();
    for (std::size_t i = 0; i < products.size(); ++i)
      products[i] = lw::mul(values[i], factors[i % columns]);
    for (const int axis : {0, 1}) {
      INFO(lw::to_string(info) << " along axis " << axis);
      const lw::shape kept{axis == 0 ? 1 : rows, axis == 0 ? columns : 1};
      const auto expected = [&](const std::vector<float>& from, const auto& model) {
        std::vector<double> all;
        all.reserve(from.size());
        for (std::int64_t i = 0; i < kept.elements(); ++i)
          all.push_back(static_cast<double>(model(line_of(from, axis, i))));
        return all;
      };
      const auto found = [&](reduce_op how, data_type type) {
        return run(lw::reduce_descriptor{how}, {x}, {type, kept}).numbers();
      };
      using line = std::vector<float>;
      CHECK(found(reduce_op::sum, data_type::float32) == expected(values, sum_of<float>));
      CHECK(found(reduce_op::mean, data_type::float32) == expected(values, mean_of<float>));
      CHECK(found(reduce_op::minimum, data_type::float32) ==
            expected(values, [](const line& l) { return extreme_of(l, false); }));
      CHECK(found(reduce_op::argmax, data_type::uint8) ==
            expected(values, [](const line& l) { return place_of_extreme(l, true); }));
      const lw::reduce_descriptor dot{reduce_op::sum, lw::binary_op::mul};
      CHECK(run(dot, {x, weights}, {data_type::float32, kept}).numbers() ==
            expected(products, sum_of<float>));
    }
  }
  const tensor x{{data_type::float32, {rows, columns}}, drawn(rows * columns, 3)};
  std::vector<double> greatest;
  greatest.reserve(columns);
  for (std::int64_t i = 0; i < columns; ++i)
    greatest.push_back(extreme_of(line_of(x.numbers(), 0, i), true));
  for (const lw::tensor_info& out : infos_of({1, columns})) {
    INFO(lw::to_string(out));
    CHECK(run(lw::reduce_descriptor{reduce_op::maximum}, {x}, out).bytes ==
          tensor{out, greatest}.bytes);
  }
}

template <class T>
void check_rows(const lw::tensor_info& info, int axis) {
  INFO(lw::to_string(info) << " along axis " << axis);
  const tensor x{info, drawn(rows * columns, 4)};
  const tensor weight{{data_type::float16, {columns}}, drawn(columns, 5)};
  const tensor bias{info, drawn(rows * columns, 6)};
  const std::vector<T> values = x.numbers<T>();
  const std::vector<T> weights = weight.numbers<T>();
  const std::vector<T> biases = bias.numbers<T>();
  const auto check = [&](const lw::fold_descriptor& what, const std::vector<tensor>& in, T beta) {
    std::vector<double> expected(values.size());
    for (std::int64_t i = 0; i < (axis == 0 ? columns : rows); ++i) {
      const std::vector<T> line = line_of(values, axis, i);
      const T centre = in.size() == 1 ? extreme_of(line, beta > 0) : 0;
      const auto scaled = each(line, [=](T v) { return lw::mul(lw::sub(v, centre), beta); });
      std::int64_t j = 0;
      for (T y : row_of<T>(what.step().row, scaled, T{0.5})) {
        const auto at = static_cast<std::size_t>(axis == 0 ? j++ * columns + i : i * columns + j++);
        if (in.size() > 1) y = lw::mul(y, weights[at % columns]);
        if (in.size() > 2) y = lw::add(y, biases[at]);
        expected[at] = static_cast<double>(y);
      }
    }
    CHECK(run(what, in, info).bytes == tensor{info, expected}.bytes);
  };
  check(lw::softmax_descriptor{1, axis}, {x}, 1);
  check(lw::softmax_descriptor{0.375, axis - 2}, {x}, T{0.375});
  check(lw::log_softmax_descriptor{-2, axis}, {x}, -2);
  check(lw::rms_norm_descriptor{0.5, axis}, {x, weight}, 1);
  check(lw::layer_norm_descriptor{0.5, axis, lw::unary_op::neg}, {x, weight, bias}, -1);
}

TEST_CASE("softmax and the norms take every format, an axis and a beta", "[runtime][reductions]") {
  for (const lw::tensor_info& info : infos_of({rows, columns})) {
    if (info.type == data_type::boolean || info.type >= data_type::uint32) continue;
    for (const int axis : {0, 1})
      (is_wide(info) ? check_rows<double> : check_rows<float>)(info, axis);
  }
}

TEST_CASE("a workload's integer reductions are exact, after a slice and a chain",
          "[runtime][reductions]") {
  const lw::reduce_descriptor dot{reduce_op::sum, lw::binary_op::mul};
  const auto dot_of = [&](data_type type, double size, data_type out) {
    const tensor a{{type, {3}}, {size, size, 3}};
    const tensor b{{type, {3}}, {size, -size, -5}};
    return run(dot, {a, b}, {out, {1}}).numbers()[0];
  };
  CHECK(dot_of(data_type::int8, 127, data_type::int8) == -15);
  CHECK(dot_of(data_type::int32, 0x1p30, data_type::int16) == -15);
  CHECK(dot_of(data_type::int64, 0x1p62, data_type::int64) == -15);
  CHECK(dot_of(data_type::int64, 0x1p62, data_type::uint8) == 0);

  const tensor x{{data_type::uint64, {4}}, {0x1p63, 1, 0x1p62, 0x1p63}};
  const lw::descriptor tail{lw::range_slice_descriptor{{1, 4}}};
  CHECK(run(lw::reduce_descriptor{reduce_op::argmax, tail}, {x}, {data_type::int8, {1}})
            .numbers()[0] == 2);
  const tensor none{{data_type::float16, {2, 0}}};
  CHECK(run(lw::reduce_descriptor{reduce_op::maximum}, {none}, {data_type::float16, {2, 1}})
            .numbers() == std::vector(2, -std::numeric_limits<double>::infinity()));
}

TEST_CASE("softmax subtracts the extreme before it multiplies by beta", "[runtime][reductions]") {
  const auto found = [](const lw::fold_descriptor& what, const std::vector<double>& x) {
    const lw::tensor_info info{data_type::float32, {x.size()}};
    return run(what, {{info, x}}, info).numbers();
  };
  const auto softmax = [&](double beta, const std::vector<double>& x) {
    return found(lw::softmax_descriptor{beta}, x);
  };
  using numbers = std::vector<double>;
  constexpr double greatest = std::numeric_limits<float>::max();
  constexpr double masked = -std::numeric_limits<double>::infinity();
  CHECK(softmax(2, {3e38, 0}) == numbers{1, 0});
  CHECK(softmax(-2, {3e38, 0, -3e38}) == numbers{0, 0, 1});
  CHECK(softmax(2, numbers(4, -greatest)) == numbers(4, 0.25));
  CHECK(softmax(0, {greatest, masked, -greatest}) == numbers{0.5, 0, 0.5});
  CHECK(softmax(0.3, {masked, masked}) == numbers{0, 0});
  CHECK(std::abs(softmax(0.3, {1e5, 100001})[0] - 0.425557483188341) < 1e-7);
  CHECK(std::abs(softmax(0x1p-126, {0x1p127, -0x1p127})[1] - 0.017986209962091) < 1e-8);
  CHECK(found(lw::log_softmax_descriptor{0.25}, {0x1p127, -0x1p127}) == numbers{0, -0x1p126});
  // Longer than any scratch tile, and of a type that the output cannot hold meanwhile.
  const lw::tensor_info halves{data_type::float16, {2, 8192}};
  numbers x(16384, masked);
  x[5] = x[8191] = x[8192] = x[9000] = 60000;
  const numbers y = run(lw::softmax_descriptor{1e36}, {{halves, x}}, halves).numbers();
  CHECK((std::ranges::count(y, 0.5) == 4 && std::ranges::count(y, 0.0) == 16380 && y[8191] == 0.5));
}

TEST_CASE("64-bit integers that double would change are refused", "[runtime][reductions]") {
  const lw::tensor_info in{data_type::int64, {2, 2}};
  const lw::tensor_info out{data_type::int64, {2, 1}};
  const lw::workload w{lw::reduce_descriptor{reduce_op::sum, {{lw::unary_op::affine, 1.5, 0}}}, in,
                       out};
  std::int64_t sums[] = {7, 7};
  const auto sum_of_rows = [&](std::int64_t last) {
    const std::int64_t x[] = {2, 4, 2, last};
    return w.execute(std::as_bytes(std::span{x}), std::as_writable_bytes(std::span{sums}));
  };
  check_error(sum_of_rows((std::int64_t{1} << 53) + 1), lw::errc::overflow, {"input", "double"});
  check_error(sum_of_rows(std::int64_t{1} << 54), lw::errc::overflow, {"output", "double"});
  CHECK((sums[0] == 7 && sums[1] == 7));
  require_ok(sum_of_rows(2000000000002));
  CHECK((sums[0] == 9 && sums[1] == 3000000000006));
}

// `scalar` has no narrow lanes, so `run` holds each narrow form against the wide one.
TEST_CASE("reductions of 8- and 16-bit data equal those on wide lanes", "[runtime][reductions]") {
  random r{19};
  for (int trial = 0; trial < 900; ++trial) {
    const data_type type =
        r.pick({data_type::int8, data_type::uint8, data_type::int16, data_type::uint16});
    lw::shape whole{r.between(1, 3), r.pick({1, 2, 3, 9, 49}), r.pick({1, 2, 5}),
                    r.pick({1, 7, 15, 16, 24, 33, 64, 80, 130, 300})};
    if (r.one_in(30)) whole = {2, 1, 1, r.pick({2049, 9000, 40000, 70000})};
    lw::shape kept = whole;
    for (int axis = 0; axis < 4; ++axis) kept[axis] = r.one_in(2) ? 1 : whole[axis];
    const auto how = static_cast<reduce_op>(r.between(0, 5));
    lw::tensor_info info{type, whole};
    if (r.one_in(2)) {
      const float scale = r.pick({0.37f, 3.0f, 1e36f, 1e-25f});
      info = {type, whole, lw::quantization{scale, static_cast<std::int32_t>(r.between(0, 100))}};
    }
    tensor x{info};
    // Bytes at the types' limits in some trials, and many ties in others.
    const bool is_extreme = r.one_in(4);
    const auto fill = static_cast<std::uint64_t>(r.pick({0x00, 0x7f, 0x80, 0xff}));
    for (std::byte& b : x.bytes)
      b = static_cast<std::byte>(is_extreme && !r.one_in(50) ? fill : r.bits());
    lw::tensor_info out{r.pick({data_type::int32, data_type::int64}), kept};
    if (how < reduce_op::argmax && !r.one_in(3)) {
      out =
          r.one_in(3)
              ? lw::tensor_info{r.pick({data_type::float32, data_type::uint8, data_type::boolean}),
                                kept}
              : lw::tensor_info{type, kept, info.format};
    }
    INFO(lw::name_of(how) << " of " << lw::to_string(info) << " to " << lw::to_string(out));
    // Infinities of both signs would sum to a NaN, whose bits may differ.
    if (how > reduce_op::mean || out.type != data_type::float32)
      run(lw::reduce_descriptor{how}, {x}, out);
  }
}

TEST_CASE("a fold of any formats and layouts keeps within its stack", "[runtime][reductions]") {
  random r{18};
  const std::vector<float> scales(3000, 0.5f);
  const std::vector<std::int32_t> zero_points(3000, 1);
  std::vector<std::byte> zeros(std::size_t{8} * 600 * 9);
  std::vector<std::byte> results(zeros.size());
  for (int trial = 0; trial < 150; ++trial) {
    lw::shape whole{r.pick({1, 3, 40}), r.pick({3, 70})};
    if (r.one_in(4)) whole = r.one_in(2) ? lw::shape{2, 2500} : lw::shape{600, 9};
    const auto any_info = [&](const lw::shape& extents) {
      lw::tensor_info info{
          r.pick({data_type::float32, data_type::float32, data_type::float64, data_type::float16,
                  data_type::int64, data_type::int8, data_type::int32}),
          extents};
      if ((info.type == data_type::int8 || info.type == data_type::int32) && r.one_in(2)) {
        const std::int64_t axis = r.between(0, 1);
        const auto count = static_cast<std::size_t>(extents[axis]);
        info = {info.type, extents,
                lw::per_axis{axis, std::span{scales}.first(count),
                             std::span{zero_points}.first(count)}};
      }
      if (r.one_in(3)) info.strides = {1, extents[0]};
      return info;
    };
    const std::int64_t axis = r.between(0, 1);
    const std::int64_t kind = r.between(0, 8);
    const auto inputs = static_cast<int>(r.between(kind == 8 ? 3 : 1, r.one_in(4) ? 6 : 3));
    lw::descriptor before;
    for (int i = kind == 8 ? 3 : 1; i < inputs; ++i)
      before = before.then(r.pick({lw::binary_op::mul, lw::binary_op::pow, lw::binary_op::mod}));
    if (r.one_in(3)) before = before.then(r.pick({lw::unary_op::gelu, lw::unary_op::sin}));
    std::vector<lw::tensor_info> in;
    in.reserve(6);
    for (int i = 0; i < inputs; ++i) in.push_back(any_info(whole));
    lw::shape kept = whole;
    if (kind < 6) kept[axis] = 1;
    const lw::tensor_info out =
        kind == 4 || kind == 5 ? lw::tensor_info{data_type::int32, kept} : any_info(kept);
    lw::fold_descriptor what = lw::softmax_descriptor{kind == 6 ? 1 : 0.3, axis, before};
    if (kind < 6) what = lw::reduce_descriptor{static_cast<reduce_op>(kind), before};
    if (kind == 8) what = lw::layer_norm_descriptor{0, axis, before};
    const std::vector<std::span<const std::byte>> buffers(in.size(), zeros);
    const auto check = [&](const lw::any_workload& w, bool is_optimised) {
      std::string names;
      for (const lw::tensor_info& info : in) names += lw::to_string(info) + ", ";
      INFO(w.backend() << ": " << lw::to_string(what) << " of " << names << "to "
                       << lw::to_string(out));
      if (w.status().code() == lw::errc::unsupported) return;  // mod after a huge power
      lw::status s;
      const std::ptrdiff_t depth = stack_depth([&] { s = w.execute(buffers, results); });
      require_ok(s);
      const int kib =
          (std::string_view{w.backend()} == "scalar" ? 8 : 16) + 2 * std::max(0, inputs - 3);
      if (is_optimised) CHECK(depth <= std::ptrdiff_t{1024} * kib);
    };
    if (has_small_frames) check(lw::workload{what, in, out}, true);
    check(runtime_test::native_backend.make_fold(what, in, out),
          runtime_test::native_backend.has_small_frames);
  }
}

TEST_CASE("a fold that is described wrongly says why", "[runtime][reductions]") {
  using lw::errc;
  const lw::tensor_info x{data_type::float32, {2, 300}};
  const lw::tensor_info sums{data_type::float32, {2, 1}};
  const lw::reduce_descriptor total{reduce_op::sum};
  check_error(lw::validate(lw::reduce_descriptor{reduce_op{6}}, x, sums), errc::invalid_argument,
              {"reduction", "unknown value 6"});
  check_error(lw::validate(total, {x, x}, sums), errc::invalid_argument, {"1 input,", "given 2"});
  check_error(lw::validate(total, x, {data_type::float32, {2}}), errc::shape_mismatch, {"rank"});
  check_error(lw::validate(lw::reduce_descriptor{reduce_op::argmin}, x, {data_type::uint8, {2, 1}}),
              errc::overflow, {"argmin", "255", "299"});
  check_error(lw::validate(lw::softmax_descriptor{1, 2}, x, x), errc::out_of_bounds, {"axis 2"});
  check_error(lw::validate(lw::softmax_descriptor{1e60}, x, x), errc::invalid_argument, {"beta"});
  check_error(lw::validate(lw::layer_norm_descriptor{0}, {x, x}, x), errc::invalid_argument,
              {"3 inputs", "given 2"});
  check_error(lw::workload{lw::rms_norm_descriptor{-1}, {x, x}, x}.status(), errc::invalid_argument,
              {"epsilon", "rms_norm"});

  std::vector<std::byte> memory(2400, std::byte{1});
  const std::vector<std::byte> before = memory;
  const lw::workload w{total, x, sums};
  check_error(w.execute(memory, memory), errc::overlap, {"input", "output"});
  check_error(w.execute(before, std::span{memory}.first(7)), errc::buffer_too_small, {"output"});
  check_error(w.execute(before, memory, {2, 2}), errc::invalid_argument, {"no part 2"});
  CHECK(memory == before);
}

TEST_CASE("the profiler names a fold, and counts its bytes", "[runtime][reductions]") {
  lw::profiler profiler;
  const lw::tensor_info x{data_type::float32, {2, 300}};
  const lw::workload w{lw::reduce_descriptor{reduce_op::sum, lw::unary_op::abs},
                       x,
                       {data_type::float16, {2, 1}},
                       {&profiler}};
  const std::vector<std::byte> in(w.input_bytes());
  std::vector<std::byte> out(w.output_bytes());
  for (int i = 0; i < 2; ++i) require_ok(w.execute(in, out, {i, 2}));
  CHECK(profiler.workloads().at(0).op == "abs | reduce(sum)");
  CHECK(profiler.workloads().at(0).host.bytes == 2404);
  CHECK(lw::reduce_op_named("argmin") == reduce_op{5});
  CHECK(lw::row_op_named("layer_norm") == lw::row_op{3});
  CHECK(lw::to_string(lw::softmax_descriptor{0.5, 1}) == "softmax(axis 1, beta 0.5)");
  CHECK(lw::to_string(lw::rms_norm_descriptor{0.25}) == "rms_norm(axis -1, epsilon 0.25)");
}

}  // namespace support::folds::workload_tests
