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

// These came later than the first four.
#if __GLIBC_PREREQ(2, 40) || (defined(__x86_64__) && __GLIBC_PREREQ(2, 35))
#define HAVE_LATER_FUNCTIONS
floats vector_tanh(floats) VECTOR_ABI("tanhf");
floats vector_erf(floats) VECTOR_ABI("erff");
floats vector_expm1(floats) VECTOR_ABI("expm1f");
floats vector_log1p(floats) VECTOR_ABI("log1pf");
floats vector_exp2(floats) VECTOR_ABI("exp2f");
floats vector_log2(floats) VECTOR_ABI("log2f");
floats vector_log10(floats) VECTOR_ABI("log10f");
#endif

namespace {

const peer libmvec{"libmvec",
                   role::peer,
                   {
                       {"exp", each_register<vector_exp>},
                       {"log", each_register<vector_log>},
                       {"sin", each_register<vector_sin>},
                       {"cos", each_register<vector_cos>},
                   }};

#if defined(HAVE_LATER_FUNCTIONS)
const peer later{"libmvec",
                 role::peer,
                 {
                     {"tanh", each_register<vector_tanh>},
                     {"erf", each_register<vector_erf>},
                     {"expm1", each_register<vector_expm1>},
                     {"log1p", each_register<vector_log1p>},
                     {"exp2", each_register<vector_exp2>},
                     {"log2", each_register<vector_log2>},
                     {"log10", each_register<vector_log10>},
                 }};

floats gelu(floats x) { return 0.5F * x * (1.0F + vector_erf(x * 0.70710678F)); }
floats gelu_tanh(floats x) {
  return 0.5F * x * (1.0F + vector_tanh(x * (0.79788456F + 0.035677408F * x * x)));
}

const peer libmvec_formulas{
    "libmvec formula",
    role::peer,
    {{"gelu", each_register<gelu>}, {"gelu_tanh", each_register<gelu_tanh>}}};
#endif

}  // namespace
}  // namespace bench
