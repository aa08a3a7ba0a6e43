// Reads and writes one element, at any alignment. Where the hardware may trap on an unaligned
// access, compilers turn `memcpy` into single bytes, so there an aligned number takes another way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class S>
concept needs_alignment =
#if (defined(__riscv) && !defined(__riscv_misaligned_fast)) || \
    (defined(__arm__) && !defined(__ARM_FEATURE_UNALIGNED))
    std::is_arithmetic_v<S> && sizeof(S) > 1;
#else
    false;
#endif

template <class S>
struct [[gnu::may_alias]] aligned_element {
  S value;
};

// The type need not have a default constructor.
template <class S>
LANEWISE_INLINE S read_element(const std::byte* from) {
  if constexpr (needs_alignment<S>) {
    if (reinterpret_cast<std::uintptr_t>(from) % alignof(S) == 0) [[likely]] {
      const S value = reinterpret_cast<const aligned_element<S>*>(from)->value;
      __asm__ volatile("");  // these two keep the compiler from merging the ways
      return value;
    }
    __asm__ volatile("" : "+r"(from));
  }
  struct {
    std::byte bytes[sizeof(S)];
  } raw;
  __builtin_memcpy(&raw, from, sizeof(S));
  return __builtin_bit_cast(S, raw);
}

template <class S>
LANEWISE_INLINE void write_element(std::byte* to, const S& value) {
  if constexpr (needs_alignment<S>) {
    if (reinterpret_cast<std::uintptr_t>(to) % alignof(S) == 0) [[likely]] {
      reinterpret_cast<aligned_element<S>*>(to)->value = value;
      __asm__ volatile("");  // likewise
      return;
    }
    __asm__ volatile("" : "+r"(to));
  }
  __builtin_memcpy(to, &value, sizeof(S));
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
