// memory/: float32 ops far out of cache. size/: exp from 16 elements up to there.
#include "harness/float_contest.hpp"

namespace bench {
namespace {

constexpr std::size_t largest = (std::size_t{128} << 20U) / sizeof(float);

contest out_of_cache(const std::string& op) {
  contest c = float_contest(op, largest, true);
  c.description += " (128 MiB)";
  c.comparisons = {against("lanewise", "memcpy")};
  return c;
}

void add_sizes(suite& all) {
  for (const std::string op : {"abs", "neg", "sqrt", "rsqrt", "exp", "log"}) {
    all.push_back({"memory/" + op, [=] { return out_of_cache(op); }});
  }
  const auto add_size = [&](std::size_t count) {
    all.push_back({"size/" + std::to_string(count), [=] {
                     contest c = float_contest("exp", count, true);
                     c.description = "exp of " + c.description;
                     return c;
                   }});
  };
  for (std::size_t count = 16; count < largest / 2; count *= 4) add_size(count);
  add_size(largest);
}

const group sizes_group{add_sizes};

}  // namespace
}  // namespace bench
