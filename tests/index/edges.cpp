// The values that random cases do not reach.
#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

namespace index_edges {
namespace {

namespace lw = lanewise;
using support::require_ok;
using ids = std::vector<std::int32_t>;
using longs = std::vector<std::int64_t>;
using unsigned_longs = std::vector<std::uint64_t>;

// The formats here are few, and the back end changes none of the loops.
using B = lw::scalar;

template <class T>
ids whole_order(const std::vector<T>& x) {
  std::vector<T> values(x.size());
  ids order(x.size());
  require_ok(lw::top_k<B>(lw::view(x), lw::view(values), lw::view(order)));
  using bytes = std::array<std::byte, sizeof(T)>;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto place = static_cast<std::size_t>(order[i]);
    CHECK((__builtin_bit_cast(bytes, values[i]) == __builtin_bit_cast(bytes, x[place])));
  }
  return order;
}

template <class U, class T>
std::vector<U> sums_of(const std::vector<T>& x) {
  std::vector<U> sums(x.size());
  require_ok(lw::cumsum<B>(lw::view(x), lw::view(sums)));
  return sums;
}

float float_of(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }
double double_of(std::uint64_t bits) { return __builtin_bit_cast(double, bits); }

TEST_CASE("top_k tells apart all values of 64 bits", "[index]") {
  CHECK(whole_order(longs{INT64_MIN, INT64_MAX - 1, -1, INT64_MAX, INT64_MIN, INT64_MAX}) ==
        ids{3, 5, 1, 2, 0, 4});
  CHECK(whole_order(unsigned_longs{UINT64_MAX - 1, 0, UINT64_MAX, INT64_MAX, 0}) ==
        ids{2, 0, 3, 1, 4});
  CHECK(whole_order(std::vector{1.0, 1 + 0x1p-52, 1e300, 2e300, double_of(0xfff0000000000001U)}) ==
        ids{4, 3, 2, 1, 0});
}

TEST_CASE("top_k puts every NaN first, and takes the zeros as equal", "[index]") {
  const std::vector x{float_of(0x80000000), float_of(0xffc00000), float_of(0), float_of(0x7f800000),
                      float_of(0x7fffffff), float_of(0x80000000), float_of(1), float_of(0xff800000),
                      float_of(0x7fc00001), float_of(0x80000001)};
  CHECK(whole_order(x) == ids{1, 4, 8, 3, 6, 0, 2, 5, 9, 7});
}

TEST_CASE("top_k sorts a row that defeats its pivots", "[index]") {
  // Follows quicksort as it sets aside the front of the row, and gives the places that it samples
  // the greatest values that are left. Each split then takes off only three elements.
  constexpr std::size_t length = 3000;
  std::vector<float> x(length, 0);
  ids order(length);
  std::iota(order.begin(), order.end(), 0);
  const auto value = [&](std::size_t place) -> float& {
    return x[static_cast<std::size_t>(order[place])];
  };
  float next = 2 * length;
  for (std::size_t first = 0; first < 300; first += 3) {
    const std::size_t step = (length - first) / 7;
    std::array<float, 7> samples{};
    for (std::size_t i = 0; i < 7; ++i) {
      float& sample = value(first + step / 2 + i * step);
      samples[i] = sample = sample == 0 ? next-- : sample;
    }
    std::sort(samples.begin(), samples.end());
    std::size_t end = first;
    for (std::size_t place = first; place < length; ++place) {
      std::swap(order[place], order[end]);
      end += value(end) > samples[3] ? 1U : 0U;
    }
    first = end - 3;
  }
  for (std::size_t i = 0; i < length; ++i)
    x[i] = x[i] == 0 ? static_cast<float>(i * 37 % 101) : x[i];
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](int i) { return std::pair{-x[static_cast<std::size_t>(i)], i}; });
  CHECK(whole_order(x) == order);
}

TEST_CASE("cumsum of plain integers is exact, and saturates only its results", "[index]") {
  CHECK(
      sums_of<std::int64_t>(longs{INT64_MAX, INT64_MAX, -INT64_MAX, -1, INT64_MIN, INT64_MIN, 1}) ==
      longs{INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX - 1, -2, INT64_MIN, INT64_MIN});
  CHECK(sums_of<std::uint64_t>(longs{-5, INT64_MAX, INT64_MAX, 5, 2}) ==
        unsigned_longs{0, INT64_MAX - 5, UINT64_MAX - 6, UINT64_MAX - 1, UINT64_MAX});
  CHECK(sums_of<std::uint64_t>(unsigned_longs{UINT64_MAX - 1, 1, 1}) ==
        unsigned_longs{UINT64_MAX - 1, UINT64_MAX, UINT64_MAX});
}

TEST_CASE("cumsum rounds each result once", "[index]") {
  // Just above a tie between floats, and on it once it is rounded to double.
  constexpr std::int64_t tie = (std::int64_t{1} << 62) + (std::int64_t{1} << 38);
  CHECK(sums_of<float>(longs{tie, 1, -2 * (tie / 2), -2}) ==
        std::vector{0x1p62f, 0x1.000002p62f, 1.0f, -1.0f});
  CHECK(sums_of<double>(longs{INT64_MIN, INT64_MIN, -2048, -1}) ==
        std::vector{-0x1p63, -0x1p64, -0x1p64, -0x1.0000000000001p64});
  CHECK(sums_of<float>(std::vector{0x1p24f, 1.0f, 1.0f, -0x1p24f}) ==
        std::vector{0x1p24f, 0x1p24f, 0x1p24f + 2, 2.0f});
}

TEST_CASE("rank 0 is a row of one", "[index]") {
  const float x = 3;
  float y = 0;
  std::int32_t index = 7;
  require_ok(lw::cumsum<B>(lw::view(&x, {}), lw::view(&y, {})));
  CHECK(y == 3);
  require_ok(lw::iota<B>(lw::view(&y, {}), 5));
  CHECK(y == 5);
  require_ok(lw::top_k<B>(lw::view(&x, {}), lw::view(&y, {}), lw::view(&index, {})));
  CHECK((y == 3 && index == 0));
}

TEST_CASE("iota counts in row-major order, in any parts", "[index]") {
  longs x(600);
  const auto out = lw::strided_view(x.data() + 2, {3, 200}, {-1, 3});
  for (int i = 6; i >= 0; --i) require_ok(lw::iota<B>(out, {i, 7}));
  for (int i = 0; i < 600; ++i) REQUIRE(out(i / 200, i % 200) == i);

  std::vector<float> y(300);
  for (int i = 0; i < 2; ++i) require_ok(lw::iota<B>(lw::view(y), 0.5, -0.1, {i, 2}));
  for (std::size_t i = 0; i < y.size(); ++i) {
    const volatile double product = static_cast<double>(i) * -0.1;
    REQUIRE(y[i] == static_cast<float>(0.5 + product));
  }
}

TEST_CASE("iota is exact on 64 bits, and saturates", "[index]") {
  longs x(5);
  for (int i = 0; i < 5; ++i) require_ok(lw::iota<B>(lw::view(x), INT64_MIN, INT64_MAX, {i, 5}));
  CHECK(x == longs{INT64_MIN, -1, INT64_MAX - 1, INT64_MAX, INT64_MAX});
  CHECK(lw::iota<B>(lw::view(x), INT64_C(1700000000123456789), 1.0).code() == lw::errc::overflow);
  CHECK(x[0] == INT64_MIN);
  unsigned_longs y(4);
  for (int i = 0; i < 2; ++i) require_ok(lw::iota<B>(lw::view(y), UINT64_MAX, -INT64_MAX, {i, 2}));
  CHECK(y == unsigned_longs{UINT64_MAX, std::uint64_t{1} << 63, 1, 0});
}

struct thirds {
  struct storage {
    std::uint8_t bytes[3];
  };
  static float decode(storage s) { return static_cast<float>(s.bytes[1]); }
  static storage encode(float x) { return {{1, static_cast<std::uint8_t>(x), 2}}; }
};

TEST_CASE("indices work with a user's format, and with elements that have none", "[index]") {
  std::vector<thirds::storage> x(100);
  require_ok(lw::iota<B>(lw::view(x, thirds{}), 0, 2));
  const ids places{-1, 3};
  std::vector<float> y(2);
  require_ok(lw::gather<B>(lw::view(x, thirds{}), lw::view(places), lw::view(y), 0));
  CHECK(y == std::vector{198.0f, 6.0f});

  using record = std::array<int, 9>;
  const std::vector<record> fresh{{1, 2}, {3}};
  std::vector<record> all(5);
  require_ok(lw::scatter<B>(lw::view(fresh), lw::view(places), lw::view(all), 0));
  CHECK(all == std::vector<record>{{}, {}, {}, {3}, {1, 2}});
}

TEST_CASE("indices and values may be unaligned, and of the greatest rank", "[index]") {
  lw::shape extents;
  for (int axis = 1; axis < lw::max_rank; ++axis) extents.push_back(1);
  extents.push_back(40);
  ids places(40);
  std::vector<float> x(40);
  std::iota(places.rbegin(), places.rend(), 0);
  std::iota(x.begin(), x.end(), 1.0f);
  alignas(8) std::byte file[321];
  std::memcpy(file + 1, x.data(), 160);
  std::memcpy(file + 161, places.data(), 160);
  const auto in = lw::view_as<const float>(file + 1, extents);
  std::vector<float> y(40);
  require_ok(lw::gather<B>(in, lw::view_as<const std::int32_t>(file + 161, extents),
                           lw::view(y, extents), -1));
  CHECK(y == std::vector(x.rbegin(), x.rend()));
  ids order(40);
  require_ok(lw::top_k<B>(in, lw::view(y, extents), lw::view(order, extents)));
  CHECK(order == places);
  require_ok(lw::cumsum<B>(in, lw::view(y, extents)));
  CHECK(y.back() == 820);
}

}  // namespace
}  // namespace index_edges
