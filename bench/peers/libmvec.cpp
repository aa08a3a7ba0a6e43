// glibc's vector functions. A compiler calls them only under -ffast-math, so to keep the flags
// equal they are called here by their names in the vector function ABI.
#include "peers/peer.hpp"
#include "peers/registers.hpp"

#if defined(__AVX512F__)
#define VECTOR_ABI(name) __asm__("_ZGVeN16v_" name)
#elif defined(__AVX2__)
#define VECTOR_ABI(name) __asm__("_ZGVdN8v_" name)
#elif defined(__SSE2__)
#define VECTOR_ABI(name) __asm__("_ZGVbN4v_" name)
#else
#define VECTOR_ABI(name) __asm__("_ZGVnN4v_" name) __attribute__((aarch64_vector_pcs))
#endif

namespace bench {

floats vector_exp(floats) VECTOR_ABI("expf");
floats vector_log(floats) VECTOR_ABI("logf");
floats vector_sin(floats) VECTOR_ABI("sinf");
floats vector_cos(floats) VECTOR_ABI("cosf");

namespace {

const peer libmvec{"libmvec",
                   role::peer,
                   {
                       {"exp", each_register<vector_exp>},
                       {"log", each_register<vector_log>},
                       {"sin", each_register<vector_sin>},
                       {"cos", each_register<vector_cos>},
                   }};

}  // namespace
}  // namespace bench
