#include "reductions/loops.hpp"

#include <cmath>

// No inline function of the standard library, which other files might then get with these flags.
namespace bench::loops {

void sum(const float* __restrict x, float* __restrict out, extents size) {
  for (std::size_t row = 0; row < size.rows; ++row, x += size.columns) {
    float total = 0;
    for (std::size_t i = 0; i < size.columns; ++i) total += x[i];
    out[row] = total;
  }
}

void maximum(const float* __restrict x, float* __restrict out, extents size) {
  for (std::size_t row = 0; row < size.rows; ++row, x += size.columns) {
    float best = x[0];
    for (std::size_t i = 0; i < size.columns; ++i) best = x[i] > best ? x[i] : best;
    out[row] = best;
  }
}

void argmax(const float* __restrict x, std::int32_t* __restrict out, extents size) {
  for (std::size_t row = 0; row < size.rows; ++row, x += size.columns) {
    float best = x[0];
    std::int32_t place = 0;
    for (std::size_t i = 0; i < size.columns; ++i) {
      if (x[i] <= best) continue;
      best = x[i];
      place = static_cast<std::int32_t>(i);
    }
    out[row] = place;
  }
}

void softmax(const float* __restrict x, float* __restrict out, extents size) {
  for (std::size_t row = 0; row < size.rows; ++row, x += size.columns, out += size.columns) {
    float best = x[0];
    float total = 0;
    for (std::size_t i = 0; i < size.columns; ++i) best = x[i] > best ? x[i] : best;
    for (std::size_t i = 0; i < size.columns; ++i) total += out[i] = expf(x[i] - best);
    for (std::size_t i = 0; i < size.columns; ++i) out[i] /= total;
  }
}

void rms_norm(const float* __restrict x, const float* __restrict weight, float* __restrict out,
              extents size) {
  for (std::size_t row = 0; row < size.rows; ++row, x += size.columns, out += size.columns) {
    float total = 0;
    for (std::size_t i = 0; i < size.columns; ++i) total += x[i] * x[i];
    const float scale = 1 / sqrtf(total / static_cast<float>(size.columns) + 1e-5f);
    for (std::size_t i = 0; i < size.columns; ++i) out[i] = x[i] * scale * weight[i];
  }
}

void layer_norm(const float* __restrict x, const float* __restrict weight,
                const float* __restrict bias, float* __restrict out, extents size) {
  const auto length = static_cast<float>(size.columns);
  for (std::size_t row = 0; row < size.rows; ++row, x += size.columns, out += size.columns) {
    float total = 0;
    float squares = 0;
    for (std::size_t i = 0; i < size.columns; ++i) total += x[i];
    const float mean = total / length;
    for (std::size_t i = 0; i < size.columns; ++i) squares += (x[i] - mean) * (x[i] - mean);
    const float scale = 1 / sqrtf(squares / length + 1e-5f);
    for (std::size_t i = 0; i < size.columns; ++i)
      out[i] = (x[i] - mean) * scale * weight[i] + bias[i];
  }
}

void matrix_times_vector(const float* __restrict matrix, const float* __restrict x,
                         float* __restrict out, extents size) {
  for (std::size_t row = 0; row < size.rows; ++row, matrix += size.columns) {
    float total = 0;
    for (std::size_t i = 0; i < size.columns; ++i) total += matrix[i] * x[i];
    out[row] = total;
  }
}

void column_mean(const float* __restrict x, float* __restrict out, extents size) {
  for (std::size_t i = 0; i < size.columns; ++i) out[i] = 0;
  for (std::size_t row = 0; row < size.rows; ++row) {
    for (std::size_t i = 0; i < size.columns; ++i) out[i] += x[row * size.columns + i];
  }
  for (std::size_t i = 0; i < size.columns; ++i) out[i] /= static_cast<float>(size.rows);
}

void column_softmax(const float* __restrict x, float* __restrict out, float* __restrict spare,
                    extents size) {
  const std::size_t n = size.columns;
  float* const best = spare;
  float* const totals = spare + n;
  for (std::size_t i = 0; i < n; ++i) best[i] = x[i];
  for (std::size_t i = 0; i < n; ++i) totals[i] = 0;
  for (std::size_t row = 1; row < size.rows; ++row) {
    for (std::size_t i = 0; i < n; ++i)
      best[i] = x[row * n + i] > best[i] ? x[row * n + i] : best[i];
  }
  for (std::size_t row = 0; row < size.rows; ++row) {
    for (std::size_t i = 0; i < n; ++i)
      totals[i] += out[row * n + i] = expf(x[row * n + i] - best[i]);
  }
  for (std::size_t i = 0; i < n; ++i) totals[i] = 1 / totals[i];
  for (std::size_t row = 0; row < size.rows; ++row) {
    for (std::size_t i = 0; i < n; ++i) out[row * n + i] *= totals[i];
  }
}

// Several runs of addresses at once are quicker than one.
std::uint64_t read(const std::uint64_t* words, std::size_t count) {
  const std::size_t eighth = count / 8;
  std::uint64_t all = 0;
  for (std::size_t i = 0; i < eighth; ++i) {
    for (std::size_t run = 0; run < 8; ++run) all ^= words[run * eighth + i];
  }
  return all;
}

}  // namespace bench::loops
