// maths/pow: float32 in the first-level cache.
#include "build_info.hpp"
#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "ours/require.hpp"
#include "support/ulp.hpp"

#if BENCH_HAVE_SLEEF
#include "peers/sleef_doubles.hpp"
#endif

#include <cmath>

namespace bench {
namespace {

namespace lw = lanewise;

contest power() {
  constexpr std::size_t elements = 4096;
  const auto x = uniform<float>(elements, 0.001f, 10);
  const auto y = uniform<float>(elements, -10, 10);
  const buffer<float> out(elements);
  contest c{"float32, " + with_commas(elements) + " elements", elements, out.bytes()};
  c.add("lanewise", role::ours, [=] {
     require(lw::apply(lw::pow, lw::view(x.data(), {elements}), lw::view(y.data(), {elements}),
                       lw::view(out.data(), {elements})));
   }).check = [=] {
    return holds_throughout(elements, [&](std::size_t i) {
      return support::ulp_distance(out[i], std::pow(double{x[i]}, double{y[i]})) <= 1;
    });
  };
  c.add("libm loop", role::yardstick, [=] {
    for (std::size_t i = 0; i < elements; ++i) out[i] = std::pow(x[i], y[i]);
  });
#if BENCH_HAVE_SLEEF
  c.add("SLEEF u10", role::peer, [=] { sleef_pow(x.data(), y.data(), out.data(), elements); });
  c.targets = {against("lanewise", "SLEEF u10", wide_x86(1.5))};
#endif
  return c;
}

const group pow_group{[](suite& all) { all.push_back({"maths/pow", power}); }};

}  // namespace
}  // namespace bench
