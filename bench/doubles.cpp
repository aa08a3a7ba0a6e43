// double/: calls with a double on either side, in the first-level cache.
#include "build_info.hpp"
#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "ours/require.hpp"

#if BENCH_HAVE_SLEEF
#include "peers/sleef_doubles.hpp"
#endif

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

namespace bench {
namespace {

namespace lw = lanewise;

template <class In, class Out, class Function>
[[gnu::noinline]] void plain_loop(const In* __restrict in, Out* __restrict out, std::size_t count,
                                  Function function) {
  for (std::size_t i = 0; i < count; ++i)
    out[i] = static_cast<Out>(function(static_cast<double>(in[i])));
}

template <class In, class Out, class Op, class Function>
contest beside_the_loop(const std::string& what, const buffer<In>& in, const buffer<Out>& out,
                        Op op, Function function) {
  contest c{what + ", " + with_commas(in_l1_cache) + " elements", in_l1_cache, out.bytes()};
  c.add("lanewise", role::ours, [=] {
     require(lw::apply(op, lw::view(in.data(), {in.size()}), lw::view(out.data(), {out.size()})));
   }).check = [=] {
    return holds_throughout(in_l1_cache, [&](std::size_t i) {
      const auto wanted = static_cast<Out>(function(static_cast<double>(in[i])));
      return std::abs(out[i] - wanted) <= 1e-15 * std::max<double>(std::abs(wanted), 1);
    });
  };
  c.add("plain loop", role::yardstick,
        [=] { plain_loop(in.data(), out.data(), in.size(), function); });
  return c;
}

template <class In = double, class Out = double, class Op, class Function>
void add_arithmetic(suite& all, const std::string& name, Op op, Function function) {
  all.push_back({"double/" + name, [=] {
                   contest c = beside_the_loop(name, uniform<In>(in_l1_cache, -10, 10),
                                               buffer<Out>(in_l1_cache), op, function);
                   c.comparisons = {against("lanewise", "plain loop")};
                   return c;
                 }});
}

template <class Op, class Function>
void add_function(suite& all, const std::string& name, float low, Op op, Function function) {
  all.push_back({"double/" + name, [=] {
                   const auto in = uniform<double>(in_l1_cache, low, 10);
                   const buffer<double> out(in_l1_cache);
                   contest c = beside_the_loop(name, in, out, op, function);
                   c.comparisons = {against("lanewise", "plain loop")};
#if BENCH_HAVE_SLEEF
                   if (const double_kernel sleef = sleef_u10(name)) {
                     c.add("SLEEF u10", role::peer,
                           [=] { sleef(in.data(), out.data(), in_l1_cache); });
                     c.comparisons.push_back(against("lanewise", "SLEEF u10"));
                   }
#endif
                   return c;
                 }});
}

void add_doubles(suite& all) {
  const auto same = [](double x) { return x; };
  const auto cubic = [](auto x) { return (x - 1) * (x + 2) * (x - 3); };
  add_arithmetic(all, "affine", lw::affine(0.3, 2), [](double x) { return 0.3 * x + 2; });
  add_arithmetic(all, "clamp", lw::clamp(-1, 6), [](double x) {
    return x < -1 ? -1 : x > 6 ? 6 : x;
  });
  add_arithmetic(all, "cubic", cubic, cubic);
  add_arithmetic<float, double>(all, "from-float32", lw::identity, same);
  add_arithmetic<double, float>(all, "to-float32", lw::identity, same);
  add_arithmetic<std::int16_t, double>(all, "from-int16", lw::affine(0x1p-15, 0),
                                       [](double x) { return x * 0x1p-15; });
  add_function(all, "exp", -10, lw::exp, [](double x) { return std::exp(x); });
  add_function(all, "log", 0.001f, lw::log, [](double x) { return std::log(x); });
  add_function(all, "sin", -10, lw::sin, [](double x) { return std::sin(x); });
  add_function(all, "cos", -10, lw::cos, [](double x) { return std::cos(x); });
  add_function(all, "rsqrt", 0.001f, lw::rsqrt, [](double x) { return 1 / std::sqrt(x); });
}

const group doubles_group{add_doubles};

}  // namespace
}  // namespace bench
