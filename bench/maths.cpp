// maths/: each float32 op in the first-level cache, where arithmetic sets the speed.
#include "harness/float_contest.hpp"
#include "ours/float_ops.hpp"

#include <algorithm>

namespace bench {
namespace {

// The fastest peer that is as exact as we are, and the fastest of all, which may be far off.
contest function_of(const std::string& op) {
  contest c = float_contest(op, in_l1_cache, false);
  c.comparisons = {against_best_peer_within(1, "lanewise"), against_best_peer("lanewise")};
  if (std::ranges::count(c.contenders, "lanewise fast", &contender::name) != 0)
    c.comparisons.push_back(against_best_peer("lanewise fast"));
  return c;
}

contest sign_change(const std::string& op) {
  contest c = float_contest(op, in_l1_cache, true);
  c.comparisons = {against("lanewise", "memcpy")};
  return c;
}

// Our time includes building and validating both views.
contest short_call() {
  contest c = float_contest("exp", 16, false);
  c.comparisons = {against("lanewise", "libm loop")};
  return c;
}

void add_maths(suite& all) {
  const auto add = [&](contest (*prepare)(const std::string&), const std::string& op) {
    all.push_back({"maths/" + op, [=] { return prepare(op); }});
  };
  for (const char* op :
       {"exp", "log", "sin", "cos", "exp2", "expm1", "log2", "log10", "log1p", "tanh", "erf",
        "sigmoid", "silu", "softplus", "gelu", "gelu_tanh", "sqrt", "rsqrt"}) {
    add(function_of, op);
  }
  for (const char* op : {"abs", "neg"}) add(sign_change, op);
  all.push_back({"call/exp", short_call});
}

const group maths_group{add_maths};

}  // namespace
}  // namespace bench
