// lanewise-neon-counts: runs each contender of the layouts/ benchmarks once, between two calls of a
// marker, for scripts/neon_layouts.py to count the instructions in a trace. It prints what it ran.
#include "harness/contest.hpp"

#include <cstdio>

extern "C" [[gnu::noinline]] void count_marker() { __asm__ volatile("nop" ::: "memory"); }

int main(int argc, char** argv) {
  for (const bench::benchmark& b : bench::all_benchmarks()) {
    if (!b.name.starts_with("layouts/") || (argc > 1 && b.name.find(argv[1]) == std::string::npos))
      continue;
    for (const bench::contender& c : b.prepare().contenders) {
      count_marker();
      c.run(1);
      count_marker();
    }
    std::puts(b.name.c_str());
  }
}
