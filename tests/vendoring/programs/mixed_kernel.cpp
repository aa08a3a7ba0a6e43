#include <cstdint>

#include "mixed.hpp"

namespace lw = lanewise;

// out = sqrt(exp(log(in reversed))), by way of the table, half float and strided paths.
lw::status RUN(lw::tensor_view<const float> in, lw::tensor_view<float> out, const char*& backend) {
  backend = lw::native::name;
  static std::uint8_t bytes[1000];
  static lw::float16 halves[1000];
  const auto quantized = lw::view(&bytes[0], in.shape(), lw::quantization{1.0F, 0});
  const auto half = lw::view(&halves[0], in.shape());
  lw::status result = lw::copy(lw::slice(in, {lw::range{{}, {}, -1}}), quantized);
  result.update(lw::apply(lw::log | lw::exp, quantized, half));
  result.update(lw::apply(lw::sqrt | lw::clamp(0.0F, 100.0F), half, out));
  return result;
}
