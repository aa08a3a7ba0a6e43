// The vector square root and divide instructions of x86-64 and AArch64, in a bare loop.
#include "peers/peer.hpp"
#include "peers/quiet_intrinsics.hpp"
#include "peers/registers.hpp"

namespace bench {
namespace {

floats vector_root(floats x) {
#if defined(__AVX512F__)
  return _mm512_sqrt_ps(x);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(x);
#elif defined(__SSE2__)
  return _mm_sqrt_ps(x);
#else
  return vsqrtq_f32(x);
#endif
}

floats reciprocal_root(floats x) { return 1.0F / vector_root(x); }

const peer square_root{"hardware sqrt", role::yardstick, {{"sqrt", each_register<vector_root>}}};
const peer divided{"hardware 1/sqrt", role::yardstick, {{"rsqrt", each_register<reciprocal_root>}}};

}  // namespace
}  // namespace bench
