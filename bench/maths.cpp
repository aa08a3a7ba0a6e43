// maths/: each float32 op in the first-level cache, where arithmetic sets the speed.
#include "harness/float_contest.hpp"
#include "ours/float_ops.hpp"

namespace bench {
namespace {

constexpr std::size_t elements = 4096;

// Two loops that wait on the same divider differ by noise alone, so level means within 2%.
constexpr double level = 0.98;

contest transcendental(const std::string& op) {
  const auto unless_cos = [&](std::optional<double> goal) {
    return op == "cos" ? std::nullopt : goal;
  };
  contest c = float_contest(op, elements, false);
  c.targets = {
      against_best_peer_within(1, "lanewise", wide_x86(op == "log" ? 1.4 : 1.5)),
      against("lanewise", "SLEEF u10", unless_cos(wide_x86(1.2))),
      against_best_peer("lanewise fast", wide_x86(0.95, 1.1)),
  };
  if (backend_name() == "sse2")
    c.targets.push_back(against("lanewise", "libm loop", unless_cos(1)));
  return c;
}

contest elementary(const std::string& op) {
  contest c = float_contest(op, elements, false);
  c.targets = {against("lanewise", "SLEEF u10", wide_x86(1.5)),
               against_best_peer_within(1, "lanewise", std::nullopt)};
  if (op == "tanh" || op == "erf")
    c.targets.push_back(against("lanewise", "libmvec", wide_x86(level)));
  if (op == "tanh") c.targets.push_back(against_best_peer("lanewise fast", wide_x86(0.9)));
  return c;
}

// The rivals are the obvious formulas, which lose a tail.
contest logistic(const std::string& op) {
  contest c = float_contest(op, elements, false);
  c.targets = {against("lanewise", "SLEEF formula", wide_x86(1.1))};
  if (op != "softplus")
    c.targets.push_back(against("lanewise fast", "SLEEF formula", wide_x86(1.3)));
  return c;
}

contest gelu(const std::string& op) {
  contest c = float_contest(op, elements, false);
  c.targets = {against("lanewise", "libmvec formula", wide_x86(level)),
               against("lanewise", "oneDNN", std::nullopt)};
  return c;
}

contest root(const std::string& op) {
  contest c = float_contest(op, elements, false);
  c.targets = {
      op == "sqrt" ? against("lanewise", "hardware sqrt", wide_x86(level))
                   : against("lanewise", "hardware 1/sqrt", wide_x86(1.2)),
      against_best_peer_within(3, "lanewise fast", wide_x86(level)),
  };
  return c;
}

contest sign_change(const std::string& op) {
  contest c = float_contest(op, elements, true);
  c.targets = {against("lanewise", "memcpy", wide_x86(0.9))};
  return c;
}

// Our time includes building and validating both views.
contest short_call() {
  contest c = float_contest("exp", 16, false);
  c.targets = {against("lanewise", "libm loop", wide_x86(1.0))};
  return c;
}

void add_maths(suite& all) {
  const auto add = [&](contest (*prepare)(const std::string&), const std::string& op) {
    all.push_back({"maths/" + op, [=] { return prepare(op); }});
  };
  for (const char* op : {"exp", "log", "sin", "cos"}) add(transcendental, op);
  for (const char* op : {"exp2", "expm1", "log2", "log10", "log1p", "tanh", "erf"}) {
    add(elementary, op);
  }
  for (const char* op : {"sigmoid", "silu", "softplus"}) add(logistic, op);
  for (const char* op : {"gelu", "gelu_tanh"}) add(gelu, op);
  for (const char* op : {"sqrt", "rsqrt"}) add(root, op);
  for (const char* op : {"abs", "neg"}) add(sign_change, op);
  all.push_back({"call/exp", short_call});
}

const group maths_group{add_maths};

}  // namespace
}  // namespace bench
