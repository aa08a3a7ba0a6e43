// Spares a sweep most calls of the reference, which cost ten times what the op does. A result is
// passed over only if it is close to an estimate of the exact value; every other one, and so every
// candidate for the worst error, is judged against the reference itself.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace bench {

// How far an estimate may be off, in ULP. It is 16 times what `interpolate` accepts.
inline constexpr double estimate_margin = 0x1p-9;

// Estimates a smooth function at evenly spaced inputs, by a cubic through four of them. Returns
// false if the cubic misses the function between those, or at the far end.
inline bool interpolate(double (*function)(double), std::span<const float> inputs,
                        std::span<double> estimates) {
  const std::size_t last = inputs.size() - 1;
  const std::size_t gap = last / 3;
  const auto at = [&](std::size_t i) { return function(static_cast<double>(inputs[i])); };
  const auto is_same = [](double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
           (std::isnan(a) && std::isnan(b));
  };
  const double y[] = {at(0), at(gap), at(2 * gap), at(3 * gap)};
  if (is_same(y[0], y[3])) {
    std::ranges::fill(estimates, y[0]);  // which keeps an infinity, and the sign of a zero
  } else {
    const double slope = y[1] - y[0];
    const double bend = (y[2] - y[1] - slope) / 2;
    const double twist = (y[3] - y[0] - 3 * (y[2] - y[1])) / 6;
    const double step = 1 / static_cast<double>(gap);
    for (int i = 0; i < static_cast<int>(estimates.size()); ++i) {
      const double t = i * step;
      estimates[static_cast<std::size_t>(i)] =
          y[0] + t * (slope + (t - 1) * (bend + (t - 2) * twist));
    }
  }
  const std::size_t probes[] = {gap / 2, 3 * gap / 2, 5 * gap / 2, last};
  return std::ranges::all_of(probes, [&](std::size_t i) {
    const double exact = at(i);
    return is_same(estimates[i], exact) || std::abs(estimates[i] / exact - 1) <= 0x1p-37;
  });
}

// Whether the result of a finite input other than 0 is within `ulp` of the estimate, or is the NaN,
// infinity or zero that the estimate leaves no doubt about. It has no branch, so it vectorises.
inline bool is_beyond_doubt(float result, double estimate, double ulp) {
  const auto wide = static_cast<double>(result);
  const double size = std::abs(estimate);
  // Just above a power of two, the exact value may be below it, where the spacing is half.
  const std::int64_t exponent = std::bit_cast<std::int64_t>(size * (1 - 0x1p-32)) & 0x7ffLL << 52;
  const auto binade =
      std::bit_cast<double>(std::max(exponent, std::bit_cast<std::int64_t>(0x1p-126)));
  const unsigned is_close = unsigned{size > 0x1p-146} & unsigned{size < 0x1.fffffep127} &
                            unsigned{std::abs(wide - estimate) < ulp * 0x1p-23 * binade};
  const unsigned is_limit = (unsigned{size < 0x1p-152} | unsigned{size > 0x1p129}) &
                            unsigned{std::bit_cast<std::uint32_t>(result) ==
                                     std::bit_cast<std::uint32_t>(static_cast<float>(estimate))};
  return (is_close | is_limit | (unsigned{std::isnan(wide)} & unsigned{std::isnan(estimate)})) != 0;
}

}  // namespace bench
