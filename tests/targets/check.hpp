// How the programs of this folder judge. They have no Catch2, and may be built with -ffast-math, so
// floats are compared by their bits.
#pragma once

#include <lanewise/lanewise.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <type_traits>

namespace lw = lanewise;

namespace targets {

inline int checks = 0;
inline int failures = 0;

[[gnu::noinline]] inline void check(bool holds, const char* file = __builtin_FILE(),
                                    int line = __builtin_LINE()) {
  ++checks;
  if (holds) return;
  ++failures;
  std::printf("%s:%d: failed\n", file, line);
}

// What a call gave must be ok, and the call must have left the upper halves of AVX's registers 0.
[[gnu::noinline]] inline void run(const lw::status& result, const char* file = __builtin_FILE(),
                                  int line = __builtin_LINE()) {
#ifdef __AVX__
  std::uint64_t upper[32];
  __asm__ volatile(
      ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
      "vextractf128 $1, %%ymm\\n, 16 * \\n(%0)\n"
      ".endr"
      :
      : "r"(upper)
      : "memory");
  std::uint64_t any = 0;
  for (const std::uint64_t word : upper) any |= word;
  if (any != 0) std::puts("the upper halves are in use");
  check(any == 0, file, line);
#endif
  char text[200];
  if (result.message(text, sizeof text), !result.ok()) std::puts(text);
  check(result.ok(), file, line);
}

// Whether they are at most this many floats apart.
inline bool is_near(float found, float expected, std::int64_t steps = 0) {
  const auto place = [](float x) {
    const std::int64_t bits = std::bit_cast<std::int32_t>(x);
    return bits < 0 ? INT32_MIN - bits : bits;
  };
  return place(found) - place(expected) <= steps && place(expected) - place(found) <= steps;
}

template <class T, std::size_t Count>
bool are(const T (&found)[Count], const std::type_identity_t<T[Count]>& expected,
         [[maybe_unused]] std::int64_t steps = 0) {
  for (std::size_t i = 0; i < Count; ++i) {
    if constexpr (std::is_same_v<T, float>) {
      if (!is_near(found[i], expected[i], steps)) return false;
    } else if (found[i] != expected[i]) {
      return false;
    }
  }
  return true;
}

// The last line of a program's output, and its exit status.
inline int report() {
  std::printf("%s: %d of %d checks failed\n", lw::native::name, failures, checks);
  return failures == 0 ? 0 : 1;
}

}  // namespace targets
