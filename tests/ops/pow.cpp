// pow on floats. bench/accuracy/sampled.cpp checks the same regions against MPFR, at length.
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/hard_inputs.hpp"
#include "support/make_job.hpp"
#include "support/ulp.hpp"

#include <cmath>
#include <cstddef>
#include <vector>

namespace support::pow_tests {

struct pairs {
  std::vector<float> x;
  std::vector<float> y;

  void add(float base, float exponent) {
    x.push_back(base);
    y.push_back(exponent);
  }

  [[nodiscard]] std::vector<float> powers() const {
    std::vector<float> results(x.size());
    require_ok(lw::apply(lw::pow, lw::view(x), lw::view(y), lw::view(results)));
    return results;
  }
};

// Against the C library's pow on doubles, which has the same special cases.
void check_powers(const pairs& p, bool exactly) {
  const std::vector<float> results = p.powers();
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto quiet = [](float v) { return std::isnan(v) ? std::nan("") : v; };
    const double exact = std::pow(quiet(p.x[i]), quiet(p.y[i]));
    if (native_flushes && involves_subnormal(p.y[i], exact)) continue;
    const bool is_forced =
        exactly || exact == 0 || !std::isfinite(exact) || p.y[i] == 0 || p.x[i] == 1;
    const bool holds = is_forced ? same_value(results[i], static_cast<float>(exact))
                                 : ulp_distance(results[i], exact) <= 1 &&
                                       std::signbit(results[i]) == std::signbit(exact);
    if (!holds || (native_fuses && !same_value(results[i], lw::pow(p.x[i], p.y[i])))) {
      FAIL(std::hexfloat << p.x[i] << ", " << p.y[i] << " gave " << results[i] << " for " << exact);
    }
  }
  SUCCEED();
}

TEST_CASE("pow has the special cases of C's Annex F", "[ops]") {
  // clang-format off
  const float sizes[] = {0, 0x1p-149f, 0x1p-126f, 0.5f, 0x1.fffffep-1f, 1, 0x1.000002p0f, 1.5f, 2,
                         3, 0x1p23f - 0.5f, 0x1p24f - 1, 0x1p24f, 0x1p31f, 0x1.fffffep127f,
                         INFINITY, NAN};
  // clang-format on
  pairs p;
  for (const float x : sizes) {
    for (const float y : sizes) {
      for (const int signs : {0, 1, 2, 3}) p.add(signs % 2 == 0 ? x : -x, signs < 2 ? y : -y);
    }
  }
  check_powers(p, false);
}

TEST_CASE("pow is within 1 ULP in the hard regions, with the bits of scalar", "[ops]") {
  random rng{6};
  pairs p;
  while (p.x.size() < 30000) {
    const auto [x, y] = hard_power(rng);
    p.add(x, y);
  }
  check_powers(p, false);
}

// A plain integer output truncates, so 8.9999990 would not do for 9.
TEST_CASE("pow of whole numbers is exact where a float holds the result", "[ops]") {
  pairs p;
  for (int x = -4096; x <= 4096; ++x) {
    for (int y = 0; y <= 24 && std::pow(std::abs(x), y) <= 0x1p24; ++y) {
      p.add(static_cast<float>(x), static_cast<float>(y));
    }
    p.add(static_cast<float>(x * x), 0.5f);
  }
  for (int y = -149; y < 128; ++y) p.add(2, static_cast<float>(y));
  check_powers(p, true);
}

}  // namespace support::pow_tests
