// Runs a job through lanewise and through a plain loop, compares the results, and prints the times.
#pragma once

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <random>
#include <vector>

namespace lw = lanewise;

template <class T>
std::vector<T> random_values(std::size_t count, float low, float high) {
  std::minstd_rand engine{1};
  std::uniform_real_distribution<float> uniform{low, high};
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(uniform(engine));
  return values;
}

inline double microseconds(const std::function<void()>& work) {
  using clock = std::chrono::steady_clock;
  const clock::time_point start = clock::now();
  work();
  return std::chrono::duration<double, std::micro>{clock::now() - start}.count();
}

// Each side fills `count` elements. They may differ by `tolerance`, relative to values above 1.
// The times are the best of rounds that alternate for a fifth of a second.
template <class T>
bool compare(const char* name, std::size_t count, float tolerance,
             const std::function<lw::status(std::vector<T>&)>& with_lanewise,
             const std::function<void(std::vector<T>&)>& plain_loop) {
  std::vector<T> ours(count);
  std::vector<T> theirs(count);
  lw::status s;
  double best_ours = HUGE_VAL;
  double best_theirs = HUGE_VAL;
  for (double spent = 0, round = 0; spent < 2e5 || round < 3; ++round) {
    spent += microseconds([&] {
      best_ours = std::min(best_ours, microseconds([&] { s.update(with_lanewise(ours)); }));
      best_theirs = std::min(best_theirs, microseconds([&] { plain_loop(theirs); }));
    });
  }
  if (!s.ok()) {
    std::printf("%s: %s\n", name, s.message().c_str());
    return false;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const auto found = static_cast<float>(ours[i]);
    const auto expected = static_cast<float>(theirs[i]);
    if (!(std::abs(found - expected) <= tolerance * std::max(1.0f, std::abs(expected)))) {
      std::printf("%s: element %zu is %.9g, not %.9g\n", name, i, found, expected);
      return false;
    }
  }
  std::printf("%-36s %9.1f us %9.1f us %8.1fx\n", name, best_ours, best_theirs,
              best_theirs / best_ours);
  return true;
}
