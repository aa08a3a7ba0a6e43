// affine, clamp, chains and users' functors.
#include "support/catch.hpp"
#include "support/float_ops.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace support::composition_tests {

void verify_row(const job& j) { verify(j, {dense({3001}), dense({3001})}); }

TEST_CASE("affine rounds once, or twice where there is no fused multiply-add", "[ops]") {
  const auto op = lw::affine(0.1f, -0.7f);
  verify_row(apply_job<float>(op, {[](double x) -> double {
                                const auto single = static_cast<float>(x);
                                const volatile float product = 0.1f * single;
                                return native_fuses ? std::fma(0.1f, single, -0.7f)
                                                    : product - 0.7f;
                              }}));
}

TEST_CASE("clamp limits to a range, and NaN stays NaN", "[ops]") {
  const auto both = lw::clamp(-1.5f, 6);
  verify_row(apply_job<float>(both, {[](double x) { return x < -1.5 ? -1.5 : x > 6 ? 6 : x; }}));
  const auto below = lw::clamp(1e-10f, std::numeric_limits<float>::infinity());
  verify_row(apply_job<float>(below, {[](double x) { return x < 1e-10f ? 1e-10f : x; }}));
}

TEST_CASE("identity keeps a value, and logical_not tells whether it is zero", "[ops]") {
  verify_row(convert_job<float, float>());
  const lw::detail::logical_not_op op;
  verify_row(apply_job<float>(op, {[](double x) { return x == 0 ? 1.0 : 0.0; }}));
}

TEST_CASE("a chain runs from left to right, with a lambda on either side", "[ops]") {
  const auto op = [](auto v) { return v - 3; } | lw::abs | [](auto v) { return 1 / v; } | lw::neg;
  verify_row(apply_job<float>(
      op, {[](double x) { return -1 / std::abs(double{static_cast<float>(x - 3)}); }}));
}

TEST_CASE("a chain encodes only at its end", "[ops]") {
  // The square overflows the type, and the quarter would lose its fraction.
  const auto op = lw::affine(0.25f, 0) | lw::square | lw::sqrt | lw::affine(4, 0);
  verify_every_input(apply_job<std::int8_t>(op, {reference::abs}));
}

TEST_CASE("a lambda that calls ops gives the bits of its steps taken one by one", "[ops]") {
  const auto snake = [](auto v) { return v + lw::square(lw::sin(v)); };
  random rng{4};
  std::vector<float> inputs(1000);
  for (float& x : inputs) x = rng.with_exponent(-6, rng.one_in(100) ? 40 : 6);
  std::vector<float> expected = float_job("square")(float_job("sin")(inputs));
  for (std::size_t i = 0; i < inputs.size(); ++i) expected[i] += inputs[i];
  CHECK(apply_job<float>(snake)(inputs) == expected);
}

TEST_CASE("a functor may own its state, and may return a number", "[ops]") {
  const auto last = [state = std::vector<float>{1, 2.5f}](auto) { return state.back(); };
  verify_row(apply_job<float>(last, {[](double) { return 2.5; }}));
}

}  // namespace support::composition_tests
