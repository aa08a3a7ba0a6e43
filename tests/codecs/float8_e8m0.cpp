// float8_e8m0, on every code and beside every power of two.
#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <lanewise/lanewise.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace support::e8m0_tests {

namespace lw = lanewise;
using lw::float8_e8m0;

static_assert(float8_e8m0{1.0f}.bits() == 127 && float8_e8m0{1 + 0x1p-52}.bits() == 128);
static_assert(float8_e8m0{1e300}.bits() == 254 && float8_e8m0{-1.0f}.bits() == 0);

TEST_CASE("float8_e8m0 decodes to a power of two, or NaN", "[codecs]") {
  std::vector<float8_e8m0> codes;
  codes.reserve(256);
  for (int i = 0; i < 256; ++i)
    codes.push_back(float8_e8m0::from_bits(static_cast<std::uint8_t>(i)));
  std::vector<float> values(256);
  require_ok(lw::copy(lw::view(codes), lw::view(values)));
  for (std::size_t i = 0; i < 255; ++i) {
    const float wanted = std::ldexp(1.0f, static_cast<int>(i) - 127);
    if (values[i] != wanted || static_cast<float>(codes[i]) != wanted)
      FAIL("code " << i << " gave " << values[i]);
  }
  CHECK((std::isnan(values[255]) && std::isnan(static_cast<float>(codes[255]))));
  CHECK(lw::to_string(lw::view(codes)) == "float8_e8m0[256]");
}

TEST_CASE("float8_e8m0 rounds up and saturates", "[codecs]") {
  std::vector<float> values{0, -0.0f, -1, INFINITY, -INFINITY, NAN, -NAN};
  for (int exponent = -149; exponent < 128; ++exponent) {
    const float power = std::ldexp(1.0f, exponent);
    values.insert(values.end(), {power, power * 1.5f, std::nextafter(power, 0.0f),
                                 std::nextafter(power, INFINITY)});
  }
  std::vector<float8_e8m0> codes(values.size());
  require_ok(lw::copy(lw::view(values), lw::view(codes)));
  for (std::size_t i = 0; i < values.size(); ++i) {
    int wanted = std::isnan(values[i]) ? 255 : 0;
    while (wanted < 254 && std::ldexp(1.0, wanted - 127) < values[i]) ++wanted;
    if (codes[i].bits() != wanted || float8_e8m0{values[i]}.bits() != wanted)
      FAIL(values[i] << " gave " << +codes[i].bits() << ", not " << wanted);
  }
  SUCCEED();
}

}  // namespace support::e8m0_tests
