// Checks and times a contest.
#pragma once

#include "harness/contest.hpp"

#include <cstdint>

namespace bench {

struct settings {
  std::uint32_t rounds = 15;
  std::uint32_t error_stride = 1021;
};

// Set once from the command line.
settings& run_settings();

struct timing {
  std::string name;
  role kind = role::ours;
  double seconds = 0.0;  // for one call, in the best round
  std::optional<measured_error> error;
  bool wrong = false;
};

struct measured_ratio {
  std::string subject;
  std::string rivals;
  std::string fastest_rival;    // empty if this build has none
  std::optional<double> ratio;  // likewise
};

struct result {
  std::string name;
  std::string description;
  std::size_t elements = 0;
  std::size_t rounds = 0;
  std::vector<timing> timings{};
  std::vector<measured_ratio> ratios{};

  [[nodiscard]] double elements_per_second(const timing& t) const {
    return static_cast<double>(elements) / t.seconds;
  }
  [[nodiscard]] std::optional<double> ratio_to_best_peer(const timing& t) const;
};

result measure(const benchmark& selected);

}  // namespace bench
