#include "peers/sleef_doubles.hpp"

#include "peers/registers.hpp"

#include <sleef.h>

#if defined(__AVX512F__)
#define SLEEF_DOUBLE(op) Sleef_##op##d8_u10avx512f
#define SLEEF_POW Sleef_powf16_u10avx512f
#elif defined(__AVX2__)
#define SLEEF_DOUBLE(op) Sleef_##op##d4_u10avx2
#define SLEEF_POW Sleef_powf8_u10avx2
#elif defined(__SSE2__)
#define SLEEF_DOUBLE(op) Sleef_##op##d2_u10sse2
#define SLEEF_POW Sleef_powf4_u10sse2
#else
#define SLEEF_DOUBLE(op) Sleef_##op##d2_u10
#define SLEEF_POW Sleef_powf4_u10
#endif

namespace bench {
namespace {

template <auto Function>
void each_register_of_doubles(const double* in, double* out, std::size_t count) {
  for (std::size_t i = 0; i < count; i += sizeof(floats) / sizeof(double)) {
    double __attribute__((vector_size(sizeof(floats)))) x;
    std::memcpy(&x, in + i, sizeof x);
    x = Function(x);
    std::memcpy(out + i, &x, sizeof x);
  }
}

}  // namespace

double_kernel sleef_u10(std::string_view op) {
  if (op == "exp") return each_register_of_doubles<SLEEF_DOUBLE(exp)>;
  if (op == "log") return each_register_of_doubles<SLEEF_DOUBLE(log)>;
  if (op == "sin") return each_register_of_doubles<SLEEF_DOUBLE(sin)>;
  if (op == "cos") return each_register_of_doubles<SLEEF_DOUBLE(cos)>;
  return nullptr;
}

void sleef_pow(const float* x, const float* y, float* out, std::size_t count) {
  for (std::size_t i = 0; i < count; i += sizeof(floats) / sizeof(float)) {
    floats a;
    floats b;
    std::memcpy(&a, x + i, sizeof a);
    std::memcpy(&b, y + i, sizeof b);
    a = SLEEF_POW(a, b);
    std::memcpy(out + i, &a, sizeof a);
  }
}

}  // namespace bench
