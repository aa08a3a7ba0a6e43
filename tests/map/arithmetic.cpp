// The choice of arithmetic, seen through values that a narrower one would get wrong.
#include <lanewise/lanewise.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "support/catch.hpp"
#include "support/check_error.hpp"

namespace {

namespace lw = lanewise;
using support::check_error;

// The result for these inputs, which must be the same in each of several blocks and a tail.
template <class Out, class Op, class... In>
Out result_for(const Op& op, In... in) {
  const auto repeated = [](const auto& x) { return lw::broadcast_to(lw::view(&x, {}), {67}); };
  std::array<Out, 67> out{};
  const lw::status s = lw::apply(op, repeated(in)..., lw::view(out));
  INFO(s.message());
  REQUIRE(s.ok());
  for (const Out& y : out) REQUIRE(y == out[0]);
  return out[0];
}

constexpr std::int64_t timestamp = 1700000000123456789;

TEST_CASE("wide integers that no op keeps exact go through double", "[arithmetic]") {
  const auto pick = [](auto c, auto a, auto b) { return lw::select(c > 0, a, b); };
  CHECK(result_for<std::int64_t>(pick, true, std::int64_t{1700000000123}, std::int64_t{0}) ==
        1700000000123);
  CHECK(!result_for<bool>([](auto a, auto b) { return a == b; }, 20000001, 20000000));
  CHECK(result_for<float>(lw::sub, std::int64_t{1700000001}, std::int64_t{1700000000}) == 1);
  CHECK(result_for<bool>(lw::greater, std::int64_t{16777217}, 16777216.0f));
  CHECK(result_for<std::int32_t>(lw::mul, 123456789, 0.5f) == 61728394);
  CHECK(result_for<std::int32_t>(lw::affine(0.5, 0), 123456789) == 61728394);
}

TEST_CASE("a conversion, and a functor of floats alone, stay in float32", "[arithmetic]") {
  CHECK(result_for<float>(lw::identity, timestamp) == static_cast<float>(timestamp));
  const auto of_floats = []<class B>(const lw::lanes<float, B>& x) { return x + 0; };
  CHECK(result_for<std::int32_t>(of_floats, 16777217) == 16777216);
}

TEST_CASE("pow, affine, clamp, min and max are exact on plain integers", "[arithmetic]") {
  const auto power = [](std::int64_t x, std::int64_t y) {
    return result_for<std::int64_t>(lw::pow, x, y);
  };
  for (const std::int64_t x : {-1000003, -3, -2, -1, 0, 1, 2, 3, 2000000}) {
    std::int64_t expected = 1;
    bool saturated = false;
    for (std::int64_t y = 0; y < 70; ++y) {
      const std::int64_t limit = x < 0 && y % 2 == 1 ? INT64_MIN : INT64_MAX;
      CHECK(power(x, y) == (saturated ? limit : expected));
      saturated = saturated || __builtin_mul_overflow(expected, x, &expected);
    }
  }
  CHECK(power(-1, 16777217) == -1);
  CHECK(power(-2, INT64_MAX) == INT64_MIN);
  CHECK(power(-1, -3) == -1);
  CHECK(power(1, INT64_MIN) == 1);
  CHECK(power(5, -1) == 0);
  CHECK(power(0, -1) == INT64_MAX);

  const auto affine = [](auto a, auto b, std::int32_t x) {
    return result_for<std::int32_t>(lw::affine(a, b), x);
  };
  CHECK(affine(1, 0, 123456789) == 123456789);
  CHECK(affine(2, -2000000001, 2000000001) == 2000000001);
  CHECK(affine(timestamp, -3 * timestamp + 7, 3) == 7);
  CHECK(affine(0x1p100, -0x1p101, 2) == 0);
  CHECK(affine(-1, 0, INT32_MIN) == INT32_MAX);

  CHECK(result_for<std::int64_t>(lw::clamp(3000000001, 4000000000) | lw::neg, 5) == -3000000001);
  CHECK(result_for<std::int32_t>(lw::min, 16777217, 16777219) == 16777217);
  CHECK(result_for<std::int32_t>(lw::max, 16777217, 16777219) == 16777219);
}

TEST_CASE("where keeps every bit, and any condition but 0 is true", "[arithmetic]") {
  const std::int64_t other = 5;
  CHECK(result_for<std::int64_t>(lw::where, -1, timestamp, other) == timestamp);
  CHECK(result_for<std::int64_t>(lw::where, 0, timestamp, other) == other);
  for (const float condition : {1e-45f, -1.0f, 0.0f, -0.0f}) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &condition, 4);
    const bool holds = bits << 1 != 0;
    CHECK(result_for<std::int64_t>(lw::where, condition, timestamp, other) ==
          (holds ? timestamp : other));
    CHECK(result_for<float>(lw::where, condition, std::int8_t{1}, 2.0f) == (holds ? 1 : 2));
  }
  for (const int code : {0, 128}) {
    const auto never_zero = lw::float8_e8m0::from_bits(static_cast<std::uint8_t>(code));
    CHECK(result_for<float>(lw::where, never_zero, 1.0f, 2.0f) == 1);
  }
  const auto inside = [](auto x) { return lw::where(x > 0, x, -1); };
  CHECK(result_for<float>(inside, -3.0f) == -1);

  const std::vector<std::uint8_t> mask{200, 0};
  const std::vector<std::int32_t> a{2000000001, 1}, b{2, -2000000001};
  std::vector<std::int32_t> out(2);
  const lw::quantization q{0.1f, 3};
  REQUIRE(lw::apply(lw::where, lw::view(mask, lw::quantization{1, 200}), lw::view(b, q),
                    lw::view(a, q), lw::view(out, q))
              .ok());
  CHECK(out == std::vector<std::int32_t>{2000000001, -2000000001});
  CHECK(lw::apply(lw::where, lw::view(mask, lw::quantization{1, 300}), lw::view(b, q),
                  lw::view(a, q), lw::view(out, q))
            .code() == lw::errc::invalid_quantization);
}

TEST_CASE("a call in double quantizes and dequantizes in double", "[arithmetic]") {
  const std::vector<double> x{2000000001, 0.49999999999, 2.5, -2.5, 1e30};
  std::vector<std::int32_t> q(5);
  REQUIRE(lw::copy(lw::view(x), lw::view(q, lw::quantization{1, 1})).ok());
  CHECK(q == std::vector<std::int32_t>{2000000002, 1, 4, -2, INT32_MAX});
  std::vector<double> back(5);
  REQUIRE(lw::copy(lw::view(q, lw::quantization{0.5f, -1}), lw::view(back)).ok());
  CHECK(back == std::vector<double>{1000000001.5, 1, 2.5, -0.5, 1073741824});
}

TEST_CASE("64-bit data that double would change is refused unwritten", "[arithmetic]") {
  const auto triple = [](auto v) { return v * 3; };
  std::vector<std::int64_t> x(300, 5), out(300, 7);
  const std::vector<std::int64_t> before = out;
  const auto run = [&](std::int64_t last, const lw::part& which = {}) {
    x.back() = last;
    return lw::apply(triple, lw::flip(lw::view(x, {3, 100}), 0), lw::view(out, {3, 100}), which);
  };
  check_error(run(timestamp), lw::errc::overflow, {"input", "1700000000123456789", "add, sub"});
  check_error(run(-(std::int64_t{1} << 52)), lw::errc::overflow, {"output", "2^53"});
  check_error(run(timestamp, {0, 2}), lw::errc::overflow, {"input"});
  CHECK(out == before);
  CHECK(run(timestamp, {1, 2}).ok());
  REQUIRE(run(std::int64_t{1} << 62).ok());
  CHECK(out[99] == INT64_MAX);
  CHECK(out[100] == 15);
}

TEST_CASE("an input may have any alignment, and an output may not", "[arithmetic]") {
  std::vector<float> x(101), y(101);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i);
  std::vector<char> file(4 * x.size() + 3);
  std::memcpy(file.data() + 3, x.data(), 4 * x.size());
  const auto mapped = lw::view_as<float>(file.data() + 3, {101});
  REQUIRE(lw::apply(lw::abs, mapped, lw::view(y)).ok());
  CHECK(y == x);
  REQUIRE(lw::copy(lw::flip(mapped, 0), lw::view(y)).ok());
  CHECK(y[0] == 100);
  check_error(lw::apply(lw::abs, lw::view(x), mapped), lw::errc::misaligned, {"output", "3 bytes"});
  check_error(lw::copy(lw::view(x), mapped), lw::errc::misaligned, {"output"});
  check_error(lw::fill(mapped, 1), lw::errc::misaligned, {"output"});
}

}  // namespace
