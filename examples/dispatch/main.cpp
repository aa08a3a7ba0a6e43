// One x86-64 binary whose workloads use SSE2, AVX2 or AVX-512, picked at start-up. meson.build
// builds it, and this file has no -m flags.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <span>
#include <vector>

#include "layer.hpp"
#include "widest.hpp"

namespace lw = lanewise;

int main() {
  layer_factory* const make_layer = widest(make_layer_sse2, make_layer_avx2, make_layer_avx512);

  std::vector<std::int16_t> x(1000);
  std::iota(x.begin(), x.end(), std::int16_t{0});
  std::vector<float> y(x.size());

  const lw::any_workload layer =
      make_layer(lw::unary_op::sqrt, {lw::data_type::int16, {1000}, lw::quantization{0.25F, 0}},
                 {lw::data_type::float32, {1000}});
  const lw::status result =
      layer.execute(std::as_bytes(std::span{x}), std::as_writable_bytes(std::span{y}));
  if (!result.ok()) {
    std::puts(result.message().c_str());
    return 1;
  }

  for (std::size_t i = 0; i < x.size(); ++i) {
    if (y[i] != std::sqrt(0.25F * static_cast<float>(x[i]))) return 1;
  }
  std::printf("ran on %s\n", layer.backend());
}
