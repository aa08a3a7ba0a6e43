// A hash of our own functions' results on doubles, which CPUs and OpenCL devices must reproduce.
#pragma once

#include "hard_inputs.hpp"

#include <lanewise/lanewise.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace support {

inline constexpr std::uint64_t fused_double_digest = 0xb5560ffbc5cda2b5;
inline constexpr std::uint64_t unfused_double_digest = 0x1ed1a25972545a51;  // SSE2

// run(op, inputs, reference) gives the op's results.
template <class Run>
std::uint64_t double_digest(const Run& run) {
  using real = long double;
  random rng{12};
  std::uint64_t hash = 0;
  const auto add = [&](const auto& op, double (*draw)(random&), real (*reference)(real)) {
    std::vector<double> inputs(4001);
    for (double& x : inputs) x = draw(rng);
    for (const double y : run(op, inputs, reference)) {
      const std::uint64_t bits = std::isnan(y) ? 1 : std::bit_cast<std::uint64_t>(y);
      hash = (hash ^ bits ^ bits >> 32) * 0x100000001b3U;
    }
  };
  add(lanewise::exp, hard_exponent, [](real x) { return std::exp(x); });
  add(lanewise::log, hard_positive, [](real x) { return std::log(x); });
  add(lanewise::sin, hard_angle, [](real x) { return std::sin(x); });
  add(lanewise::cos, hard_angle, [](real x) { return std::cos(x); });
  add(lanewise::rsqrt, hard_positive, [](real x) { return 1 / std::sqrt(x); });
  return hash;
}

}  // namespace support
