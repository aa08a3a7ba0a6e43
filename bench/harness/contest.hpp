// What a file of benchmarks needs. A contest is one piece of work done in several ways:
//
//   contest negate() {
//     auto in = uniform<float>(4096, -1, 1);
//     buffer<float> out(4096);
//     contest c{"float32, 4,096 elements", 4096, out.bytes()};
//     c.add("lanewise", role::ours, [=] { ... }).check = [=] { return out[0] == -in[0]; };
//     c.add("other", role::peer, [=] { ... });
//     c.comparisons.push_back(against("lanewise", "other"));
//     return c;
//   }
//   const group example_group{[](suite& s) { s.push_back({"example/negate", negate}); }};
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace bench {

// A number of elements whose inputs and output stay there.
inline constexpr std::size_t in_l1_cache = 4096;

enum class role {
  ours,
  peer,       // another library's answer to the same work
  yardstick,  // memcpy, a plain loop: shown for scale, never counted as the best peer
};

struct measured_error {
  double all_inputs = 0.0;    // worst ULP over a sample of all bit patterns
  double timed_inputs = 0.0;  // worst ULP over the range of inputs that is timed

  // Fewer than 14 good bits, or a NaN or an infinity that is missing or out of place.
  [[nodiscard]] bool is_gross() const { return all_inputs > 1024.0; }
};

struct contender {
  std::string name;
  role kind = role::ours;
  std::function<void(std::size_t calls)> run{};
  std::function<bool()> check{};  // whether one call left the right output
  std::optional<measured_error> error{};
};

// The speed of `subject` over that of the fastest rival is to be shown.
struct comparison {
  std::string subject;
  std::string rivals;  // in words
  std::function<bool(const contender&)> is_rival;
};

comparison against(std::string subject, const std::string& rival);
comparison against_best_peer(std::string subject);
comparison against_best_peer_within(double ulp, std::string subject);

struct contest {
  std::string description;
  std::size_t elements = 0;       // written by one call
  std::span<std::byte> output{};  // overwritten before each check, so that no stale result passes
  std::vector<contender> contenders{};
  std::vector<comparison> comparisons{};

  // `call` does the work once, and must own its data. The reference lasts until the next add.
  template <class Call>
  contender& add(std::string name, role kind, Call call) {
    auto run = [call = std::move(call)](std::size_t calls) {
      for (std::size_t i = 0; i < calls; ++i) {
        call();
        __asm__ volatile("" ::: "memory");  // keeps the compiler from merging the calls
      }
    };
    contenders.push_back({std::move(name), kind, std::move(run)});
    return contenders.back();
  }

  // Adds the yardstick "memcpy", which fills the output from the start of `source`.
  void add_memcpy(const void* source);
};

// Prepared only when selected, and dropped before the next one, since some take 256 MiB.
struct benchmark {
  std::string name;  // group/case
  std::function<contest()> prepare;
};

using suite = std::vector<benchmark>;

// A file defines one of these to join the run. Groups run in the order of linking.
struct group {
  explicit group(void (*add_to)(suite&));
};

suite all_benchmarks();

// 65536 as "65,536".
std::string with_commas(std::size_t number);

}  // namespace bench
