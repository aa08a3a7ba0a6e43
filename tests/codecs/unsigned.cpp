// Plain uint32_t and uint64_t to and from floating point, against the language's own conversions.
#include "support/boundaries.hpp"
#include "support/catch.hpp"
#include "support/converted.hpp"
#include "support/random.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace support::unsigned_tests {

template <class T, class Real>
void check_decoding() {
  constexpr int digits = std::numeric_limits<Real>::digits;
  random rng{3};
  std::vector<T> values;
  for (int exponent = 0; exponent < std::numeric_limits<T>::digits; ++exponent) {
    const std::uint64_t power = std::uint64_t{1} << exponent;
    const std::uint64_t half_step = power >> digits;
    for (const std::uint64_t n : {power, power + half_step, power + 3 * half_step, 0 - power}) {
      values.insert(values.end(),
                    {static_cast<T>(n - 1), static_cast<T>(n), static_cast<T>(n + 1)});
    }
    for (int i = 0; i < 30; ++i) values.push_back(static_cast<T>(rng.bits64()) >> exponent);
  }
  const std::vector<Real> results = converted<Real>(values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (results[i] != static_cast<Real>(values[i])) FAIL(values[i]);
  }
  SUCCEED();
}

template <class T, class Real>
void check_encoding() {
  const double end = std::ldexp(1, std::numeric_limits<T>::digits);
  random rng{4};
  std::vector<Real> values;
  for (const double x : boundaries<Real>({encoding::unsigned_integer, 4})) {
    values.push_back(static_cast<Real>(x));
  }
  for (int i = 0; i < 2000; ++i) values.push_back(rng.with_exponent(20, 66) / Real{3});
  const std::vector<T> results = converted<T>(values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Real x = values[i];
    const T wanted = x >= end ? std::numeric_limits<T>::max() : x > 0 ? static_cast<T>(x) : 0;
    if (results[i] != wanted) FAIL(std::hexfloat << x << " gave " << results[i]);
  }
  SUCCEED();
}

TEST_CASE("a wide unsigned integer decodes to the nearest value", "[codecs]") {
  check_decoding<std::uint32_t, float>();
  check_decoding<std::uint64_t, float>();
  check_decoding<std::uint32_t, double>();
  check_decoding<std::uint64_t, double>();
}

TEST_CASE("a wide unsigned output truncates and saturates, and NaN becomes 0", "[codecs]") {
  check_encoding<std::uint32_t, float>();
  check_encoding<std::uint64_t, float>();
  check_encoding<std::uint32_t, double>();
  check_encoding<std::uint64_t, double>();
}

}  // namespace support::unsigned_tests
