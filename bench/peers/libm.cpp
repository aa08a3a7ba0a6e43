// The loop that a program has before it takes on any library.
#include "peers/peer.hpp"

#include <cmath>

namespace bench {
namespace {

template <auto Function>
void each_float(const float* in, float* out, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) out[i] = Function(in[i]);
}

const peer libm{"libm loop",
                role::yardstick,
                {
                    {"abs", each_float<[](float x) { return std::abs(x); }>},
                    {"neg", each_float<[](float x) { return -x; }>},
                    {"sqrt", each_float<[](float x) { return std::sqrt(x); }>},
                    {"rsqrt", each_float<[](float x) { return 1.0F / std::sqrt(x); }>},
                    {"exp", each_float<[](float x) { return std::exp(x); }>},
                    {"log", each_float<[](float x) { return std::log(x); }>},
                    {"sin", each_float<[](float x) { return std::sin(x); }>},
                    {"cos", each_float<[](float x) { return std::cos(x); }>},
                    {"tanh", each_float<[](float x) { return std::tanh(x); }>},
                    {"erf", each_float<[](float x) { return std::erf(x); }>},
                    {"expm1", each_float<[](float x) { return std::expm1(x); }>},
                    {"log1p", each_float<[](float x) { return std::log1p(x); }>},
                    {"exp2", each_float<[](float x) { return std::exp2(x); }>},
                    {"log2", each_float<[](float x) { return std::log2(x); }>},
                    {"log10", each_float<[](float x) { return std::log10(x); }>},
                }};

}  // namespace
}  // namespace bench
