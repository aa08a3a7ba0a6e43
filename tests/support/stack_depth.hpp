// Measures how much stack a piece of work uses.
#pragma once

#include "catch.hpp"
#include "guarded_memory.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstddef>

namespace support {

// Frames are many times larger without optimisation.
#ifdef __OPTIMIZE__
inline constexpr bool has_small_frames = true;
#else
inline constexpr bool has_small_frames = false;
#endif

// Of a thread that runs on a stack of zeros.
inline std::ptrdiff_t thread_depth(void* (*work)(void*), void* argument) {
  const guarded_memory stack{1 << 20};
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstack(&attributes, stack.begin(), stack.size()) == 0);
  REQUIRE(pthread_create(&thread, &attributes, work, argument) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  const auto is_used = [](std::byte b) { return b != std::byte{0}; };
  return stack.end() - std::find_if(stack.begin(), stack.end(), is_used);
}

// Beyond what an idle thread uses.
template <class Work>
std::ptrdiff_t stack_depth(Work work) {
  work();  // the dynamic linker has its own needs, the first time
  const auto idle = [](void*) -> void* { return nullptr; };
  const auto busy = [](void* own) -> void* { return (*static_cast<Work*>(own))(), nullptr; };
  const std::ptrdiff_t used = thread_depth(busy, &work) - thread_depth(idle, nullptr);
  REQUIRE(used > 0);
  return used;
}

}  // namespace support
