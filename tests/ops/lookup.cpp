// lookup, as an op on codes and on integer lanes inside a lambda.
#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace support::lookup_tests {

namespace lw = lanewise;

// The values of OCP's E2M1 codes.
constexpr float e2m1[] = {0, 0.5f, 1, 1.5f, 2, 3, 4, 6, -0.0f, -0.5f, -1, -1.5f, -2, -3, -4, -6};

bool same_bits(float a, float b) {
  return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
}

TEST_CASE("lookup truncates a code, and clamps it to the table", "[ops]") {
  std::vector<float> codes{NAN, INFINITY, -INFINITY, 3e9f, -3e9f};
  for (int i = -40; i < 100; ++i) codes.push_back(static_cast<float>(i) / 4);
  std::vector<float> found(codes.size());
  for (std::size_t size = 1; size <= 16; ++size) {
    const std::vector<float> table(e2m1 + 16 - size, e2m1 + 16);
    require_ok(lw::apply(lw::lookup(table), lw::view(codes), lw::view(found)));
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const float code = std::fmin(std::fmax(codes[i], 0.0f), static_cast<float>(size - 1));
      if (!same_bits(found[i], table[static_cast<std::size_t>(code)]))
        FAIL(codes[i] << " in a table of " << size << " gave " << found[i]);
    }
  }
  CHECK(lw::lookup({7, 8.5f})(1) == 8.5f);
  CHECK(lw::lookup(std::array{0.1f, 0.2f})(1e300) == static_cast<double>(0.2f));
  CHECK(std::isnan(lw::lookup(std::vector<float>{})(0)));
  CHECK(std::isnan(lw::lookup(std::vector<float>(17))(0)));
}

TEST_CASE("lookup takes both halves of a byte inside a lambda", "[ops]") {
  const auto halves = [table = lw::lookup(e2m1)](auto byte) {
    const auto n = lw::convert<std::int32_t>(byte);
    return std::pair{table(n & 15), table((n >> 3) - 8)};
  };
  std::vector<std::uint8_t> bytes(256);
  for (std::size_t i = 0; i < 256; ++i) bytes[i] = static_cast<std::uint8_t>(i);
  std::vector<float> low(256);
  std::vector<float> clamped(256);
  require_ok(lw::apply(halves, lw::view(bytes), lw::outputs(lw::view(low), lw::view(clamped))));
  for (const std::uint8_t byte : bytes) {
    if (!same_bits(low[byte], e2m1[byte % 16]) ||
        !same_bits(clamped[byte], e2m1[std::clamp(byte / 8 - 8, 0, 15)]))
      FAIL("the byte " << +byte << " gave " << low[byte] << " and " << clamped[byte]);
  }
  SUCCEED();
}

}  // namespace support::lookup_tests
