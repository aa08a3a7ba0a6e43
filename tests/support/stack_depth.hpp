// Measures how much stack a piece of work uses.
#pragma once

#include "catch.hpp"
#include "guarded_memory.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace support {

// Frames are many times larger without optimisation.
#ifdef __OPTIMIZE__
inline constexpr bool has_small_frames = true;
#else
inline constexpr bool has_small_frames = false;
#endif

// The work runs in a thread whose stack starts as zeros.
template <class Work>
std::ptrdiff_t stack_depth(Work work) {
  work();  // the dynamic linker has its own needs, the first time
  struct task {
    Work& work;
    const std::byte* top;
  } own{work, nullptr};
  const auto run = [](void* argument) -> void* {
    auto& given = *static_cast<task*>(argument);
    given.top = static_cast<const std::byte*>(__builtin_frame_address(0));
    given.work();
    return nullptr;
  };
  const guarded_memory stack{1 << 20};
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstack(&attributes, stack.begin(), stack.size()) == 0);
  REQUIRE(pthread_create(&thread, &attributes, run, &own) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  const auto is_used = [](std::byte b) { return b != std::byte{0}; };
  static constexpr std::byte zeros[256]{};
  const std::byte* unused = stack.begin();
  while (std::memcmp(unused, zeros, sizeof(zeros)) == 0) unused += sizeof(zeros);
  const std::ptrdiff_t used = own.top - std::find_if(unused, unused + sizeof(zeros), is_used);
  REQUIRE(used > 0);
  return used;
}

}  // namespace support
