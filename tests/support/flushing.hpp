// The switches that make a thread flush subnormals to zero.
#pragma once

#include <cstdint>

namespace support {

// The floating-point control register, without the exception flags.
#ifdef __x86_64__
inline constexpr std::uint64_t flush_bits = 0x8040;
inline std::uint64_t controls() { return __builtin_ia32_stmxcsr() & ~0x3fU; }
inline void set_controls(std::uint64_t bits) {
  __builtin_ia32_ldmxcsr(static_cast<unsigned>(bits));
}
#elif defined(__aarch64__)
inline constexpr std::uint64_t flush_bits = 1 << 24;
inline std::uint64_t controls() {
  std::uint64_t bits = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(bits) : : "memory");
  return bits;
}
inline void set_controls(std::uint64_t bits) {
  __asm__ volatile("msr fpcr, %0" : : "r"(bits) : "memory");
}
#else
inline constexpr std::uint64_t flush_bits = 0;
inline std::uint64_t controls() { return 0; }
inline void set_controls(std::uint64_t /*bits*/) {}
#endif

// Calls work() with subnormals flushed if asked, and says whether it left the settings alone.
template <class Work>
bool with_flushing(bool flushes, const Work& work) {
  const std::uint64_t usual = controls();
#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
  constexpr std::uint64_t for_float16 = flush_bits >> 5;
#else
  constexpr std::uint64_t for_float16 = 0;
#endif
  set_controls(flushes ? usual | flush_bits | for_float16 : usual);
  const std::uint64_t before = controls();
  work();
  const bool is_kept = controls() == before;
  set_controls(usual);
  return is_kept;
}

}  // namespace support
