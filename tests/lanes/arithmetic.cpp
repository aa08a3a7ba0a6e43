// The operations that a functor may use, each against the same one on a plain number.
#include "support/catch.hpp"
#include "support/make_job.hpp"
#include "support/random.hpp"
#include "support/ulp.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <vector>

namespace support::arithmetic_tests {

TEST_CASE("native is the back end that the flags ask for", "[lanes]") {
  CHECK(std::string_view{lw::native::name} == LANEWISE_TEST_BACKEND);
  CHECK(std::string_view{lw::scalar::name} == "scalar");
}

// One functor for all operations, which keeps this file to two instantiations of apply. The tests
// below list the same operations in the same order.
struct float_operation {
  int which;
  float operand;

  template <class B>
  lw::lanes<float, B> operator()(lw::lanes<float, B> a) const {
    static_assert(std::is_same_v<B, lw::native>);
    const lw::lanes<float, B> b = operand;
    const auto bit = [](auto mask, int value) { return lw::select(mask, value, 0); };
    // clang-format off
    switch (which) {
      case 0: return a += b;
      case 1: return a -= b;
      case 2: return a *= b;
      case 3: return a /= b;
      case 4: return -a;
      case 5: return lw::min(a, b);
      case 6: return lw::max(a, b);
      case 7: return a * b - 1;
      case 8: return lw::fma(a, b, -1);
      case 9: return a + b - b;
      case 10: return bit(a < b, 1) + bit(a <= b, 2) + bit(a == b, 4) + bit(a != b, 8) +
                      bit(a >= b, 16) + bit(a > b, 32);
      default: return lw::select((a > 1 && b > 1) || !(a < 9), a, b);
    }
    // clang-format on
  }
};

float rounded(float x) {
  const volatile float stored = x;
  return stored;
}

std::vector<float> float_results(float a, float b) {
  const int comparisons =
      (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) + 32 * (a > b);
  return {a + b,
          a - b,
          a * b,
          a / b,
          -a,
          std::min(a, b),
          std::max(a, b),
          rounded(a * b) - 1,
          native_fuses ? std::fma(a, b, -1.0f) : rounded(a * b) - 1,
          rounded(a + b) - b,
          static_cast<float>(comparisons),
          (a > 1 && b > 1) || !(a < 9) ? a : b};
}

TEST_CASE("each operation on float lanes rounds once, as IEEE 754 says", "[lanes]") {
  using limits = std::numeric_limits<float>;
  std::vector<float> values{0.0f,
                            -0.0f,
                            1,
                            -1,
                            3,
                            255,
                            1 / 3.0f,
                            limits::max(),
                            limits::min(),
                            limits::infinity(),
                            -limits::infinity(),
                            limits::quiet_NaN()};
  if (!native_flushes) values.push_back(1e-40f);
  random rng{6};
  while (values.size() < 70) values.push_back(rng.with_exponent(-3, values.size() < 50 ? 3 : 100));

  float_operation operation{};
  const job on_lanes = apply_job<float>(operation);
  for (const float b : values) {
    std::vector<std::vector<float>> expected(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) expected[i] = float_results(values[i], b);
    for (std::size_t which = 0; which < expected[0].size(); ++which) {
      operation = {static_cast<int>(which), b};
      const std::vector<float> results = on_lanes(values);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (native_flushes && std::fpclassify(expected[i][which]) == FP_SUBNORMAL) continue;
        if (!same_value(results[i], expected[i][which])) {
          FAIL("operation " << which << " of " << std::hexfloat << values[i] << " and " << b
                            << " is " << expected[i][which] << ", not " << results[i]);
        }
      }
    }
  }
}

struct integer_operation {
  int which;
  std::int32_t operand;

  template <class V>
  [[nodiscard]] V on(const V& a) const {
    const V b = operand;
    const auto bit = [](auto mask, int value) { return lw::select(mask, value, 0); };
    // clang-format off
    switch (which) {
      case 0: return a + b;
      case 1: return a - b;
      case 2: return a * b;
      case 3: return -a;
      case 4: return (a & b) + 3 * (a | b) + 5 * (a ^ b);
      case 5: return a << (operand & 31);
      case 6: return a >> (operand & 31);
      case 7: return lw::min(a, b) - 2 * lw::max(a, b);
      case 8: return bit(a < b, 1) + bit(a <= b, 2) + bit(a == b, 4) + bit(a != b, 8) +
                     bit(a >= b, 16) + bit(a > b, 32);
      default: return lw::convert<std::int32_t>(lw::convert<float>(a) * 0.25f);
    }
    // clang-format on
  }

  auto operator()(auto bits) const {
    return lw::bit_cast<float>(on(lw::bit_cast<std::int32_t>(bits)));
  }
};

std::vector<std::int64_t> integer_results(std::int64_t a, std::int64_t b) {
  return {a + b,
          a - b,
          a * b,
          -a,
          (a & b) + 3 * (a | b) + 5 * (a ^ b),
          a << (b & 31),
          a >> (b & 31),
          std::min(a, b) - 2 * std::max(a, b),
          (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) + 32 * (a > b),
          static_cast<std::int64_t>(static_cast<float>(a) * 0.25f)};
}

TEST_CASE("each operation on integer lanes wraps", "[lanes]") {
  std::vector<std::int32_t> values{0, 1, -1, 31, -7, INT32_MIN, INT32_MAX};
  random rng{7};
  while (values.size() < 70) {
    values.push_back(static_cast<std::int32_t>(rng.bits()) >> (values.size() % 24));
  }

  integer_operation operation{};
  const job on_lanes = apply_job<float>(operation);
  std::vector<std::int32_t> results(values.size());
  for (const std::int32_t b : values) {
    for (std::size_t which = 0; which < integer_results(0, 0).size(); ++which) {
      operation = {static_cast<int>(which), b};
      on_lanes.run(values.data(), results.data(), values.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (results[i] != static_cast<std::int32_t>(integer_results(values[i], b)[which])) {
          FAIL("operation " << which << " of " << values[i] << " and " << b << " gave "
                            << results[i]);
        }
      }
    }
  }
}

}  // namespace support::arithmetic_tests
