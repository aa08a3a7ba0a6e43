// One number that stands for sums, softmax and the norms. Every back end and device must give it.
#pragma once

#include "support/random.hpp"

#include <lanewise/lanewise.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace support::folds {

// SSE2 is not `fused`, and so has an exp and a log of its own.
constexpr std::uint64_t recorded_fold_digest(bool fused = true) {
  return fused ? 0x8d8603302737fa59U : 0x27b151f45dd60aa0U;
}

// sum(x, sums) and rows(how, x, weight, y) take views of floats. The weight is the bias too, and
// the epsilon is 0.25. No value is subnormal.
template <class Sum, class Rows>
std::uint64_t fold_digest(const Sum& sum, const Rows& rows) {
  using enum lanewise::row_op;
  random r{12};
  std::uint64_t hash = 0xcbf29ce484222325U;
  const auto absorb = [&](const std::vector<float>& results) {
    for (const float y : results) hash = (hash ^ std::bit_cast<std::uint32_t>(y)) * 0x100000001b3U;
  };
  for (const std::size_t length : {3U, 197U, 1024U, 9001U}) {
    std::vector<float> x(3 * length);
    for (float& value : x) value = r.with_exponent(-4, 2);
    const auto in = lanewise::view(x, {3, length});
    std::vector<float> y(3);
    sum(in, lanewise::view(y, {3, 1}));
    absorb(y);
    y.resize(x.size());
    for (const lanewise::row_op how : {softmax, log_softmax, rms_norm, layer_norm}) {
      rows(how, in, lanewise::view(x.data(), {length}), lanewise::view(y, {3, length}));
      absorb(y);
    }
  }
  return hash;
}

}  // namespace support::folds
