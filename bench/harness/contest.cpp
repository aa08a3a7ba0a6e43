#include "harness/contest.hpp"

#include <cstring>
#include <sstream>

namespace bench {
namespace {

std::vector<void (*)(suite&)>& groups() {
  static std::vector<void (*)(suite&)> registered;
  return registered;
}

}  // namespace

comparison against(std::string subject, const std::string& rival) {
  return {std::move(subject), rival, [rival](const contender& c) { return c.name == rival; }};
}

comparison against_best_peer(std::string subject) {
  const auto is_rival = [](const contender& c) { return c.kind == role::peer; };
  return {std::move(subject), "fastest peer", is_rival};
}

comparison against_best_peer_within(double ulp, std::string subject) {
  std::ostringstream rivals;
  rivals << "fastest peer within " << ulp << " ULP";
  const auto is_rival = [ulp](const contender& c) {
    return c.kind == role::peer && c.error && c.error->all_inputs <= ulp;
  };
  return {std::move(subject), rivals.str(), is_rival};
}

void contest::add_memcpy(const void* source) {
  add("memcpy", role::yardstick,
      [source, to = output] { std::memcpy(to.data(), source, to.size()); });
}

group::group(void (*add_to)(suite&)) { groups().push_back(add_to); }

suite all_benchmarks() {
  suite all;
  for (const auto add_to : groups()) add_to(all);
  return all;
}

std::string with_commas(std::size_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

}  // namespace bench
