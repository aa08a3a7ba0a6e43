#include "harness/machine.hpp"

#include "build_info.hpp"
#include "ours/float_ops.hpp"

#include <array>
#include <cstring>
#include <fstream>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace bench {
namespace {

#if defined(__x86_64__)
// From the CPU itself, because sandboxes often blank /proc/cpuinfo.
std::string cpu_name() {
  std::array<char, 49> brand{};
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    std::array<unsigned, 4> r{};
    __get_cpuid(0x8000'0002 + leaf, r.data(), &r[1], &r[2], &r[3]);
    std::memcpy(&brand[leaf * sizeof r], r.data(), sizeof r);
  }
  const std::string name = brand.data();
  return name.substr(0, name.find_last_not_of(' ') + 1);
}
#else
// Arm kernels give a part number, such as 0xd0c for a Neoverse N1, in place of a name.
std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  std::string name;
  for (std::string line; std::getline(info, line) && !line.empty();) {
    for (const char* key : {"model name", "CPU implementer", "CPU part"}) {
      if (!line.starts_with(key)) continue;
      name.append(name.empty() ? "" : ", ").append(key).append(line.substr(line.find(':') + 1));
    }
  }
  return name.empty() ? "unknown" : name;
}
#endif

}  // namespace

machine this_machine() {
  return {cpu_name(), BENCH_COMPILER, BENCH_FLAGS, std::string(backend_name()), BENCH_PEERS};
}

}  // namespace bench
