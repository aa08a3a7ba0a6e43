// Built with no -m flags, so that on x86 and Armv7 `scalar` has no instruction to lean on.
#include "support/catch.hpp"
#include "support/hard_inputs.hpp"
#include "support/random.hpp"
#include "support/ulp.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace support::scalar_fma_tests {

void check_fused(float a, float b, float c) {
  if (!same_value(lanewise::affine(b, c)(a), std::fma(a, b, c))) {
    FAIL(std::hexfloat << a << " * " << b << " + " << c);
  }
}

TEST_CASE("scalar always has a true fused multiply-add", "[lanes]") {
  // The product is 1 - 2^-46 times half a step of c. By way of float64 it becomes a tie.
  CHECK(lanewise::affine(1 - 0x1p-23f, 0x1p24f + 2)(1 + 0x1p-23f) == 0x1p24f + 2);

  random rng{8};
  for (int i = 0; i < 20000; ++i) {
    const float a = rng.with_exponent(-80, 70);
    const float b = rng.with_exponent(-80, 70);
    check_fused(a, b, rng.with_exponent(-127, 127));
    check_fused(a, b, -a * b);

    const float c = rng.with_exponent(-127, 100);
    const float half_step = std::ldexp(1.0f, std::max(std::ilogb(c), -126) + 16);
    check_fused(std::copysign(1 + 0x1p-23f, a) * half_step, (1 - 0x1p-23f) * 0x1p-40f, c);
  }
  for (const float special : {0.0f, -0.0f, INFINITY, -INFINITY, NAN}) {
    for (const float other : {0.0f, -0.0f, -1.0f, 3e38f, INFINITY}) {
      check_fused(special, other, -0.0f);
      check_fused(other, 2, special);
    }
  }
}

void check_fused(double a, double b, double c) {
  const double expected = std::fma(a, b, c);
  // Each target runs one of these, and the first leaves its hard cases to the second.
  for (const auto ours : {lanewise::detail::fma_on_doubles, lanewise::detail::fma_on_integers}) {
    const double found = ours(a, b, c);
    if (std::isnan(expected)
            ? !std::isnan(found)
            : std::bit_cast<std::uint64_t>(found) != std::bit_cast<std::uint64_t>(expected)) {
      FAIL(std::hexfloat << a << " * " << b << " + " << c << " gives " << found);
    }
  }
}

TEST_CASE("scalar has a true fused multiply-add on doubles", "[lanes]") {
  CHECK(lanewise::affine(1 - 0x1p-52, 0x1p53 + 2)(1 + 0x1p-52) == 0x1p53 + 2);

  random rng{9};
  // Few bits, at either end of the significand, make ties and near ties.
  const auto draw = [&](int low, int high) {
    const auto bits = std::bit_cast<std::uint64_t>(signed_double(rng, low, high));
    const std::uint64_t run =
        ((std::uint64_t{1} << rng.between(30, 52)) - 1) & -(std::uint64_t{1} << rng.between(0, 3));
    return std::bit_cast<double>(rng.pick({bits, bits & ~run, bits | run}));
  };
  for (int i = 0; i < 10000; ++i) {
    const int reach = rng.pick({3, 540, 1074});
    const double a = draw(-reach, std::min(reach, 1023));
    const double b = draw(-reach, std::min(reach, 1023));
    const int size = std::clamp(std::ilogb(a * b), -1074, 1023);
    check_fused(a, b, -a * b);
    check_fused(a, b, draw(std::max(size - 110, -1074), std::min(size + 60, 1023)));
    check_fused(a, b, draw(std::min(size + 52, 1023), std::min(size + 55, 1023)));
    const double third = any_double(rng);
    check_fused(a, any_double(rng), third);
    check_fused(third, rng.pick({0.0, 1.0, -0.5}), rng.pick({0.0, -0.0, HUGE_VAL, a}));
  }
}

}  // namespace support::scalar_fma_tests
