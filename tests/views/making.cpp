// The ways to make a view, and to look at one.
#include "numbered.hpp"
#include "support/catch.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

namespace support::making_tests {

using lw::errc;

static_assert(std::is_convertible_v<lw::tensor_view<float>, lw::tensor_view<const float>>);
static_assert(!std::is_constructible_v<lw::tensor_view<float>, lw::tensor_view<const float>>);
static_assert(std::is_trivially_copyable_v<lw::tensor_view<float>>);

TEST_CASE("views of ranges and pointers are dense and row-major", "[views]") {
  std::int64_t array[] = {0, 1, 2, 3, 4, 5};
  const std::array<std::int64_t, 3> fixed{7, 8, 9};
  check_view(lw::view(array), {6}, {0, 1, 2, 3, 4, 5});
  check_view(lw::view(fixed), {3}, {7, 8, 9});
  check_view(lw::view(std::span{array}.last(2)), {2}, {4, 5});
  check_view(lw::view(array, {2, 2}), {2, 2}, {0, 1, 2, 3});
  check_view(lw::view(array + 3, lw::shape{}), {}, {3});
  check_view(numbered_view{}, {0}, {});

  const auto v = lw::view(&array[0], std::vector<unsigned>{1, 2, 3});
  CHECK(v.data() == &array[0]);
  CHECK(v.strides() == lw::strides{6, 3, 1});
  check_view(lw::strided_view(array + 4, {2, 3}, {0, -2}), {2, 3}, {4, 2, 0, 4, 2, 0});
}

TEST_CASE("view_as reads and writes another library's type", "[views]") {
  struct foreign_half {
    std::uint16_t bits;
  };
  const foreign_half in[] = {{0x3c00}, {0xc000}};
  foreign_half out[] = {{0}, {0}};
  const auto from = lw::view_as<lw::float16>(static_cast<const void*>(in), {2});
  static_assert(std::is_const_v<decltype(from)::element_type>);
  require_ok(lw::copy(from, lw::view_as<lw::bfloat16>(out, {2})));
  CHECK((out[0].bits == 0x3f80 && out[1].bits == 0xc000));
}

TEST_CASE("a view that was described wrongly keeps its error", "[views]") {
  std::vector<float> x(6);
  float* const null = nullptr;
  constexpr std::int64_t huge = std::int64_t{1} << 62;
  check_bad_view(lw::view(x, {2, 4}), errc::buffer_too_small, {"6", "8"});
  check_bad_view(lw::view(std::span<float>{}, lw::shape{}), errc::buffer_too_small, {"0", "1"});
  check_bad_view(lw::view(null, {3}), errc::null_data, {"null"});
  check_bad_view(lw::strided_view(null, {3}, {1}), errc::null_data, {"null"});
  check_bad_view(lw::view_as<float>(nullptr, {3}), errc::null_data, {"null"});
  check_bad_view(lw::view(x, {-2, -3}), errc::invalid_shape, {"axis 0", "-2"});
  check_bad_view(lw::strided_view(x.data(), {-1}, {1}), errc::invalid_shape, {"axis 0", "-1"});
  check_bad_view(lw::view(x, std::vector<int>(13, 1)), errc::invalid_shape, {"rank 13"});
  check_bad_view(lw::strided_view(x.data(), {2, 3}, {1}), errc::invalid_shape,
                 {"1 stride", "rank 2"});
  check_bad_view(lw::view(x, {huge, 4}), errc::overflow, {"overflow"});
  check_bad_view(lw::view(x.data(), {huge}), errc::overflow, {"overflow"});
  for (const std::int64_t stride : {huge, -huge, INT64_MIN, huge / 4}) {
    check_bad_view(lw::strided_view(x.data(), {1, 3}, {1, stride}), errc::overflow, {"axis 1"});
  }
}

TEST_CASE("a stride that is never taken may be anything", "[views]") {
  const std::int64_t x[] = {1, 2, 3};
  const auto v = lw::strided_view(x, {1, 3}, {INT64_MIN, 1});
  check_view(lw::slice(v, {{{}, {}, -1}, {{}, {}, -1}}), {1, 3}, {3, 2, 1});
  const auto empty = lw::strided_view(x, {9, 0}, {INT64_MAX, INT64_MAX});
  check_view(lw::slice(empty, {{5, {}, 2}}), {2, 0}, {});
}

// What std::mdspan offers, here for a column-major matrix.
struct matrix_span {
  const std::int64_t* first;

  static constexpr std::size_t rank() { return 2; }
  static unsigned extent(std::size_t axis) { return axis == 0 ? 2 : 3; }
  static unsigned stride(std::size_t axis) { return axis == 0 ? 1 : 4; }
  [[nodiscard]] const std::int64_t* const& data_handle() const { return first; }
};

TEST_CASE("a view is made from an object like std::mdspan", "[views]") {
  check_view(lw::view(matrix_span{numbered({12}).data()}), {2, 3}, {0, 4, 8, 1, 5, 9});
  check_bad_view(lw::view(matrix_span{nullptr}), errc::null_data, {});
}

TEST_CASE("elements are reached by their indices", "[views]") {
  std::int64_t x[] = {0, 1, 2, 3, 4, 5};
  const auto v = lw::slice_axis(lw::view(x, {2, 3}), 1, {{}, {}, -2});
  v(1, 1U) = 30;
  CHECK(x[3] == 30);
  CHECK(lw::view(x + 4, lw::shape{})() == 4);
  CHECK(v.find({1, 0}) == &x[5]);
  for (const lw::index_list& outside : {lw::index_list{2, 0}, {0, -1}, {0}, {0, 0, 0}}) {
    CHECK(v.find(outside) == nullptr);
  }
}

TEST_CASE("views, shapes and statuses print", "[views]") {
  std::int8_t q[6] = {};
  lw::bfloat16 half{};
  const float scales[] = {1, 2, 3};
  std::ostringstream text;
  text << lw::shape{} << '\n'
       << numbered({1, 3, 640}) << '\n'
       << lw::view(&half, lw::shape{}) << '\n'
       << lw::view(scales) << '\n'
       << lw::view(q, lw::quantization{0.05f, -3}) << '\n'
       << lw::view(q, {2, 3}, lw::per_axis{-1, scales}) << '\n'
       << lw::status{} << '\n';
  CHECK(text.str() ==
        "[]\nint64[1, 3, 640]\nbfloat16[]\nfloat32[3]\nint8[6] scale 0.05 zero point -3\n"
        "int8[2, 3] quantized on axis 1\nok\n");
  const auto bad = lw::view(q, {7});
  CHECK(lw::to_string(bad).ends_with(bad.status().message()));
}

}  // namespace support::making_tests
