// A seeded generator that gives the same numbers everywhere, which <random>'s distributions do not.
#pragma once

#include <cstddef>
#include <cstdint>

namespace support {

class random {
 public:
  explicit random(std::uint64_t seed) : state_{seed} {}

  // The upper half of a 64-bit linear congruential generator.
  std::uint32_t bits() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::uint32_t>(state_ >> 32);
  }

  std::uint64_t bits64() {
    const std::uint64_t high = bits();
    return high << 32 | bits();
  }

  // Both ends are included, and must be less than 2^32 apart.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    const auto count = static_cast<std::uint64_t>(high - low + 1);
    return low + static_cast<std::int64_t>(bits() * count >> 32);
  }

  bool one_in(int count) { return between(1, count) == 1; }

  template <class T, std::size_t Size>
  T pick(const T (&choices)[Size]) {
    return choices[between(0, std::int64_t{Size} - 1)];
  }

  // Of either sign, with a magnitude in [2^low, 2^(high + 1)). An exponent of -127 is subnormal.
  float with_exponent(int low, int high) {
    const auto exponent = static_cast<std::uint32_t>(between(low, high) + 127);
    return __builtin_bit_cast(float, (bits() & 0x807fffffU) | exponent << 23);
  }

 private:
  std::uint64_t state_;
};

}  // namespace support
