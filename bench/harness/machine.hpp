#pragma once

#include <string>

namespace bench {

// What a set of figures was measured with.
struct machine {
  std::string cpu;
  std::string compiler;
  std::string flags;
  std::string backend;
  std::string peers;
};

machine this_machine();

}  // namespace bench
