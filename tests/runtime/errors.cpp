// Names, output shapes, and all that is refused.
#include "runtime/fixture.hpp"

#include <cmath>
#include <initializer_list>
#include <optional>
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

template <class Enum>
std::string names_in_order(std::optional<Enum> (*named)(std::string_view) noexcept) {
  std::string names;
  for (const Enum value : every<Enum>()) {
    names.append(lw::name_of(value)) += ' ';
    CHECK((named(lw::name_of(value)) == value));
  }
  return names;
}

// Programs store these numbers, so each list may grow only at its end.
TEST_CASE("every enumerator keeps its value and its name", "[names]") {
  CHECK(names_in_order(lw::data_type_named) ==
        "float32 float16 bfloat16 float64 int8 uint8 int16 uint16 int32 int64 boolean "
        "uint32 uint64 float8_e4m3 float8_e5m2 float8_e8m0 ");
  CHECK(names_in_order(lw::unary_op_named) ==
        "abs neg exp log sqrt rsqrt sin cos ceil square identity logical_not fast_exp fast_log "
        "fast_sqrt fast_rsqrt fast_sin fast_cos affine clamp "
        "floor round relu reciprocal leaky_relu tanh sigmoid erf expm1 log1p exp2 log2 log10 silu "
        "gelu gelu_tanh softplus elu hard_sigmoid hard_swish fast_tanh fast_sigmoid fast_silu ");
  CHECK(names_in_order(lw::binary_op_named) ==
        "add sub mul div minimum maximum squared_difference equal not_equal less less_equal "
        "greater greater_equal pow floor_div mod bitwise_and bitwise_or bitwise_xor ");
  const auto count_from_zero = [](auto... values) {
    int next = 0;
    return ((static_cast<int>(values) == next++) && ...);
  };
  using enum data_type;
  CHECK(count_from_zero(float32, data_type::float16, data_type::bfloat16, float64, int8, uint8,
                        int16, uint16, int32, int64, boolean, uint32, uint64,
                        data_type::float8_e4m3, data_type::float8_e5m2, data_type::float8_e8m0));
  CHECK(count_from_zero(errc::ok, errc::invalid_argument, errc::invalid_shape, errc::shape_mismatch,
                        errc::overflow, errc::null_data, errc::misaligned, errc::buffer_too_small,
                        errc::invalid_slice, errc::out_of_bounds, errc::invalid_quantization,
                        errc::overlap, errc::unsupported, errc::out_of_memory, errc::device_error));
  CHECK(count_from_zero(lw::rounding::ties_away, lw::rounding::ties_to_even));
  CHECK(count_from_zero(lw::event_kind::configure, lw::event_kind::execute, lw::event_kind::build));
}

TEST_CASE("ops and types have their sizes, fast variants and parameters", "[names]") {
  std::string facts;
  for (const data_type type : every<data_type>()) facts += std::to_string(lw::size_of(type));
  for (const unary_op op : every<unary_op>()) {
    const std::string name = lw::name_of(op);
    CHECK((lw::fast_variant(op) == lw::unary_op_named("fast_" + name).value_or(op)));
    if (lw::parameter_count(op) != 0) facts += " " + name + std::to_string(lw::parameter_count(op));
  }
  CHECK(facts == "4228112248148111 affine2 clamp2 leaky_relu1 elu1");
  CHECK((!lw::unary_op_named("Exp") && !lw::unary_op_named("unknown") && !lw::data_type_named("")));
  CHECK(std::string{lw::name_of(unary_op{-1})} == "unknown");
}

TEST_CASE("descriptors and infos print", "[names]") {
  const lw::descriptor boxes = lw::range_slice_descriptor{lw::all, {2, 4}, {{}, {}, -1}};
  CHECK(lw::to_string(boxes.then(unary_op::exp).then({unary_op::affine, 8, 0.5})) ==
        "slice[:, 2:4, ::-1] | exp | affine(8, 0.5)");
  CHECK(lw::to_string(lw::descriptor{{unary_op::elu, 2}}.then(binary_op::mul)) == "elu(2) | mul");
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
  check_refused({}, f, {data_type{16}, f.shape}, errc::invalid_argument, {"output", "16"});
  check_refused(binary_op{99}, f, f, errc::invalid_argument, {"op", "99"});
  check_refused(unary_op::logical_not, f, f, errc::unsupported, {"logical_not", "float32"});
  check_refused(lw::descriptor{unary_op::exp}.then(unary_op::logical_not), flags, flags,
                errc::unsupported, {"logical_not", "the op before it"});
  check_refused(unary_op::elu, f, f, errc::invalid_argument, {"elu", "one parameter"});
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
  check_refused({}, {f.type, std::vector<int>(13, 1)}, f, errc::invalid_shape, {"rank 13"});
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
  check_refused({}, f, codes(lw::per_axis{-1, scales}), wrong, {"output", "channel 1"});
  check_refused({}, f, codes(lw::quantization{2}, data_type::uint32), wrong, {"uint32"});
  // A channel of an input may be all zeros.
  require_ok(lw::validate({}, codes(lw::per_axis{-1, scales}), f));
  const float negative[] = {1, -1, 1};
  check_refused({}, codes(lw::per_axis{-1, negative}), f, wrong, {"input", "channel 1"});
  // A scale that the slice leaves out is not used.
  require_ok(lw::validate(lw::range_slice_descriptor{lw::all, {0, 3, 2}},
                          codes(lw::per_axis{1, negative}), {f.type, {2, 2}}));
}

TEST_CASE("a wrong input among several is named, with its axis", "[errors]") {
  const lw::tensor_info& f = six_floats;
  const auto what = lw::descriptor{binary_op::mul}.then(binary_op::add);
  const auto refused = [](const lw::descriptor& d, infos in, const lw::tensor_info& out, errc code,
                          std::initializer_list<const char*> words) {
    const bytes x(256, std::byte{1});
    bytes y(256, std::byte{2});
    const std::vector<std::span<const std::byte>> buffers(in.size(), x);
    check_error(lw::validate(d, in, out), code, words);
    check_error(native_backend.make(d, in, out, {}).execute(buffers, y), code, words);
    CHECK(y == bytes(256, std::byte{2}));
  };
  refused(what, {f, f}, f, errc::invalid_argument, {"takes 3 inputs", "given 2"});
  refused(unary_op::exp, {f, f}, f, errc::invalid_argument, {"takes 1 input", "given 2"});
  refused(what, std::vector<lw::tensor_info>{}, f, errc::invalid_argument, {"given 0"});
  refused(what, std::vector(7, f), f, errc::invalid_argument, {"7 inputs", "6"});
  refused(what, {f, f, {f.type, {4, 1}}}, f, errc::shape_mismatch, {"third input", "axis 0", "4"});
  refused(what, {f, {f.type, {2}}, f}, f, errc::shape_mismatch, {"second input", "axis 1"});
  refused(binary_op::add, {{f.type, {1, 3}}, {f.type, {3}}}, f, errc::shape_mismatch,
          {"output", "axis 0"});
  refused(what, {f, {data_type::int8, {3}, lw::quantization{0}}, f}, f, errc::invalid_quantization,
          {"second input scale is 0"});

  lw::shape out;
  require_ok(lw::output_shape(what, {{4, 1, 3}, {2, 1}, {}}, out));
  check_error(lw::output_shape(what, {{4, 1, 3}, {3}, {2}}, out), errc::shape_mismatch,
              {"third input", "axis 2"});
  CHECK((out == lw::shape{4, 2, 3}));
}

TEST_CASE("a functor is refused a wrong number of inputs or outputs", "[errors]") {
  const lw::tensor_info& f = six_floats;
  const auto status_of = [](functor which, infos in, infos out) {
    return native_backend.make_from(which, nullptr, in, out, {}).status();
  };
  constexpr errc wrong = errc::invalid_argument;
  check_error(status_of(functor::swiglu, {f}, {f}), wrong, {"does not take 1 input"});
  check_error(status_of(functor::add_relu, {f, f, f}, {f}), wrong, {"does not take 3 inputs"});
  check_error(status_of(functor::sum_of_all, std::vector<lw::tensor_info>{}, {f}), wrong, {"0"});
  check_error(status_of(functor::swiglu, {f, f}, {f, f}), wrong, {"1 output", "given 2"});
  check_error(status_of(functor::rotate, {f, f, f, f}, {f}), wrong, {"2 outputs", "given 1"});
  check_error(status_of(functor::rotate, {f, f, f, f}, {f, {f.type, {2, 4}}}), errc::shape_mismatch,
              {"second output", "axis 1"});
}

TEST_CASE("a wrong buffer among several is named, and nothing is written", "[errors]") {
  const lw::tensor_info& f = six_floats;
  const auto w =
      native_backend.make_from(functor::rotate, nullptr, {f, f, {f.type, {3}}, f}, {f, f}, {});
  REQUIRE((w.input_bytes(2) == 12 && w.output_bytes(1) == 24 && w.input_bytes(4) == 0));
  std::vector<float> memory(36, 1);
  const auto at = [&](std::size_t first, std::size_t size = 24) {
    return std::as_writable_bytes(std::span{memory}).subspan(4 * first, size);
  };
  const auto a = at(0), b = at(6), c = at(12), s = at(18), x = at(24), y = at(30);
  check_error(w.execute({a, b, c}, {x, y}), errc::invalid_argument, {"3 input buffers", "4"});
  check_error(w.execute({a, b, c, s}, x), errc::invalid_argument, {"1 output buffers", "2"});
  check_error(w.execute({a, b, at(12, 11), s}, {x, y}), errc::buffer_too_small, {"third input"});
  check_error(w.execute({a, b, c, s}, {x, at(30, 23)}), errc::buffer_too_small, {"second output"});
  check_error(w.execute({a, b, c, s}, {x, x}), errc::overlap, {"first output", "second output"});
  check_error(w.execute({a, b, c, s}, {at(19), y}), errc::overlap,
              {"fourth input", "first output"});
  // It starts where the output does, but is broadcast.
  check_error(w.execute({a, b, c, s}, {x, c}), errc::overlap, {"third input", "second output"});
  CHECK(memory == std::vector<float>(36, 1));
  require_ok(w.execute({a, at(1), at(2), a}, {x, y}));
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
  check_error(w.execute(in, all.subspan(129)), errc::misaligned, {"output", "1 bytes"});
  check_error(w.execute(in, all), errc::overlap, {"overlap"});
  check_error(w.execute(in, out, {2, 2}), errc::invalid_argument, {"part 2 of 2"});
  CHECK(memory == std::vector<double>(32, 1.0));
  require_ok(w.execute(in, all.subspan(16)));  // its first element lies just past the input
}

}  // namespace
}  // namespace runtime_test
