// Other ways to run a float32 op. Each lives in a file of its own, which is built if its library
// is installed.
#pragma once

#include "harness/contest.hpp"
#include "ours/float_ops.hpp"

#include <initializer_list>

namespace bench {

// A peer's kernel gets buffers that hold a multiple of this many floats, so it pays for no tail.
inline constexpr std::size_t peer_granule = 16;

struct peer_op {
  std::string_view peer;
  role kind;
  std::string_view op;
  float_kernel kernel;
};

inline std::vector<peer_op>& peer_ops() {
  static std::vector<peer_op> registered;
  return registered;
}

// A file defines one of these to enter its kernels, by op name, in every float32 contest.
struct peer {
  peer(std::string_view name, role kind,
       std::initializer_list<std::pair<std::string_view, float_kernel>> kernels) {
    for (const auto& [op, kernel] : kernels) peer_ops().push_back({name, kind, op, kernel});
  }
};

}  // namespace bench
