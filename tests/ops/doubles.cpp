// Ops on double lanes. bench/accuracy/sampled.cpp checks the same regions against MPFR, at length.
#include "support/catch.hpp"
#include "support/converted.hpp"
#include "support/double_digest.hpp"
#include "support/hard_inputs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace support::double_op_tests {

namespace lw = lanewise;

constexpr bool fuses = lw::native::for_doubles::has_fma;

bool same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
         (std::isnan(a) && std::isnan(b));
}

// Where long double is only a double, the reference has an error of its own, and glibc's sine is
// off by several ULP right beside its zeros. The digest holds those results to the other targets'.
constexpr bool has_wide_reference = std::numeric_limits<long double>::digits > 53;
constexpr long double bound = has_wide_reference ? 1 : 2;

void check_results(const std::vector<double>& inputs, const std::vector<double>& results,
                   long double (*reference)(long double), double (*alone)(double)) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const long double exact = reference(inputs[i]);
    if (!has_wide_reference && std::abs(inputs[i]) > 1e20 && exact != 0 &&
        std::abs(exact) < 0x1p-50)
      continue;
    const auto rounded = static_cast<double>(exact);
    const bool holds = std::isfinite(rounded) && exact != 0
                           ? std::abs(results[i] - exact) <=
                                 std::ldexp(bound, std::max(std::ilogb(exact), -1022) - 52)
                           : same_bits(results[i], rounded);
    if (!holds || (fuses && !same_bits(results[i], alone(inputs[i])))) {
      FAIL(std::hexfloat << inputs[i] << " gave " << results[i] << " for " << rounded);
    }
  }
}

TEST_CASE("exp, log, sin, cos and rsqrt of doubles are within 1 ULP, with the recorded bits",
          "[ops]") {
  const std::uint64_t digest =
      double_digest([]<class Op>(const Op& op, const std::vector<double>& inputs, auto reference) {
        std::vector<double> results = converted<double>(inputs, op);
        check_results(inputs, results, reference, [](double x) { return Op{}(x); });
        // No result depends on its neighbours.
        std::vector<double> sorted = inputs;
        const auto by_bits = [](double x) { return std::bit_cast<std::uint64_t>(x); };
        std::ranges::sort(sorted, {}, by_bits);
        const std::vector<double> again = converted<double>(sorted, op);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
          const auto at = std::ranges::lower_bound(sorted, by_bits(inputs[i]), {}, by_bits);
          if (!same_bits(again[static_cast<std::size_t>(at - sorted.begin())], results[i])) FAIL(i);
        }
        return results;
      });
  CHECK(digest == (fuses ? fused_double_digest : unfused_double_digest));
}

// One functor for all operations, which keeps them to one instantiation of apply.
struct operation {
  int which;
  double operand;

  template <class B>
  lw::lanes<double, B> operator()(lw::lanes<double, B> a) const {
    const lw::lanes<double, B> b = operand;
    const auto bit = [](auto mask, int value) { return lw::select(mask, value, 0); };
    const auto small = lw::convert<std::int32_t>(lw::select(lw::abs(a) < 1e9, a, 0));
    // clang-format off
    switch (which) {
      case 0: return a + b - b;
      case 1: return -a * b - 1;
      case 2: return a / b;
      case 3: return lw::fma(a, b, -1);
      case 4: return lw::min(a, b);
      case 5: return lw::max(a, b);
      case 6: return lw::sqrt(a);
      case 7: return lw::ceil(a);
      case 8: return bit(a < b, 1) + bit(a <= b, 2) + bit(a == b, 4) + bit(a != b || a > 9, 8);
      case 9: return lw::select((small & 1) == 0, a, lw::convert<double>(small * 3));
      case 10: return lw::convert<double>(lw::select(a < b, lw::convert<float>(a) * 3, 1));
      case 11: return lw::floor(a);
      case 12: return lw::round(a);
      case 13: return lw::minimum(a, b);
      case 14: return lw::maximum(a, b);
      default: return lw::pow(a, b);
    }
    // clang-format on
  }
};

template <class T>
T rounded(T x) {
  const volatile T stored = x;
  return stored;
}

std::vector<double> results_of(double a, double b) {
  const int small = std::abs(a) < 1e9 ? static_cast<int>(a) : 0;
  const int comparisons = (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b || a > 9);
  const bool is_unordered = std::isunordered(a, b);
  const bool a_is_lower = a < b || (a == b && std::signbit(a));
  return {rounded(a + b) - b,
          rounded(-a * b) - 1,
          a / b,
          fuses ? std::fma(a, b, -1) : rounded(a * b) - 1,
          std::min(a, b),
          std::max(a, b),
          std::sqrt(a),
          std::ceil(a),
          static_cast<double>(comparisons),
          small % 2 == 0 ? a : static_cast<int>(static_cast<unsigned>(small) * 3),
          a < b ? static_cast<float>(a) * 3 : 1,
          std::floor(a),
          std::nearbyint(a),
          is_unordered ? a + b
          : a_is_lower ? a
                       : b,
          is_unordered ? a + b
          : a_is_lower ? b
                       : a,
          std::pow(a, b)};
}

TEST_CASE("a functor computes on double lanes as on numbers, and may mix in other types", "[ops]") {
  random rng{8};
  std::vector<double> inputs{0.3, -0.3, 0x1p52 - 0.5, 0.5 - 0x1p52, 2.5, 0.0, -0.0, -0.5};
  while (inputs.size() < 301) {
    inputs.push_back(rng.one_in(3) ? any_double(rng) : signed_double(rng, -3, 54));
  }
  for (const double operand : {0.3, 0.0, -0.0, -7.0, HUGE_VAL, std::nan("")}) {
    for (int which = 0; which < 16; ++which) {
      const std::vector<double> results = converted<double>(inputs, operation{which, operand});
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const double wanted = results_of(inputs[i], operand)[static_cast<std::size_t>(which)];
        if (!same_bits(results[i], wanted)) FAIL(which << ": " << inputs[i] << ", " << operand);
      }
    }
  }
  SUCCEED();
}

}  // namespace support::double_op_tests
