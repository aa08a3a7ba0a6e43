#include "support/catch.hpp"
#include "support/random.hpp"

#include <lanewise/core/status.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>

namespace support::status_tests {

using lanewise::errc;
using lanewise::status;

TEST_CASE("update keeps the first error", "[core]") {
  status s;
  s.update({});
  CHECK(s.ok());
  s.update({errc::overlap, "first"});
  s.update({errc::overflow, "second"});
  s.update({});
  CHECK_FALSE(s.ok());
  CHECK(s.code() == errc::overlap);
  CHECK(s.message() == "first");
}

TEST_CASE("a message holds its numbers, and text stays text", "[core]") {
  const status s{errc::overflow, "{} {} {} {}.", INT64_MIN, UINT64_MAX, 0, "{}%s"};
  CHECK(s.message() == "-9223372036854775808 18446744073709551615 0 {}%s.");
}

TEST_CASE("a float is written as printf's %g writes it", "[core]") {
  const auto check = [](float x) {
    char expected[32];
    std::snprintf(expected, sizeof expected, "%g", static_cast<double>(x));
    const std::string found = status{errc::overflow, "{}", x}.message();
    if (found != expected) FAIL(found << " is not " << expected);
  };
  CHECK(status{errc::overflow, "{}", 1e-5f}.message() == "1e-05");
  for (const float x : {0.0f, -0.0f, 0x1p-149f, 0x1.fffffep-126f, 0x1.fffffep127f, 999999.5f,
                        100000.5f, 100001.5f, 1000005.0f, 1000015.0f, 0x1p-9f, 0x3p-9f}) {
    check(x);
  }
  for (int exponent = -44; exponent <= 38; ++exponent) {
    const auto power = std::bit_cast<std::uint32_t>(static_cast<float>(std::pow(10.0, exponent)));
    for (std::uint32_t step = 0; step < 9; ++step) check(std::bit_cast<float>(power + 1 - step));
  }
  random rng{3};
  for (int i = 0; i < 2000; ++i)
    check(rng.with_exponent(i % 2 == 0 ? -127 : -16, i % 3 == 0 ? 127 : 22));
}

TEST_CASE("a message fills a buffer of any size as snprintf does", "[core]") {
  const status s{errc::overflow, "axis {} is bad", 12};
  const std::string whole = "axis 12 is bad";
  for (std::size_t size = 0; size < 18; ++size) {
    std::string buffer(20, '#');
    std::string expected = size == 0 ? "" : whole.substr(0, size - 1) + '\0';
    expected.resize(buffer.size(), '#');
    CHECK(s.message(buffer.data(), size) == whole.size());
    CHECK(buffer == expected);
  }
}

}  // namespace support::status_tests
