// Firmware with one call, or with twenty of different kinds, to measure the code that they take.
#include <lanewise/lanewise.hpp>

#include <cstdint>

namespace lw = lanewise;

struct buffers {
  float* x;
  float* y;
  std::int8_t* codes;
  std::int16_t* samples;
  int rows;
  int columns;
  float scale;
};

// Nothing about these is known at compile time.
buffers given;

int main() {
  const auto [x, y, codes, samples, rows, columns, scale] = given;
  const auto in = lw::view(x, {rows, columns});
  const auto out = lw::view(y, {rows, columns});
  lw::status result = lw::apply(lw::exp, in, out);
#ifndef ONE_CALL
  const auto row = lw::view(x, {columns});
  const auto column = lw::view(y, {rows, 1});
  const auto bytes = lw::view(codes, {rows, columns}, lw::quantization{scale, 3});
  const auto shorts = lw::view(samples, {rows, columns});
  result.update(lw::apply(lw::log, in, out));
  result.update(lw::apply(lw::sqrt, in, out));
  result.update(lw::apply(lw::tanh, in, out));
  result.update(lw::apply(lw::sigmoid, in, out));
  result.update(lw::apply(lw::relu, in, out));
  result.update(lw::apply(lw::clamp(0, 6), in, out));
  result.update(lw::apply(lw::abs | lw::affine(scale, 1), in, out));
  result.update(lw::apply(lw::add, in, row, out));
  result.update(lw::apply(lw::mul, in, row, out));
  result.update(lw::apply(lw::add, bytes, bytes, bytes));
  result.update(lw::apply(lw::hard_swish, bytes, bytes));
  result.update(lw::copy(in, bytes));
  result.update(lw::copy(bytes, out));
  result.update(lw::copy(shorts, out));
  result.update(lw::copy(lw::permute(in, {1, 0}), out));
  result.update(lw::fill(out, scale));
  result.update(lw::reduce(lw::sum, in, column));
  result.update(lw::reduce(lw::maximum, in, column));
  result.update(lw::softmax(in, out));
#endif
  return result.ok() ? 0 : 1;
}
