// Runs the kernels named on the command line, and prints the back end that each one used.
#include <cstdio>
#include <cstring>

#include "mixed.hpp"

namespace lw = lanewise;

namespace {

bool check(mixed_kernel* kernel) {
  constexpr int count = 1000;
  static float in[count];
  static float out[count];
  for (int i = 0; i < count; ++i) {
    const int root = 1 + i % 15;
    in[count - 1 - i] = static_cast<float>(root * root);
    out[i] = 0;
  }
  const char* backend = "";
  if (!kernel(lw::view(&in[0], {count}), lw::view(&out[0], {count}), backend).ok()) return false;
  for (int i = 0; i < count; ++i) {
    if (out[i] != static_cast<float>(1 + i % 15)) return false;
  }
  std::puts(backend);

  const lw::status error = kernel(lw::view(&in[0], {count}), lw::view(&out[0], {37}), backend);
  return !error.ok() && std::strstr(error.message().c_str(), "37") != nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const bool passed = (std::strcmp(argv[i], "sse2") == 0 && check(run_sse2)) ||
                        (std::strcmp(argv[i], "avx2") == 0 && check(run_avx2)) ||
                        (std::strcmp(argv[i], "avx512") == 0 && check(run_avx512));
    if (!passed) return 1;
  }
}
