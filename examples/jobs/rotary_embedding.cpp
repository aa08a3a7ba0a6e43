// Rotary position embedding: elements i and i + 48 of each head are a point in a plane, which is
// turned by an angle that grows with the token's position.
#include "compare.hpp"
#include "jobs.hpp"

#include <utility>

namespace {

constexpr std::size_t pairs = 48;

std::vector<float> angles_of(std::size_t positions) {
  std::vector<float> angles;
  for (std::size_t position = 0; position < positions; ++position) {
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      angles.push_back(static_cast<float>(position) *
                       std::pow(1e-4f, static_cast<float>(pair) / pairs));
    }
  }
  return angles;
}

bool angle_tables() {
  const std::vector<float> angles = angles_of(4096);
  return compare<float>(
      "rotary: sin and cos", 2 * angles.size(), 2e-7f,
      [&](auto& out) {
        const auto tables = lw::view(out, {2, angles.size()});
        return lw::apply([](auto x) { return std::pair{lw::sin(x), lw::cos(x)}; }, lw::view(angles),
                         lw::outputs(lw::index_axis(tables, 0, 0), lw::index_axis(tables, 0, 1)));
      },
      [&](auto& out) {
        for (std::size_t i = 0; i < angles.size(); ++i) {
          const float angle = angles[i];
          out[i] = std::sin(angle);
          out[angles.size() + i] = std::cos(angle);
        }
      });
}

bool rotate() {
  constexpr std::size_t heads = 32, tokens = 128;
  const auto queries = random_values<lw::float16>(heads * tokens * 2 * pairs, -4, 4);
  std::vector<float> cosines, sines;
  for (const float angle : angles_of(tokens)) {
    cosines.push_back(std::cos(angle));
    sines.push_back(std::sin(angle));
  }
  constexpr float float16_step = 0x1p-10f;
  return compare<lw::float16>(
      "rotary: rotate, float16", queries.size(), float16_step,
      [&](auto& out) {
        const auto x = lw::view(queries, {heads, tokens, 2, pairs});
        const auto y = lw::view(out, x.shape());
        // The tables are broadcast over the heads. It would work in place too.
        return lw::apply(
            [](auto a, auto b, auto c, auto s) { return std::pair{a * c - b * s, a * s + b * c}; },
            lw::index_axis(x, 2, 0), lw::index_axis(x, 2, 1), lw::view(cosines, {tokens, pairs}),
            lw::view(sines, {tokens, pairs}),
            lw::outputs(lw::index_axis(y, 2, 0), lw::index_axis(y, 2, 1)));
      },
      [&](auto& out) {
        for (std::size_t row = 0; row < heads * tokens; ++row) {
          for (std::size_t pair = 0; pair < pairs; ++pair) {
            const std::size_t i = row * 2 * pairs + pair;
            const auto a = static_cast<float>(queries[i]);
            const auto b = static_cast<float>(queries[i + pairs]);
            const float c = cosines[row % tokens * pairs + pair];
            const float s = sines[row % tokens * pairs + pair];
            out[i] = lw::float16{a * c - b * s};
            out[i + pairs] = lw::float16{a * s + b * c};
          }
        }
      });
}

}  // namespace

bool rotary_embedding() {
  const bool tabulated = angle_tables();
  return rotate() && tabulated;
}
