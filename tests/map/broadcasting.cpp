// What a call with several operands refuses, and the edges of what it takes.
#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <lanewise/lanewise.hpp>

#include <numeric>
#include <utility>
#include <vector>

namespace support::broadcasting_tests {

namespace lw = lanewise;
using lw::errc;

// Room for views that are apart, unless a test gives them the same place.
struct memory {
  std::vector<float> floats = std::vector<float>(400);

  memory() { std::iota(floats.begin(), floats.end(), 0.0f); }
  [[nodiscard]] bool is_unchanged() const { return floats == memory{}.floats; }
  lw::tensor_view<float> at(int place, const lw::shape& extents) {
    return lw::view(floats.data() + place, extents);
  }
};

constexpr auto swap_them = [](auto a, auto b) { return std::pair{b, a}; };

TEST_CASE("shapes that do not broadcast name the operand and the axis", "[engine]") {
  memory m;
  check_error(lw::apply(lw::add, m.at(0, {2, 3}), m.at(100, {4}), m.at(200, {2, 3})),
              errc::shape_mismatch, {"axis 1", "second input has 4"});
  check_error(lw::apply(lw::add, m.at(0, {3}), m.at(100, {1, 3}), m.at(200, {2, 3})),
              errc::shape_mismatch, {"axis 0", "output"});
  check_error(lw::apply(lw::add, m.at(0, {2, 3}), m.at(100, {3}), m.at(200, {6})),
              errc::shape_mismatch, {"rank", "output"});
  check_error(lw::apply(lw::add, m.at(0, {2}), m.at(100, {0}), m.at(200, {0})),
              errc::shape_mismatch, {"axis 0", "second input has 0"});
  check_error(lw::apply(swap_them, m.at(0, {3}), m.at(100, {3}),
                        lw::outputs(m.at(200, {3}), m.at(300, {4}))),
              errc::shape_mismatch, {"axis 0", "second output"});
  // A lone input must still match.
  check_error(lw::apply(lw::neg, m.at(0, {1, 3}), m.at(200, {2, 3})), errc::shape_mismatch,
              {"axis 0"});
  CHECK(m.is_unchanged());
}

TEST_CASE("an extent of 0 broadcasts against 1", "[engine]") {
  memory m;
  require_ok(lw::apply(lw::add, m.at(0, {0, 3}), m.at(100, {1, 3}), m.at(200, {0, 3})));
  require_ok(lw::apply(lw::add, m.at(0, {2, 1}), m.at(100, {0}), m.at(200, {2, 0})));
  CHECK(m.is_unchanged());
}

TEST_CASE("an output may overlap an input only as the very same view", "[engine]") {
  memory m;
  check_error(lw::apply(lw::add, m.at(0, {8}), m.at(100, {8}), m.at(101, {8})), errc::overlap,
              {"second input", "output"});
  check_error(lw::apply(lw::add, m.at(0, {2, 4}), m.at(100, {4}), m.at(100, {2, 4})), errc::overlap,
              {"second input", "output"});
  check_error(
      lw::apply(lw::add, lw::broadcast_to(m.at(0, {4}), {2, 4}), m.at(100, {4}), m.at(0, {2, 4})),
      errc::overlap, {"first input", "output"});
  check_error(
      lw::apply(lw::add, m.at(0, {2, 4}), m.at(100, {4}), lw::broadcast_to(m.at(200, {4}), {2, 4})),
      errc::overlap, {"output overlaps itself", "axis 0"});
  for (const int second : {200, 207}) {
    check_error(lw::apply(swap_them, m.at(0, {8}), m.at(100, {8}),
                          lw::outputs(m.at(200, {8}), m.at(second, {8}))),
                errc::overlap, {"first output", "second output"});
  }
  CHECK(m.is_unchanged());

  require_ok(lw::apply(lw::sub, m.at(3, {50}), m.at(0, {50}), m.at(200, {50})));
  CHECK(m.floats[249] == 3);
  require_ok(lw::apply(swap_them, m.at(0, {50}), m.at(100, {50}),
                       lw::outputs(m.at(0, {50}), m.at(100, {50}))));
  CHECK((m.floats[0] == 100 && m.floats[49] == 149 && m.floats[100] == 0 && m.floats[149] == 49));
}

// These have rows long enough for the shortcut that small calls take, which must refuse them too.
TEST_CASE("a few whole rows are checked like any other call", "[engine]") {
  memory m;
  const auto rows = [&](int place, std::int64_t pitch) {
    return lw::strided_view(m.floats.data() + place, {2, 64}, {pitch, 1});
  };
  const auto add = [](const auto& a, const auto& b, const auto& out) {
    return lw::apply(lw::add, a, b, out);
  };
  check_error(add(rows(0, 64), m.at(130, {64}), rows(200, 63)), errc::overlap, {"itself"});
  check_error(add(rows(0, 64), m.at(130, {64}), rows(193, 65)), errc::overlap, {"second input"});
  check_error(add(rows(0, 64), m.at(329, {1}), rows(200, 66)), errc::overlap, {"second input"});
  check_error(add(rows(0, 64), m.at(300, {64}), rows(0, 65)), errc::overlap, {"first input"});
  check_error(add(rows(0, 64), m.at(200, {64}), rows(200, 65)), errc::overlap, {"second input"});
  for (const lw::shape& wrong : {lw::shape{63}, {2}, {3, 1}, {1, 1, 64}, {0}}) {
    CHECK(add(rows(0, 64), m.at(130, wrong), rows(200, 65)).code() == errc::shape_mismatch);
  }
  check_error(add(rows(0, 64), m.at(130, {-1}), rows(200, 65)), errc::invalid_shape, {});
  CHECK(m.is_unchanged());
}

TEST_CASE("broadcast_to and flip", "[views]") {
  memory m;
  const auto column = lw::broadcast_to(m.at(10, {3, 1}), {2, 3, 4});
  CHECK(column.shape() == lw::shape{2, 3, 4});
  CHECK(column.strides() == lw::strides{0, 1, 0});
  check_error(lw::broadcast_to(m.at(0, {3, 2}), {3, 4}).status(), errc::shape_mismatch, {"axis 1"});
  check_error(lw::broadcast_to(m.at(0, {1, 2}), {2}).status(), errc::shape_mismatch, {"rank"});

  const auto mirror = lw::flip(m.at(10, {2, 3}), -1);
  CHECK(mirror.data() == &m.floats[12]);
  CHECK(mirror.strides() == lw::strides{3, -1});
  CHECK(lw::flip(m.at(0, {0, 3}), 0).shape() == lw::shape{0, 3});
  CHECK_FALSE(lw::flip(m.at(0, {2, 3}), 2).status().ok());
}

}  // namespace support::broadcasting_tests
