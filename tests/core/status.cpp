#include "support/catch.hpp"

#include <lanewise/core/status.hpp>

#include <cstdint>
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

  struct row {
    float value;
    const char* text;
  };
  const row rows[] = {{0.05f, "0.05"},
                      {-1.5f, "-1.5"},
                      {100, "100"},
                      {-0.0f, "-0"},
                      {0.003921569f, "0.00392157"},
                      {0.9999999f, "1"},
                      {3e38f, "3e38"},
                      {0x1p-149f, "1.4013e-45"}};
  for (const auto& [value, text] : rows)
    CHECK(status{errc::overflow, "{}", value}.message() == text);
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
