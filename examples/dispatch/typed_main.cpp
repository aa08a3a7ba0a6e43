// One x86-64 binary whose typed calls use SSE2, AVX2 or AVX-512, picked at start-up. CMakeLists.txt
// builds it, and this file has no -m flags.
#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <numeric>
#include <vector>

#include "typed.hpp"
#include "widest.hpp"

namespace lw = lanewise;

int main() {
  biased_relu* const run = widest(run_sse2, run_avx2, run_avx512);

  std::vector<float> x(1000);
  std::vector<float> bias(100);
  std::vector<float> y(x.size());
  std::iota(x.begin(), x.end(), -500.0F);
  std::iota(bias.begin(), bias.end(), 0.5F);

  const char* backend = "";
  const lw::status result =
      run(lw::view(x, {10, 100}), lw::view(bias), lw::view(y, {10, 100}), backend);
  if (!result.ok()) {
    std::puts(result.message().c_str());
    return 1;
  }

  for (std::size_t i = 0; i < x.size(); ++i) {
    if (y[i] != std::max(x[i] + bias[i % 100], 0.0F)) return 1;
  }
  std::printf("ran on %s\n", backend);
}
