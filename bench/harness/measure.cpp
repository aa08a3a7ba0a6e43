#include "harness/measure.hpp"

#include "harness/buffer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

// Long beside the clock's step, and short enough that some samples escape every interruption.
constexpr double sample_seconds = 1e-3;

// A contest stops early when it has had this much time for each round that was asked for, but not
// before a third of the rounds. Only work far out of cache takes that long.
constexpr double budget_seconds_per_round = 0.1;

double seconds_for(const contender& c, std::size_t calls) {
  const auto start = std::chrono::steady_clock::now();
  c.run(calls);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::size_t calls_per_sample(const contender& c) {
  for (std::size_t calls = 1;; calls *= 4) {
    const double seconds = seconds_for(c, calls);
    if (seconds > sample_seconds / 4) {
      const double needed = static_cast<double>(calls) * sample_seconds / seconds;
      return static_cast<std::size_t>(std::ceil(needed));
    }
  }
}

bool gives_right_output(const contest& work, const contender& c) {
  if (!c.check) return true;
  std::ranges::fill(work.output, std::byte{0xff});  // a NaN in every float type
  c.run(1);
  return c.check();
}

// Rounds are interleaved, so that a noisy neighbour or a change of clock speed falls on all alike,
// and shuffled, so that no one always runs in the wake of the same contender.
void time_rounds(const contest& work, result& out) {
  std::vector<std::size_t> calls(work.contenders.size());
  std::ranges::transform(work.contenders, calls.begin(), calls_per_sample);
  std::vector<std::size_t> order(calls.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::minstd_rand random;
  const std::size_t wanted = run_settings().rounds;
  double seconds_left = budget_seconds_per_round * static_cast<double>(wanted);
  for (; out.rounds < wanted && (seconds_left > 0 || 3 * out.rounds < wanted); ++out.rounds) {
    std::ranges::shuffle(order, random);
    for (const std::size_t k : order) {
      const contender& c = work.contenders[k];
      // An untimed sample first, since the last contender left its own caches and, after wide
      // vectors, a lower clock. Neither lasts through a call that takes ten samples' time.
      if (out.timings[k].seconds < 10 * sample_seconds) c.run(calls[k]);
      const double seconds = seconds_for(c, calls[k]);
      seconds_left -= seconds;
      out.timings[k].seconds =
          std::min(out.timings[k].seconds, seconds / static_cast<double>(calls[k]));
    }
  }
}

measured_ratio ratio_of(const comparison& aim, const contest& work,
                        const std::vector<timing>& timings) {
  const auto subject = std::ranges::find(timings, aim.subject, &timing::name);
  if (subject == timings.end()) throw std::logic_error("no contender is named " + aim.subject);
  measured_ratio v{aim.subject, aim.rivals, "", std::nullopt};
  for (std::size_t k = 0; k < timings.size(); ++k) {
    if (!aim.is_rival(work.contenders[k])) continue;
    const double ratio = timings[k].seconds / subject->seconds;
    if (!v.ratio || ratio < *v.ratio) {
      v.ratio = ratio;
      v.fastest_rival = timings[k].name;
    }
  }
  return v;
}

}  // namespace

settings& run_settings() {
  static settings current;
  return current;
}

std::optional<double> result::ratio_to_best_peer(const timing& t) const {
  std::optional<double> lowest;
  for (const auto& other : timings) {
    const double ratio = other.seconds / t.seconds;
    if (other.kind == role::peer) lowest = std::min(ratio, lowest.value_or(ratio));
  }
  return lowest;
}

result measure(const benchmark& selected) {
  placement::taken = 0;
  const contest work = selected.prepare();
  result out{selected.name, work.description, work.elements};
  for (const auto& c : work.contenders) {
    const bool wrong = !gives_right_output(work, c);
    out.timings.push_back(
        {c.name, c.kind, std::numeric_limits<double>::infinity(), c.error, wrong});
  }
  time_rounds(work, out);
  for (const auto& aim : work.comparisons) out.ratios.push_back(ratio_of(aim, work, out.timings));
  return out;
}

}  // namespace bench
