// float8_e4m3 and float8_e5m2, on every code and beside every tie.
#include "support/boundaries.hpp"
#include "support/catch.hpp"
#include "support/converted.hpp"
#include "support/ulp.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace support::float8_tests {

using lanewise::float8_e4m3;
using lanewise::float8_e5m2;

static_assert(float8_e4m3{460.0f}.bits() == 0x7e && float8_e4m3{470.0f}.bits() == 0x7e);
static_assert(float8_e4m3{-1e6f}.bits() == 0xfe && float8_e4m3{0x1p-10f}.bits() == 0);
static_assert(float8_e4m3{0x1.8p-10f}.bits() == 1);
static_assert(float8_e5m2{61439.0f}.bits() == 0x7b && float8_e5m2{61440.0f}.bits() == 0x7b);

// A format, from its definition. Encoding searches for the nearest value.
struct definition {
  int fraction_bits;
  int bias;
  int greatest;

  [[nodiscard]] double value_of(int code) const {
    if (code >= 128) return -value_of(code - 128);
    if (code > greatest) return code == 0x7c ? HUGE_VAL : std::nan("");
    const int field = code >> fraction_bits;
    const double fraction = std::ldexp(code - (field << fraction_bits), -fraction_bits);
    return field == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, field - bias);
  }
  [[nodiscard]] double tie_above(int code) const {
    return (value_of(code) + value_of(code + 1)) / 2;
  }
  [[nodiscard]] int code_of(double x) const {
    if (std::signbit(x)) return 128 + code_of(-x);
    if (std::isnan(x)) return 0x7f;
    int code = 0;
    while (code < greatest && (x > tie_above(code) || (x == tie_above(code) && code % 2 == 1))) {
      ++code;
    }
    return code;
  }
};

constexpr definition e4m3{3, 7, 0x7e};
constexpr definition e5m2{2, 15, 0x7b};

template <class Float8, class Real>
void check_decoding(const definition& d) {
  std::vector<Float8> codes;
  // Too few for a table, and then enough.
  for (const std::size_t count : {256U, 2048U}) {
    while (codes.size() < count) {
      codes.push_back(Float8::from_bits(static_cast<std::uint8_t>(codes.size())));
    }
    const std::vector<Real> values = converted<Real>(codes);
    for (std::size_t i = 0; i < count; ++i) {
      const auto exact = static_cast<float>(d.value_of(codes[i].bits()));
      if (!same_value(static_cast<float>(values[i]), exact)) FAIL("code " << i);
      if (!same_value(static_cast<float>(codes[i]), exact)) FAIL("code " << i << " alone");
    }
  }
  SUCCEED();
}

template <class Float8, class Real>
void check_encoding(const definition& d) {
  std::vector<double> sizes{0, HUGE_VAL, std::nan("")};
  for (int code = 0; code <= d.greatest; ++code) {
    add_around<Real>(sizes, d.value_of(code));
    if (code < d.greatest) add_around<Real>(sizes, d.tie_above(code));
  }
  for (int exponent = -160; exponent < 140; ++exponent) {
    add_around<Real>(sizes, std::ldexp(1, exponent));
    add_around<Real>(sizes, std::ldexp(1.875, exponent));
  }
  std::vector<Real> values{static_cast<Real>(std::bit_cast<float>(0x7fffffffU))};
  for (const double size : sizes) {
    values.insert(values.end(), {static_cast<Real>(size), -static_cast<Real>(size)});
  }
  const std::vector<Float8> codes = converted<Float8>(values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    // Armv7 may drop the sign of a NaN.
    const int either_sign = std::isnan(values[i]) ? 128 : 0;
    const int wanted = d.code_of(values[i]) | either_sign;
    if ((codes[i].bits() | either_sign) != wanted) FAIL(std::hexfloat << values[i]);
    if ((Float8{values[i]}.bits() | either_sign) != wanted) FAIL(values[i] << " alone");
  }
  SUCCEED();
}

TEST_CASE("every float8 decodes exactly", "[codecs]") {
  check_decoding<float8_e4m3, float>(e4m3);
  check_decoding<float8_e5m2, float>(e5m2);
  check_decoding<float8_e4m3, double>(e4m3);
}

TEST_CASE("float8 rounds once to even, keeps subnormals and NaN, and saturates", "[codecs]") {
  check_encoding<float8_e4m3, float>(e4m3);
  check_encoding<float8_e5m2, float>(e5m2);
  check_encoding<float8_e4m3, double>(e4m3);
}

}  // namespace support::float8_tests
