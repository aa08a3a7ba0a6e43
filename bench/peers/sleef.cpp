// SLEEF's 1-ULP and 3.5-ULP functions. On x86 they are named with their instruction set, which
// spares them the run-time dispatcher.
#include "peers/peer.hpp"
#include "peers/registers.hpp"

#include <sleef.h>

#if defined(__AVX512F__)
#define SLEEF(op, accuracy) Sleef_##op##f16_##accuracy##avx512f
#elif defined(__AVX2__)
#define SLEEF(op, accuracy) Sleef_##op##f8_##accuracy##avx2
#elif defined(__SSE2__)
#define SLEEF(op, accuracy) Sleef_##op##f4_##accuracy##sse2
#else
#define SLEEF(op, accuracy) Sleef_##op##f4_##accuracy
#endif
#define SLEEF_KERNEL(op, accuracy) each_register<SLEEF(op, accuracy)>

namespace bench {
namespace {

const peer u10{"SLEEF u10",
               role::peer,
               {
                   {"exp", SLEEF_KERNEL(exp, u10)},
                   {"log", SLEEF_KERNEL(log, u10)},
                   {"sin", SLEEF_KERNEL(sin, u10)},
                   {"cos", SLEEF_KERNEL(cos, u10)},
                   {"tanh", SLEEF_KERNEL(tanh, u10)},
                   {"erf", SLEEF_KERNEL(erf, u10)},
                   {"expm1", SLEEF_KERNEL(expm1, u10)},
                   {"log1p", SLEEF_KERNEL(log1p, u10)},
                   {"exp2", SLEEF_KERNEL(exp2, u10)},
                   {"log2", SLEEF_KERNEL(log2, u10)},
                   {"log10", SLEEF_KERNEL(log10, u10)},
               }};

const peer u35{"SLEEF u35",
               role::peer,
               {
                   {"sqrt", SLEEF_KERNEL(sqrt, u35)},
                   {"log", SLEEF_KERNEL(log, u35)},
                   {"sin", SLEEF_KERNEL(sin, u35)},
                   {"cos", SLEEF_KERNEL(cos, u35)},
                   {"tanh", SLEEF_KERNEL(tanh, u35)},
                   {"exp2", SLEEF_KERNEL(exp2, u35)},
                   {"log2", SLEEF_KERNEL(log2, u35)},
               }};

floats sigmoid(floats x) { return 1.0F / (1.0F + SLEEF(exp, u10)(-x)); }
floats silu(floats x) { return x / (1.0F + SLEEF(exp, u10)(-x)); }
floats softplus(floats x) { return SLEEF(log1p, u10)(SLEEF(exp, u10)(x)); }

const peer sleef_formulas{"SLEEF formula",
                          role::peer,
                          {
                              {"sigmoid", each_register<sigmoid>},
                              {"silu", each_register<silu>},
                              {"softplus", each_register<softplus>},
                          }};

}  // namespace
}  // namespace bench
