#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <lanewise/core/range.hpp>
#include <lanewise/core/shape.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <type_traits>
#include <vector>

namespace support::shape_tests {

using lanewise::errc;
using lanewise::range;
using lanewise::shape;

static_assert(shape{}.rank() == 0 && shape{}.elements() == 1);
static_assert(shape{2, 3U, std::size_t{4}, std::int8_t{5}}.elements() == 120);
static_assert(shape{1, 2, 3, 4, 5, 6, 7, 8}[7] == 8);
static_assert(shape{1 << 20, 1 << 20}.elements() == std::int64_t{1} << 40);
static_assert(shape{INT64_MAX, INT64_MAX, 0}.status().ok());
static_assert(shape{2, 3} != shape{2, 3, 1} && shape{2, 3} != shape{3, 2});
static_assert(!std::is_constructible_v<shape, double>);
static_assert(!std::is_constructible_v<shape, std::vector<float>>);

static_assert(!std::is_constructible_v<range, int>);
static_assert(!std::is_constructible_v<range, double, int>);

TEST_CASE("a shape is made from any range of integers", "[core]") {
  const shape expected{2, 0, 7};
  const std::uint16_t array[] = {2, 0, 7};
  CHECK((shape{array} == expected));
  CHECK((shape{std::vector<std::size_t>{2, 0, 7}} == expected));
  CHECK((shape{std::array{2, 0, 7}} == expected));
  CHECK((shape{std::list<std::int8_t>{2, 0, 7}} == expected));
  CHECK(shape{std::vector<int>{}}.rank() == 0);
}

TEST_CASE("a bad shape says why, and has no elements", "[core]") {
  const auto check = [](const shape& bad, errc code, const char* words) {
    check_error(bad.status(), code, {words});
    CHECK(bad.elements() == 0);
  };
  check({2, -3}, errc::invalid_shape, "axis 1 has the negative extent -3");
  check({0, -1}, errc::invalid_shape, "negative");
  check({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, errc::invalid_shape, "rank 13");
  check(std::vector<int>(1000, 1), errc::invalid_shape, "rank 1000");
  check({std::int64_t{1} << 32, std::int64_t{1} << 32}, errc::overflow, "overflow");
  check({UINT64_MAX}, errc::overflow, "overflow");
}

}  // namespace support::shape_tests
