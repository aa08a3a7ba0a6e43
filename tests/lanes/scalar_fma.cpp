// Built with no -m flags, so that on x86 and Armv7 `scalar` has no instruction to lean on.
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/ulp.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <cmath>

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

}  // namespace support::scalar_fma_tests
