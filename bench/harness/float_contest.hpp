#pragma once

#include "harness/contest.hpp"

namespace bench {

// One float32 op on dense memory: "lanewise", "lanewise fast" if there is a fast:: form, and every
// peer that has the op, each with its error. `count` is a multiple of peer_granule.
contest float_contest(const std::string& op, std::size_t count, bool with_memcpy);

}  // namespace bench
