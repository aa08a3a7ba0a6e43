// MKL's vector math in its high-accuracy mode, which is within 1 ULP. It picks its instruction set
// at run time: for AVX2 on a CPU with AVX-512, set MKL_ENABLE_INSTRUCTIONS=AVX2.
#include "peers/peer.hpp"

#include <mkl_vml.h>

namespace bench {
namespace {

template <auto Function>
void whole_array(const float* in, float* out, std::size_t count) {
  Function(static_cast<MKL_INT>(count), in, out, VML_HA | VML_ERRMODE_IGNORE);
}

const peer mkl{"MKL VML_HA",
               role::peer,
               {
                   {"sqrt", whole_array<vmsSqrt>},
                   {"rsqrt", whole_array<vmsInvSqrt>},
                   {"exp", whole_array<vmsExp>},
                   {"log", whole_array<vmsLn>},
                   {"sin", whole_array<vmsSin>},
                   {"cos", whole_array<vmsCos>},
                   {"exp2", whole_array<vmsExp2>},
                   {"expm1", whole_array<vmsExpm1>},
                   {"log2", whole_array<vmsLog2>},
                   {"log10", whole_array<vmsLog10>},
                   {"log1p", whole_array<vmsLog1p>},
                   {"tanh", whole_array<vmsTanh>},
                   {"erf", whole_array<vmsErf>},
               }};

}  // namespace
}  // namespace bench
