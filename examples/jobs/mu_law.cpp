// A format of your own: 8-bit mu-law audio, on the continuous curve with mu = 255.
#include "compare.hpp"
#include "jobs.hpp"

#include <cstdint>

namespace {

// This is all that a format needs.
struct mu_law {
  using storage = std::int8_t;

  static float decode(storage code) {
    const auto level = static_cast<float>(code) / 127;
    return std::copysign(std::exp2(8 * std::abs(level)) - 1, level) / 255;
  }

  static storage encode(float x) {
    const float level = std::log2(1 + 255 * std::fmin(std::abs(x), 1.0f)) / 8;
    return static_cast<storage>(std::copysign(level * 127 + 0.5f, x));
  }
};

}  // namespace

bool mu_law_audio() {
  const auto codes = random_values<std::int8_t>(480000, -127, 127);  // a minute of speech
  const bool decoded = compare<float>(
      "mu-law: decode", codes.size(), 1e-6f,
      [&](auto& out) { return lw::copy(lw::view(codes, mu_law{}), lw::view(out)); },
      [&](auto& out) { std::ranges::transform(codes, out.begin(), mu_law::decode); });

  // An 8-bit input has 256 values, so lanewise calls the format only that many times.
  const bool halved = compare<std::int8_t>(
      "mu-law: halve the volume", codes.size(), 0,
      [&](auto& out) {
        return lw::apply(lw::affine(0.5f, 0), lw::view(codes, mu_law{}), lw::view(out, mu_law{}));
      },
      [&](auto& out) {
        for (std::size_t i = 0; i < codes.size(); ++i) {
          out[i] = mu_law::encode(mu_law::decode(codes[i]) / 2);
        }
      });
  return decoded && halved;
}
