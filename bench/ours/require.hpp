#pragma once

#include <lanewise/lanewise.hpp>

#include <stdexcept>

namespace bench {

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(const lanewise::status& status) {
  throw std::runtime_error(status.message());
}

// A refused call would look very fast, so it ends the run.
inline void require(const lanewise::status& status) {
  if (!status.ok()) fail(status);
}

}  // namespace bench
