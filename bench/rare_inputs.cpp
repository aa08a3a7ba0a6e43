// rare/: inputs that leave an op's straight path, beside ordinary ones.
#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "ours/float_ops.hpp"
#include "support/ulp.hpp"

#include <cmath>
#include <random>
#include <string>

namespace bench {
namespace {

// A share of the inputs, in random places, are replaced by rare(input).
contest with_rare_inputs(const std::string& name, const std::string& what, double share,
                         float (*rare)(float)) {
  const float_op op = *find_float_op(name);
  const auto ordinary = uniform<float>(in_l1_cache, -10, 10);
  const auto in = uniform<float>(in_l1_cache, -10, 10);
  const buffer<float> out(in_l1_cache);
  std::minstd_rand random{7};
  for (float& x : in.span()) {
    if (std::bernoulli_distribution{share}(random)) x = rare(x);
  }
  contest c{what + ", " + with_commas(in_l1_cache) + " elements", in_l1_cache, out.bytes()};
  c.add("lanewise", role::ours, [=] { op.kernel(in.data(), out.data(), in_l1_cache); }).check =
      [=] {
        return holds_throughout(in_l1_cache, [&](std::size_t i) {
          return support::within_bound(in[i], out[i], op.spec.reference(in[i]), op.spec.max_ulp);
        });
      };
  c.add("ordinary inputs", role::yardstick,
        [=] { op.kernel(ordinary.data(), out.data(), in_l1_cache); });
  c.comparisons = {against("lanewise", "ordinary inputs")};
  return c;
}

void add_rare_inputs(suite& all) {
  const auto add = [&](const std::string& op, const std::string& kind, const std::string& what,
                       double share, float (*rare)(float)) {
    all.push_back(
        {"rare/" + op + "-" + kind, [=] { return with_rare_inputs(op, what, share, rare); }});
  };
  add("exp", "masked", "half are -infinity", 0.5, [](float) { return -INFINITY; });
  for (const char* op : {"sin", "cos"}) {
    add(op, "nan", "half are NaN or infinity", 0.5, [](float x) { return x < 0 ? NAN : INFINITY; });
    add(op, "huge", "all are above 2^17", 1, [](float x) { return 1e6f + 8e4f * x; });
    add(op, "mixed", "half are from 2^17 to 2^117", 0.5,
        [](float x) { return std::exp2(67 + 5 * x); });
  }
}

const group rare_inputs_group{add_rare_inputs};

}  // namespace
}  // namespace bench
