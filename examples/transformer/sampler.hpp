// Draws a token at random, from the likeliest few: top-k and then top-p sampling.
#pragma once

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>

namespace transformer {

namespace lw = lanewise;

class sampler {
 public:
  static constexpr int k = 40;      // candidates
  static constexpr float p = 0.9f;  // the share of their probability that is kept

  explicit sampler(std::uint32_t seed) : random_{seed} {}

  // The logits are [1, vocabulary].
  lw::status draw(const auto& logits, std::int32_t& token) {
    std::array<float, k> sums{};
    std::array<std::int32_t, k> candidates{};
    const auto row = lw::view(sums, {1, k});
    lw::status s = lw::top_k(logits, row, lw::view(candidates, {1, k}));
    s.update(lw::softmax(row, row));
    s.update(lw::cumsum(row, row));
    if (!s.ok()) return s;

    // The standard fixes the generator's bits, but not those of a distribution.
    const float uniform = static_cast<float>(random_() >> 8) * 0x1p-24f;
    const auto last_kept = std::lower_bound(sums.begin(), sums.end() - 1, p);
    const auto drawn = std::upper_bound(sums.begin(), last_kept, uniform * *last_kept);
    token = *(candidates.begin() + (drawn - sums.begin()));
    return {};
  }

 private:
  std::mt19937 random_;
};

}  // namespace transformer
