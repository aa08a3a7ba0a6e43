// Each mistake is named, and nothing is written.
#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <lanewise/lanewise.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace index_errors {
namespace {

namespace lw = lanewise;
using lw::errc;
using support::check_error;
using support::require_ok;
using B = lw::scalar;

struct buffers {
  std::vector<float> x = std::vector<float>(600, 1);
  std::vector<float> y = std::vector<float>(600, -1);
  std::vector<std::int32_t> ids = std::vector<std::int32_t>(600, 0);

  [[nodiscard]] bool is_untouched() const { return y == std::vector<float>(600, -1); }

  lw::status gather(const lw::shape& in, const lw::shape& list, const lw::shape& out, int axis) {
    return lw::gather<B>(lw::view(x, in), lw::view(ids, list), lw::view(y, out), axis);
  }
  lw::status scatter(const lw::shape& in, const lw::shape& list, const lw::shape& out, int axis) {
    return lw::scatter<B>(lw::view(x, in), lw::view(ids, list), lw::view(y, out), axis);
  }
  lw::status top_k(const lw::shape& in, const lw::shape& values, const lw::shape& list) {
    return lw::top_k<B>(lw::view(x, in), lw::view(y, values), lw::view(ids, list));
  }
};

TEST_CASE("an index out of bounds is refused wherever it lies", "[index]") {
  buffers b;
  for (const std::int32_t bad : {5, -6, INT32_MAX, INT32_MIN}) {
    for (std::size_t place = 0; place < 100; ++place) {
      b.ids[place] = bad;
      REQUIRE(b.gather({5}, {100}, {100}, 0).code() == errc::out_of_bounds);
      REQUIRE(b.gather({5, 6}, {100, 1}, {100, 6}, 0).code() == errc::out_of_bounds);
      REQUIRE(b.scatter({4, 25}, {4, 25}, {4, 5}, 1).code() == errc::out_of_bounds);
      REQUIRE(b.scatter({2, 25, 2}, {2, 25, 2}, {2, 5, 2}, 1).code() == errc::out_of_bounds);
      b.ids[place] = 0;
    }
  }
  b.ids[7] = -6;
  check_error(b.gather({2, 5}, {2, 4}, {2, 4}, -1), errc::out_of_bounds,
              {"index -6", "place 7", "axis 1", "extent 5"});
  check_error(b.gather({0, 3}, {2, 1}, {2, 3}, 0), errc::out_of_bounds, {"index 0", "extent 0"});
  check_error(b.scatter({2}, {2}, {0}, 0), errc::out_of_bounds, {"index 0", "extent 0"});

  std::vector<std::uint64_t> huge(20, 0);
  huge[3] = UINT64_MAX;
  check_error(lw::gather<B>(lw::view(b.x), lw::view(huge), lw::view(b.y, {20}), 0),
              errc::out_of_bounds, {"index 18446744073709551615", "place 3"});
  std::vector<std::uint32_t> large(20, UINT32_MAX);
  check_error(lw::gather<B>(lw::view(b.x), lw::view(large), lw::view(b.y, {20}), 0),
              errc::out_of_bounds, {"index 4294967295"});
  CHECK(b.is_untouched());
}

TEST_CASE("only the part that has a bad index fails", "[index]") {
  buffers b;
  b.ids[3] = 600;
  const auto run = [&](const lw::part& which) {
    return lw::gather<B>(lw::view(b.x), lw::view(b.ids, {4}), lw::view(b.y, {4}), 0, which);
  };
  check_error(run({1, 2}), errc::out_of_bounds, {"index 600"});
  check_error(run({2, 2}), errc::invalid_argument, {"no part 2"});
  CHECK(b.is_untouched());
  require_ok(run({0, 2}));
  CHECK((b.y[1] == 1 && b.y[2] == -1));
}

TEST_CASE("wrong axes, shapes and index types are refused", "[index]") {
  buffers b;
  check_error(b.gather({4}, {2}, {2}, 1), errc::out_of_bounds, {"axis 1", "rank 1"});
  check_error(b.gather({}, {}, {}, 0), errc::out_of_bounds, {"axis 0", "rank 0"});
  check_error(b.gather({4, 3}, {2}, {2, 3}, 0), errc::shape_mismatch, {"one rank", "2, 1 and 2"});
  check_error(b.gather({4, 3}, {2, 1}, {2, 4}, 0), errc::shape_mismatch, {"axis 1", "input is 3"});
  check_error(b.gather({4, 3}, {2, 2}, {2, 3}, 0), errc::shape_mismatch, {"indices is 2"});
  check_error(b.gather({4, 3}, {1, 1}, {2, 3}, 0), errc::shape_mismatch, {"axis 0", "output is 2"});
  check_error(b.scatter({2, 3}, {2, 1}, {4, 1}, 0), errc::shape_mismatch, {"axis 1"});
  check_error(b.scatter({3, 3}, {2, 1}, {4, 3}, 0), errc::shape_mismatch, {"axis 0", "input is 3"});
  check_error(b.gather({4}, {-2}, {2}, 0), errc::invalid_shape, {"negative"});
  check_error(b.top_k({2, 3}, {2, 4}, {2, 4}), errc::shape_mismatch, {"k is 4", "only 3"});
  check_error(b.top_k({2, 3}, {2, 2}, {2, 1}), errc::shape_mismatch, {"axis 1", "values"});
  check_error(b.top_k({1, 3}, {2, 2}, {2, 2}), errc::shape_mismatch, {"axis 0", "input"});
  check_error(lw::cumsum<B>(lw::view(b.x, {3}), lw::view(b.y, {4})), errc::shape_mismatch, {"3"});

  check_error(lw::gather<B>(lw::view(b.x), lw::view(b.x), lw::view(b.y), 0), errc::unsupported,
              {"gather", "plain integers"});
  bool flag[1] = {};
  check_error(lw::top_k<B>(lw::view(b.x, {2}), lw::view(b.y, {1}), lw::view(flag)),
              errc::unsupported, {"top_k", "plain integers"});
  std::int8_t narrow[1] = {};
  check_error(lw::top_k<B>(lw::view(b.x, {129}), lw::view(b.y, {1}), lw::view(narrow)),
              errc::overflow, {"too narrow", "127", "128"});
  CHECK(b.is_untouched());
  require_ok(lw::top_k<B>(lw::view(b.x, {128}), lw::view(b.y, {1}), lw::view(narrow)));
}

TEST_CASE("indices refuse overlap, and misaligned outputs", "[index]") {
  buffers b;
  const auto y = lw::view(b.y, {4});
  const auto ids = lw::view(b.ids, {4});
  const auto y_as_ids = lw::view_as<std::int32_t>(b.y.data(), {4});
  const auto x = lw::view(b.x, {4});
  const auto repeated = lw::strided_view(b.y.data(), {4}, {0});
  for (const lw::status& s :
       {lw::gather<B>(y, ids, y, 0), lw::scatter<B>(y, ids, y, 0), lw::gather<B>(x, y_as_ids, y, 0),
        lw::top_k<B>(y, y, ids), lw::top_k<B>(x, y, y_as_ids), lw::gather<B>(x, ids, repeated, 0),
        lw::top_k<B>(x, y, lw::strided_view(b.ids.data(), {4}, {0})),
        lw::cumsum<B>(y, lw::view(b.y.data() + 1, {4})), lw::iota<B>(repeated)}) {
    check_error(s, errc::overlap, {"overlap"});
  }
  const auto odd = lw::view_as<float>(reinterpret_cast<std::byte*>(b.y.data()) + 1, {4});
  check_error(lw::gather<B>(x, ids, odd, 0), errc::misaligned, {"output"});
  CHECK(b.is_untouched());
}

TEST_CASE("indices check the scales that they use", "[index]") {
  buffers b;
  std::vector<std::int8_t> cache(6, 9);
  const std::vector<float> scales{0.5f, 0, -1};
  const auto rows = lw::view(cache, {3, 2}, lw::per_axis{0, scales});
  const auto ids = lw::view(b.ids, {1, 1});
  b.ids[0] = 2;
  check_error(lw::gather<B>(rows, ids, lw::view(b.y, {1, 2}), 0), errc::invalid_quantization,
              {"channel 2"});
  check_error(lw::gather<B>(rows, ids, lw::view(b.y, {3, 1}), 1), errc::invalid_quantization,
              {"channel 2"});
  b.ids[0] = 1;
  check_error(lw::scatter<B>(lw::view(b.x, {1, 2}), ids, rows, 0), errc::invalid_quantization,
              {"output", "channel 1"});
  CHECK(b.is_untouched());
  b.ids[0] = 0;
  require_ok(lw::scatter<B>(lw::view(b.x, {1, 2}), ids, rows, 0));
  CHECK(cache == std::vector<std::int8_t>{2, 2, 9, 9, 9, 9});
}

}  // namespace
}  // namespace index_errors
