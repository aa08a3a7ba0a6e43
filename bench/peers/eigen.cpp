// Eigen's array expressions, over mapped memory.
#include "peers/peer.hpp"
#include "peers/quiet_intrinsics.hpp"

#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>

namespace bench {
namespace {

using input = Eigen::Map<const Eigen::ArrayXf>;
using output = Eigen::Map<Eigen::ArrayXf>;

// Flattened, or GCC would call sin and cos once for each packet.
template <auto Expression>
[[gnu::flatten]] void assign(const float* in, float* out, std::size_t count) {
  const auto size = static_cast<Eigen::Index>(count);
  output(out, size) = Expression(input(in, size));
}

const peer eigen{"Eigen",
                 role::peer,
                 {
                     {"abs", assign<[](const input& x) { return x.abs(); }>},
                     {"neg", assign<[](const input& x) { return -x; }>},
                     {"sqrt", assign<[](const input& x) { return x.sqrt(); }>},
                     {"rsqrt", assign<[](const input& x) { return x.rsqrt(); }>},
                     {"exp", assign<[](const input& x) { return x.exp(); }>},
                     {"log", assign<[](const input& x) { return x.log(); }>},
                     {"sin", assign<[](const input& x) { return x.sin(); }>},
                     {"cos", assign<[](const input& x) { return x.cos(); }>},
                     {"tanh", assign<[](const input& x) { return x.tanh(); }>},
                     {"erf", assign<[](const input& x) { return x.erf(); }>},
                     {"sigmoid", assign<[](const input& x) { return x.logistic(); }>},
                     {"expm1", assign<[](const input& x) { return x.expm1(); }>},
                     {"log1p", assign<[](const input& x) { return x.log1p(); }>},
                     {"log2", assign<[](const input& x) { return x.log2(); }>},
                 }};

}  // namespace
}  // namespace bench
