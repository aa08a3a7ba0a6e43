// What the op table does not reach: other parameters, float16, exact results, and doubles.
#include "support/catch.hpp"
#include "support/float_ops.hpp"
#include "support/ulp.hpp"

#include <cmath>
#include <vector>

namespace support::activation_tests {

TEST_CASE("elu and leaky_relu scale only negative inputs", "[ops]") {
  CHECK(within_bound(-3e-9f, lw::elu(1)(-3e-9f), -3.00000003e-9, composite_ulp));
  CHECK(within_bound(-2e-5f, lw::elu(1)(-2e-5f), -1.99997994e-5, composite_ulp));
  CHECK(lw::elu(3)(-INFINITY) == -3);
  CHECK(lw::elu(3)(2) == 2);
  CHECK(lw::leaky_relu(4)(2) == 2);
  CHECK(lw::leaky_relu(4)(-2) == -8);
  CHECK(lw::leaky_relu(-0.5)(-2) == 1);
  CHECK(same_value(lw::leaky_relu(0)(-INFINITY), -0.0f));
  CHECK(lw::leaky_relu(0.1)(-1.0) == -0.1);  // a double sees the slope unrounded
}

TEST_CASE("tanh of float16 does not overflow on the way", "[ops]") {
  lw::float16 x[] = {lw::float16{3.0f}, lw::float16{6.5f}, lw::float16{30.0f}};
  REQUIRE(lw::apply(lw::tanh, lw::view(x), lw::view(x)).ok());
  CHECK(static_cast<float>(x[0]) == 0.995117188f);
  CHECK(static_cast<float>(x[1]) == 1);
  CHECK(static_cast<float>(x[2]) == 1);
}

TEST_CASE("exp2, log2 and log10 are exact at whole powers", "[ops]") {
  std::vector<float> exponents;
  std::vector<float> powers;
  for (int n = native_flushes ? -126 : -149; n <= 127; ++n) {
    exponents.push_back(static_cast<float>(n));
    powers.push_back(std::ldexp(1.0f, n));
  }
  CHECK(float_job("exp2")(exponents) == powers);
  CHECK(float_job("log2")(powers) == exponents);
  const std::vector<float> tens{1, 10, 100, 1e3f, 1e4f, 1e5f, 1e6f, 1e7f, 1e8f, 1e9f, 1e10f};
  CHECK(float_job("log10")(tens) == std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
}

// The values are MPFR's.
TEST_CASE("on doubles the activations keep their tails and their limits", "[ops]") {
  const auto is_close = [](double result, double exact) {
    return std::abs(result / exact - 1) < 1e-12;
  };
  CHECK(is_close(lw::sigmoid(-700.0), 9.85967654375977e-305));
  CHECK(is_close(lw::silu(-700.0), -6.90177358063184e-302));
  CHECK(is_close(lw::gelu(-37.0), -2.1184613523340935e-298));
  CHECK(is_close(lw::gelu_tanh(-20.0), -3.3754509563109673e-261));
  CHECK(is_close(lw::softplus(-700.0), 9.85967654375977e-305));
  CHECK(is_close(lw::elu(2)(-1e-20), -2e-20));
  CHECK(lw::softplus(1e300) == 1e300);
  CHECK(lw::gelu_tanh(1e300) == 1e300);
  for (const double limit : {lw::silu(-HUGE_VAL), lw::gelu(-HUGE_VAL), lw::gelu_tanh(-HUGE_VAL),
                             lw::hard_swish(-HUGE_VAL)}) {
    CHECK((limit == 0 && std::signbit(limit)));
  }
}

}  // namespace support::activation_tests
