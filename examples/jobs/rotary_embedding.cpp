// Rotary position embedding needs each head's halves swapped with one negated, and tables of
// sines and cosines.
#include "compare.hpp"
#include "jobs.hpp"

namespace {

bool rotate_half() {
  constexpr std::size_t heads = 32, tokens = 128, size = 96, half = size / 2;
  const auto queries = random_values<lw::float16>(heads * tokens * size, -4, 4);
  return compare<lw::float16>(
      "rotary: rotate half, float16", queries.size(), 0,
      [&](auto& out) {
        const auto x = lw::view(queries, {1, heads, tokens, size});
        const auto y = lw::view(out, x.shape());
        const lw::range lower{0, half}, upper{half, size};
        auto s = lw::apply(lw::neg, lw::slice_axis(x, -1, upper), lw::slice_axis(y, -1, lower));
        s.update(lw::copy(lw::slice_axis(x, -1, lower), lw::slice_axis(y, -1, upper)));
        return s;
      },
      [&](auto& out) {
        for (std::size_t row = 0; row < queries.size(); row += size) {
          for (std::size_t i = row; i < row + half; ++i) {
            out[i] = lw::float16::from_bits(queries[i + half].bits() ^ 0x8000U);
            out[i + half] = queries[i];
          }
        }
      });
}

bool angle_tables() {
  constexpr std::size_t positions = 4096, pairs = 48;
  std::vector<float> angles;
  for (std::size_t position = 0; position < positions; ++position) {
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      angles.push_back(static_cast<float>(position) *
                       std::pow(1e-4f, static_cast<float>(pair) / pairs));
    }
  }
  return compare<float>(
      "rotary: sin and cos", 2 * angles.size(), 2e-7f,
      [&](auto& out) {
        const auto tables = lw::view(out, {2, angles.size()});
        auto s = lw::apply(lw::sin, lw::view(angles), lw::index_axis(tables, 0, 0));
        s.update(lw::apply(lw::cos, lw::view(angles), lw::index_axis(tables, 0, 1)));
        return s;
      },
      [&](auto& out) {
        for (std::size_t i = 0; i < angles.size(); ++i) {
          const float angle = angles[i];
          out[i] = std::sin(angle);
          out[angles.size() + i] = std::cos(angle);
        }
      });
}

}  // namespace

bool rotary_embedding() {
  const bool rotated = rotate_half();
  return angle_tables() && rotated;
}
