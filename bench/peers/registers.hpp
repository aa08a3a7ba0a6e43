// The loop for peers that offer a function of one register.
#pragma once

#include <cstddef>
#include <cstring>

#if defined(__SSE2__)
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

namespace bench {

// As wide as lanewise's own under the same flags.
#if defined(__AVX512F__)
using floats = __m512;
#elif defined(__AVX2__)
using floats = __m256;
#elif defined(__SSE2__)
using floats = __m128;
#else
using floats = float32x4_t;
#endif

template <auto Function>
void each_register(const float* in, float* out, std::size_t count) {
  for (std::size_t i = 0; i < count; i += sizeof(floats) / sizeof(float)) {
    floats x;
    std::memcpy(&x, in + i, sizeof x);
    const floats y = Function(x);
    std::memcpy(out + i, &y, sizeof y);
  }
}

}  // namespace bench
