// Quantizes a matrix to int8 with a scale for each row, which reduce finds.
#include <lanewise/lanewise.hpp>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace lw = lanewise;

int main() {
  constexpr std::size_t rows = 6, columns = 300;
  std::vector<float> weights(rows * columns);  // the first row is all 0
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::size_t row = i / columns;
    weights[i] = std::sin(static_cast<float>(i)) * static_cast<float>(row * row);
  }
  std::vector<std::int8_t> bytes(rows * columns);
  std::vector<float> scales(rows), errors(rows);
  const auto x = lw::view(weights, {rows, columns});

  // The largest magnitude of a row becomes 127. A scale must not be 0.
  const auto step = [](auto v) { return lw::maximum(lw::abs(v) / 127, 1e-30f); };
  lw::status s = lw::reduce(lw::maximum, step, x, lw::view(scales, {rows, 1}));
  const auto q = lw::view(bytes, {rows, columns}, lw::per_axis{0, scales});
  s.update(lw::copy(x, q));

  // The worst error of each row, with no dequantized copy.
  s.update(lw::reduce(lw::maximum, lw::sub | lw::abs, x, q, lw::view(errors, {rows, 1})));
  if (!s.ok()) return std::puts(s.message().c_str()), 1;

  bool as_expected = true;
  for (std::size_t row = 0; row < rows; ++row) {
    std::printf("row %zu: scale %-12g worst error %g\n", row, double{scales[row]},
                double{errors[row]});
    as_expected &= errors[row] <= 0.501f * scales[row] &&
                   std::abs(127 * scales[row] - static_cast<float>(row * row)) < 0.01f;
  }
  return as_expected ? 0 : 1;
}
