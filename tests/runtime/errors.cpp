// Names, output shapes, and all that is refused.
#include "runtime/fixture.hpp"

#include <cmath>
#include <initializer_list>
#include <source_location>
#include <string>

namespace runtime_test {
namespace {

const lw::tensor_info six_floats{data_type::float32, {2, 3}};

// validate, the workload's status and execute must all give the error, and write nothing.
void check_refused(const lw::descriptor& what, const lw::tensor_info& in,
                   const lw::tensor_info& out, errc code, std::initializer_list<const char*> words,
                   std::source_location where = std::source_location::current()) {
  const lw::any_workload w = make(what, in, out);
  const bytes x(256, std::byte{1});
  bytes y(256, std::byte{2});
  for (const lw::status& s : {lw::validate(what, in, out), w.status(), execute(w, x, y)})
    check_error(s, code, words, where);
  CHECK((y == bytes(256, std::byte{2}) && w.input_bytes() == 0 && w.output_bytes() == 0));
}

TEST_CASE("ops and types convert to and from their names", "[names]") {
  std::string names;
  for (int i = 0; data_type{i} <= data_type::boolean; ++i) {
    names += std::string{lw::name_of(data_type{i})} + ":" +
             std::to_string(lw::size_of(data_type{i})) + " ";
    CHECK((lw::data_type_named(lw::name_of(data_type{i})) == data_type{i}));
  }
  CHECK(names ==
        "float32:4 float16:2 bfloat16:2 float64:8 int8:1 uint8:1 int16:2 uint16:2 int32:4 int64:8 "
        "boolean:1 ");
  for (int i = 0; unary_op{i} <= unary_op::clamp; ++i) {
    const std::string name = lw::name_of(unary_op{i});
    CHECK((lw::unary_op_named(name) == unary_op{i} &&
           lw::fast_variant(unary_op{i}) ==
               lw::unary_op_named("fast_" + name).value_or(unary_op{i})));
  }
  CHECK((!lw::unary_op_named("Exp") && !lw::unary_op_named("unknown") && !lw::data_type_named("")));
  CHECK(std::string{lw::name_of(unary_op{-1})} == "unknown");
}

TEST_CASE("descriptors and infos print", "[names]") {
  const lw::descriptor boxes = lw::range_slice_descriptor{lw::all, {2, 4}, {{}, {}, -1}};
  CHECK(lw::to_string(boxes.then(unary_op::exp).then({unary_op::affine, 8, 0.5})) ==
        "slice[:, 2:4, ::-1] | exp | affine(8, 0.5)");
  CHECK(lw::to_string(lw::slice_descriptor{{0, 1}, {2, -1}}) == "slice([0, 1], [2, -1])");
  CHECK(lw::to_string(
            lw::tensor_info{data_type::int8, {2, 3}, lw::quantization{0.5f, -3}, {8, 1}, 4}) ==
        "int8[2, 3] scale 0.5 zero point -3 strides [8, 1] offset 4");
}

TEST_CASE("output_shape follows each form of slice", "[names]") {
  lw::shape out;
  require_ok(lw::output_shape(unary_op::exp, {4, 5}, out));
  CHECK((out == lw::shape{4, 5}));
  require_ok(lw::output_shape(lw::slice_descriptor{{1, 2}, {2, -1}}, {4, 6}, out));
  CHECK((out == lw::shape{2, 4}));
  const lw::range_slice_descriptor ranges{{{}, {}, -2}, {64, INT64_MAX}};
  require_ok(lw::output_shape(ranges, {5, 64, 128}, out));
  check_error(lw::output_shape(ranges, {5}, out), errc::invalid_slice, {"rank 1", "2 ranges"});
  check_error(lw::output_shape(ranges, {5, -1}, out), errc::invalid_shape, {"negative"});
  CHECK((out == lw::shape{3, 0, 128}));
}

TEST_CASE("unknown enum values and unsupported pairs are named", "[errors]") {
  const lw::tensor_info& f = six_floats;
  const lw::tensor_info flags{data_type::boolean, f.shape};
  check_refused(unary_op{256}, f, f, errc::invalid_argument, {"op", "256"});
  check_refused(unary_op::abs, {data_type{-7}, f.shape}, f, errc::invalid_argument,
                {"input", "-7"});
  check_refused({}, f, {data_type{11}, f.shape}, errc::invalid_argument, {"output", "11"});
  check_refused(unary_op::logical_not, f, f, errc::unsupported, {"logical_not", "float32"});
  check_refused(unary_op::exp, flags, flags, errc::unsupported, {"exp", "boolean"});
  check_refused(unary_op::identity, flags, f, errc::unsupported, {"boolean", "float32"});
  check_refused({}, f, flags, errc::unsupported, {"float32", "boolean"});
  check_refused(unary_op::clamp, f, f, errc::invalid_argument, {"clamp", "two parameters"});
  check_refused(lw::unary_descriptor{unary_op::exp, 1, 2}, f, f, errc::invalid_argument, {"exp"});
  lw::descriptor chain;
  for (int i = 0; i < 17; ++i) chain = chain.then(unary_op::neg);
  check_refused(chain, f, f, errc::invalid_argument, {"17", "16"});
}

TEST_CASE("wrong shapes, slices, strides and offsets are named", "[errors]") {
  const lw::tensor_info& f = six_floats;
  const auto placed = [&](const lw::strides& steps, std::int64_t offset) {
    return lw::tensor_info{f.type, f.shape, {}, steps, offset};
  };
  check_refused(unary_op::abs, f, {f.type, {2, 4}}, errc::shape_mismatch, {"axis 1", "3", "4"});
  check_refused(unary_op::abs, f, {f.type, {6}}, errc::shape_mismatch, {"rank"});
  check_refused(lw::slice_descriptor{{0, 1}, {2, 2}}, f, f, errc::shape_mismatch, {"axis 1"});
  check_refused(lw::slice_descriptor{{0, 2}, {2, INT64_MAX}}, f, f, errc::out_of_bounds,
                {"axis 1"});
  check_refused(lw::slice_descriptor{}, f, f, errc::invalid_slice, {"0 begins"});
  check_refused(lw::range_slice_descriptor{{0, 1, 0}}, f, f, errc::invalid_slice, {"step 0"});
  const std::vector<lw::range> nine(9);
  check_refused(lw::range_slice_descriptor{nine}, f, f, errc::invalid_slice, {"9 ranges"});
  check_refused({}, {f.type, std::vector<int>(9, 1)}, f, errc::invalid_shape, {"rank 9"});
  check_refused({}, {f.type, {INT64_MAX, 2}}, f, errc::overflow, {"overflow"});
  check_refused({}, placed({1}, 0), f, errc::invalid_shape, {"1 strides"});
  check_refused({}, placed({}, -1), f, errc::out_of_bounds, {"input", "-1"});
  check_refused({}, f, placed({-3, 1}, 2), errc::out_of_bounds, {"output", "before", "3"});
  check_refused({}, f, placed({}, INT64_MAX), errc::overflow, {"output", "offset"});
  check_refused({}, f, placed({0, 1}, 0), errc::overlap, {"overlaps itself"});
}

TEST_CASE("wrong quantizations are named", "[errors]") {
  const lw::tensor_info& f = six_floats;
  const auto codes = [&](const lw::tensor_format& format, data_type type = data_type::uint8) {
    return lw::tensor_info{type, f.shape, format};
  };
  constexpr errc wrong = errc::invalid_quantization;
  const float scales[] = {1, 0, 1};
  check_refused(unary_op::abs, codes(lw::quantization{0}), f, wrong, {"input scale is 0"});
  check_refused({}, f, codes(lw::quantization{NAN}), wrong, {"output scale is NaN"});
  check_refused({}, f, codes(lw::quantization{1, 256}), wrong, {"256", "255"});
  check_refused({}, f, codes(lw::quantization{1, 0, lw::rounding{9}}), wrong, {"rounding", "9"});
  check_refused({}, codes(lw::quantization{2}, f.type), f, wrong, {"input", "float32"});
  check_refused({}, f, codes(lw::quantization{2}, data_type::int64), wrong, {"int64"});
  check_refused({}, codes(lw::per_axis{0, scales}), f, wrong, {"3 scales", "extent 2"});
  check_refused({}, codes(lw::per_axis{2, scales}), f, wrong, {"axis 2"});
  check_refused({}, codes(lw::per_axis{-1, scales}), f, wrong, {"channel 1"});
  // A scale that the slice leaves out is not used.
  require_ok(lw::validate(lw::range_slice_descriptor{lw::all, {0, 3, 2}},
                          codes(lw::per_axis{1, scales}), {f.type, {2, 2}}));
}

TEST_CASE("wrong buffers and parts are named, and nothing is written", "[errors]") {
  const auto w = make(unary_op::exp, six_floats, {data_type::float64, {2, 3}, {}, {4, 1}, 1});
  REQUIRE((w.input_bytes() == 24 && w.output_bytes() == 64));
  std::vector<double> memory(32, 1.0);
  const auto all = std::as_writable_bytes(std::span{memory});
  const auto in = all.first(24);
  const auto out = all.subspan(128, 64);
  check_error(w.execute(in.first(23), out), errc::buffer_too_small, {"input", "23", "24"});
  check_error(w.execute(in, out.first(63)), errc::buffer_too_small, {"output", "63", "64"});
  check_error(w.execute({}, out), errc::buffer_too_small, {"input"});
  check_error(w.execute(all.subspan(2, 24), out), errc::misaligned,
              {"input", "by 2 bytes", "of 4"});
  check_error(w.execute(in, all.subspan(129)), errc::misaligned, {"output", "1 bytes"});
  check_error(w.execute(in, all), errc::overlap, {"overlap"});
  check_error(w.execute(in, out, {2, 2}), errc::invalid_argument, {"part 2 of 2"});
  CHECK(memory == std::vector<double>(32, 1.0));
  require_ok(w.execute(in, all.subspan(16)));  // its first element lies just past the input
}

}  // namespace
}  // namespace runtime_test
