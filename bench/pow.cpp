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
  const auto x = uniform<float>(in_l1_cache, 0.001f, 10);
  const auto y = uniform<float>(in_l1_cache, -10, 10);
  const buffer<float> out(in_l1_cache);
  contest c{"float32, " + with_commas(in_l1_cache) + " elements", in_l1_cache, out.bytes()};
  c.add("lanewise", role::ours, [=] {
     require(lw::apply(lw::pow, lw::view(x.data(), {in_l1_cache}),
                       lw::view(y.data(), {in_l1_cache}), lw::view(out.data(), {in_l1_cache})));
   }).check = [=] {
    return holds_throughout(in_l1_cache, [&](std::size_t i) {
      return support::ulp_distance(out[i], std::pow(double{x[i]}, double{y[i]})) <= 1;
    });
  };
  c.add("libm loop", role::yardstick, [=] {
    for (std::size_t i = 0; i < in_l1_cache; ++i) out[i] = std::pow(x[i], y[i]);
  });
#if BENCH_HAVE_SLEEF
  c.add("SLEEF u10", role::peer, [=] { sleef_pow(x.data(), y.data(), out.data(), in_l1_cache); });
  c.comparisons = {against("lanewise", "SLEEF u10")};
#endif
  return c;
}

const group pow_group{[](suite& all) { all.push_back({"maths/pow", power}); }};

}  // namespace
}  // namespace bench
