// lanewise-sampled: checks the ops whose inputs are too many to try, against MPFR.
#include "harness/arguments.hpp"
#include "ours/require.hpp"
#include "support/hard_inputs.hpp"

#include <lanewise/lanewise.hpp>

#include <mpfr.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <exception>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

namespace bench {
namespace {

namespace lw = lanewise;

constexpr std::string_view usage = R"(usage: lanewise-sampled [OP...] [--millions N] [--threads N]

Checks pow on pairs of floats, and exp, log, sin, cos and rsqrt on doubles, against MPFR. The
inputs are seeded, and most lie in hard regions. Equal digests at equal counts mean equal results.

  --millions N  of inputs for each op; default: 100 for pow, and 10 for the others
  --threads N   default: one for each core

Exit status: 0 if every error is within 1 ULP, 1 if one is not, 2 if the check could not run.
)";

constexpr std::size_t batch_size = 10000;

class real {
 public:
  real(int precision, double value) {
    mpfr_init2(value_, precision);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  real(const real&) = delete;
  real& operator=(const real&) = delete;
  ~real() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }

 private:
  mpfr_t value_;
};

// In units of T's spacing at the exact value. Infinity counts as the step after the greatest value.
template <class T>
double ulp_error(T result, mpfr_ptr exact) {
  using limits = std::numeric_limits<T>;
  if (std::isnan(result) || mpfr_nan_p(exact)) {
    return std::isnan(result) && mpfr_nan_p(exact) ? 0 : HUGE_VAL;
  }
  if (std::signbit(result) != (mpfr_signbit(exact) != 0)) return HUGE_VAL;
  if (mpfr_zero_p(exact)) return result == 0 ? 0 : HUGE_VAL;
  if (mpfr_inf_p(exact) || mpfr_get_exp(exact) > limits::max_exponent) {
    return std::isinf(result) ? 0 : HUGE_VAL;
  }
  real error{64, static_cast<double>(result)};
  if (std::isinf(result))
    mpfr_set_si_2exp(error, result > 0 ? 1 : -1, limits::max_exponent, MPFR_RNDN);
  mpfr_sub(error, error, exact, MPFR_RNDN);
  const mpfr_exp_t exponent = std::max<mpfr_exp_t>(mpfr_get_exp(exact), limits::min_exponent);
  mpfr_mul_2si(error, error, limits::digits - exponent, MPFR_RNDN);
  return std::abs(mpfr_get_d(error, MPFR_RNDN));
}

struct findings {
  double worst_ulp = 0;
  std::vector<double> worst_input;
  std::uint64_t digest = 0;

  void add(double ulp, std::initializer_list<double> input, double result) {
    if (ulp > worst_ulp) *this = {ulp, input, digest};
    const std::uint64_t bits = std::isnan(result) ? 1 : std::bit_cast<std::uint64_t>(result);
    digest = (digest ^ bits ^ bits >> 32) * 0x100000001b3U;
  }
};

using check = std::function<findings(support::random&)>;

template <class Op>
check double_check(Op op, double (*draw)(support::random&),
                   int (*reference)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](support::random& rng) {
    std::vector<double> inputs(batch_size);
    std::vector<double> results(batch_size);
    for (double& x : inputs) x = draw(rng);
    require(lw::apply(op, lw::view(inputs), lw::view(results)));
    findings found;
    for (std::size_t i = 0; i < batch_size; ++i) {
      real exact{80, inputs[i]};
      reference(exact, exact, MPFR_RNDN);
      found.add(ulp_error(results[i], exact), {inputs[i]}, results[i]);
    }
    return found;
  };
}

// MPFR's own gives +infinity for -0.
int exact_rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  mpfr_sqrt(result, x, rounding);
  return mpfr_ui_div(result, 1, result, rounding);
}

findings check_pow(support::random& rng) {
  std::vector<float> x(batch_size);
  std::vector<float> y(batch_size);
  std::vector<float> results(batch_size);
  for (std::size_t i = 0; i < batch_size; ++i) std::tie(x[i], y[i]) = support::hard_power(rng);
  require(lw::apply(lw::pow, lw::view(x), lw::view(y), lw::view(results)));
  findings found;
  for (std::size_t i = 0; i < batch_size; ++i) {
    real exact{40, x[i]};
    mpfr_pow(exact, exact, real{24, y[i]}, MPFR_RNDN);
    found.add(ulp_error(results[i], exact), {x[i], y[i]}, results[i]);
  }
  return found;
}

// Each batch has its own seed, so the findings do not depend on the threads.
findings run_batches(const check& batch, std::size_t count, std::size_t threads) {
  std::vector<findings> found(count);
  std::atomic<std::size_t> next = 0;
  {
    std::vector<std::jthread> workers;
    while (workers.size() < threads) {
      workers.emplace_back([&] {
        for (std::size_t i = next++; i < count; i = next++) {
          support::random rng{support::random{i}.bits64() * 0x9e3779b97f4a7c15U};
          found[i] = batch(rng);
        }
      });
    }
  }
  findings total = std::ranges::max(found, {}, &findings::worst_ulp);
  total.digest = 0;
  for (const findings& f : found) total.digest += f.digest;
  return total;
}

int run(arguments args) {
  if (args.flag("--help") || args.flag("-h")) {
    std::cout << usage;
    return 0;
  }
  const std::map<std::string, check> checks{
      {"exp", double_check(lw::exp, support::hard_exponent, mpfr_exp)},
      {"log", double_check(lw::log, support::hard_positive, mpfr_log)},
      {"sin", double_check(lw::sin, support::hard_angle, mpfr_sin)},
      {"cos", double_check(lw::cos, support::hard_angle, mpfr_cos)},
      {"rsqrt", double_check(lw::rsqrt, support::hard_positive, exact_rsqrt)},
      {"pow", check_pow},
  };
  const std::size_t millions = args.positive("--millions", 0);
  const std::size_t threads =
      args.positive("--threads", std::max(1U, std::thread::hardware_concurrency()));
  std::vector<std::string> names = args.names();
  if (names.empty()) names = {"exp", "log", "sin", "cos", "rsqrt", "pow"};
  for (const std::string& name : names) {
    if (!checks.contains(name)) throw std::invalid_argument("unknown op '" + name + "'");
  }

  std::cout << "back end " << lw::native::name << '\n';
  bool all_hold = true;
  for (const std::string& name : names) {
    const std::size_t inputs = 1000000 * (millions != 0 ? millions : name == "pow" ? 100 : 10);
    const findings found = run_batches(checks.at(name), inputs / batch_size, threads);
    all_hold = all_hold && found.worst_ulp <= 1;
    std::cout << std::left << std::setw(7) << name << std::dec << inputs << " inputs, digest "
              << std::hex << found.digest << ", worst " << std::fixed << std::setprecision(4)
              << found.worst_ulp << " ULP at" << std::hexfloat;
    for (const double x : found.worst_input) std::cout << ' ' << x;
    std::cout << (found.worst_ulp <= 1 ? "\n" : " FAILED\n") << std::flush;
  }
  return all_hold ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run({argc, argv});
  } catch (const std::exception& error) {
    std::cerr << "lanewise-sampled: " << error.what() << '\n';
    return 2;
  }
}
