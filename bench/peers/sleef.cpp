// SLEEF's 1-ULP and 3.5-ULP functions. On x86 they are named with their instruction set, which
// spares them the run-time dispatcher.
#include "peers/peer.hpp"
#include "peers/registers.hpp"

#include <sleef.h>

#if defined(__AVX512F__)
#define SLEEF_KERNEL(op, accuracy) each_register<Sleef_##op##f16_##accuracy##avx512f>
#elif defined(__AVX2__)
#define SLEEF_KERNEL(op, accuracy) each_register<Sleef_##op##f8_##accuracy##avx2>
#elif defined(__SSE2__)
#define SLEEF_KERNEL(op, accuracy) each_register<Sleef_##op##f4_##accuracy##sse2>
#else
#define SLEEF_KERNEL(op, accuracy) each_register<Sleef_##op##f4_##accuracy>
#endif

namespace bench {
namespace {

const peer u10{"SLEEF u10",
               role::peer,
               {
                   {"exp", SLEEF_KERNEL(exp, u10)},
                   {"log", SLEEF_KERNEL(log, u10)},
                   {"sin", SLEEF_KERNEL(sin, u10)},
                   {"cos", SLEEF_KERNEL(cos, u10)},
               }};

const peer u35{"SLEEF u35",
               role::peer,
               {
                   {"sqrt", SLEEF_KERNEL(sqrt, u35)},
                   {"log", SLEEF_KERNEL(log, u35)},
                   {"sin", SLEEF_KERNEL(sin, u35)},
                   {"cos", SLEEF_KERNEL(cos, u35)},
               }};

}  // namespace
}  // namespace bench
