#include "demo.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <vector>

#include "text.hpp"

namespace npy_tool {
namespace {

namespace lw = lanewise;

constexpr std::size_t demo_elements = 4096;

double elements_per_second(const std::function<void()>& work) {
  constexpr int repeats = 50;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) {
    work();
    __asm__ volatile("" ::: "memory");  // or the compiler could do the work just once
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  return double{demo_elements} * repeats / took.count();
}

double ulp_error(float result, double exact) {
  const float magnitude = std::abs(static_cast<float>(exact));
  return std::abs(result - exact) / (std::nextafter(magnitude, INFINITY) - magnitude);
}

// `libm` takes a float for the timed loop, and a double for the exact value.
template <class Op, class Libm>
void compare(const char* name, Op op, Libm libm, float low, float high) {
  std::vector<float> x(demo_elements), y(demo_elements), z(demo_elements);
  std::mt19937 random{1};
  std::ranges::generate(x, [&] { return std::uniform_real_distribution{low, high}(random); });

  lw::status status;
  double ours = 0, theirs = 0;
  for (int round = 0; round < 15; ++round) {
    ours = std::max(
        ours, elements_per_second([&] { status.update(lw::apply(op, lw::view(x), lw::view(y))); }));
    theirs =
        std::max(theirs, elements_per_second([&] { std::ranges::transform(x, z.begin(), libm); }));
  }
  if (!status.ok()) fail(status.message());

  double worst = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double error = ulp_error(y[i], libm(double{x[i]}));
    if (error > worst || std::isnan(error)) worst = error;
  }
  std::printf("  %-6s %7.3f ULP %10.2f %10.2f %7.1fx   %g to %g\n", name, worst, ours / 1e9,
              theirs / 1e9, ours / theirs, low, high);
}

}  // namespace

void run_demo() {
  std::printf(
      "lanewise %d.%d.%d on the %s back end\n\n"
      "y = op(x) over %zu random float32 values; speeds in 10^9 elements per second:\n\n"
      "  op     worst error   lanewise  libm loop    ratio   x\n",
      LANEWISE_VERSION_MAJOR, LANEWISE_VERSION_MINOR, LANEWISE_VERSION_PATCH, lw::native::name,
      demo_elements);
  compare("exp", lw::exp, [](auto x) { return std::exp(x); }, -20, 20);
  compare("log", lw::log, [](auto x) { return std::log(x); }, 0.001F, 1000);
  compare("sin", lw::sin, [](auto x) { return std::sin(x); }, -100, 100);
  compare("rsqrt", lw::rsqrt, [](auto x) { return 1 / std::sqrt(x); }, 0.001F, 1000);
  std::puts("\nOn your own data: ./dev run IN.npy OUT.npy --ops abs,sqrt   (--help has more)");
}

}  // namespace npy_tool
