// SLEEF's 1-ULP functions that are not of one float. Counts are multiples of 16.
#pragma once

#include <cstddef>
#include <string_view>

namespace bench {

using double_kernel = void (*)(const double* in, double* out, std::size_t count);

// Null if SLEEF lacks the op.
double_kernel sleef_u10(std::string_view op);

void sleef_pow(const float* x, const float* y, float* out, std::size_t count);

}  // namespace bench
