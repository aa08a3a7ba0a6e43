// Stack memory whose size follows a call's operands. Every use has a fixed upper bound, which the
// manual states. It lasts until the function returns, so that function must not be inlined.
#pragma once

#include <cstddef>
#include <cstdint>

#include "config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr std::int64_t cache_line = 64;

LANEWISE_FOLDS std::byte* next_cache_line(void* memory) noexcept {
  return static_cast<std::byte*>(memory) +
         (0 - reinterpret_cast<std::uintptr_t>(memory)) % cache_line;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA

// Room for `count` objects of a trivial type.
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define LANEWISE_STACK_ARRAY(type, count) \
  static_cast<type*>(__builtin_alloca(sizeof(type) * static_cast<std::size_t>(count)))
// NOLINTEND(bugprone-macro-parentheses)

// Bytes that start on a cache line.
#define LANEWISE_STACK_BYTES(count) \
  ::lanewise::detail::next_cache_line(LANEWISE_STACK_ARRAY(std::byte, (count) + 64))
