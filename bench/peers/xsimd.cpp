// xsimd's own mathematics, on its default architecture. Its rsqrt is a raw estimate of 8 to 14
// bits, so 1/sqrt stands for it.
#include "peers/peer.hpp"
#include "peers/quiet_intrinsics.hpp"

#include <xsimd/xsimd.hpp>

namespace bench {
namespace {

using batch = xsimd::batch<float>;

// Flattened, so that the function is inlined and its constants can stay in registers.
template <auto Function>
[[gnu::flatten]] void each_batch(const float* in, float* out, std::size_t count) {
  for (std::size_t i = 0; i < count; i += batch::size) {
    Function(batch::load_unaligned(in + i)).store_unaligned(out + i);
  }
}

const peer batches{"xsimd",
                   role::peer,
                   {
                       {"abs", each_batch<[](batch x) { return xsimd::abs(x); }>},
                       {"neg", each_batch<[](batch x) { return -x; }>},
                       {"sqrt", each_batch<[](batch x) { return xsimd::sqrt(x); }>},
                       {"rsqrt", each_batch<[](batch x) { return 1.0F / xsimd::sqrt(x); }>},
                       {"exp", each_batch<[](batch x) { return xsimd::exp(x); }>},
                       {"log", each_batch<[](batch x) { return xsimd::log(x); }>},
                       {"sin", each_batch<[](batch x) { return xsimd::sin(x); }>},
                       {"cos", each_batch<[](batch x) { return xsimd::cos(x); }>},
                       {"tanh", each_batch<[](batch x) { return xsimd::tanh(x); }>},
                       {"erf", each_batch<[](batch x) { return xsimd::erf(x); }>},
                       {"expm1", each_batch<[](batch x) { return xsimd::expm1(x); }>},
                       {"log1p", each_batch<[](batch x) { return xsimd::log1p(x); }>},
                       {"exp2", each_batch<[](batch x) { return xsimd::exp2(x); }>},
                       {"log2", each_batch<[](batch x) { return xsimd::log2(x); }>},
                       {"log10", each_batch<[](batch x) { return xsimd::log10(x); }>},
                   }};

}  // namespace
}  // namespace bench
