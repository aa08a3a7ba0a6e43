// No heap, and a few KiB of stack, for any tensor.
#include "jobs.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/guarded_memory.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace support::resource_tests {

// Runs each job on a dense and on a sliced tensor.
struct all_paths {
  std::vector<job> jobs = engine_jobs();
  layout whole = dense({5, 30, 41});
  layout sliced{whole.shape, {-41L * 70, 2L * 41, 2}};
  std::vector<std::byte> in = std::vector<std::byte>(std::size_t{5} * 70 * 41 * 136);
  std::vector<std::byte> out = in;
  lw::status outcome;

  all_paths() {
    jobs.push_back(convert_job<lw::quantized_per_axis<std::uint8_t>, float>());
    jobs.back().in.axis = 0;
    jobs.back().in.scales.assign(5, 0.5f);
    jobs.push_back(apply_job<float>(lw::sin));
  }

  void run() {
    for (const job& j : jobs) {
      const erased_view to{out.data(), whole, j.out};
      outcome.update(j.call(j.op, {in.data(), whole, j.in}, to, {}));
      outcome.update(j.call(j.op, {&in[j.in.size * 4 * 70 * 41], sliced, j.in}, to, {1, 2}));
    }
  }
};

TEST_CASE("apply, copy, slice and their errors use no heap", "[engine]") {
  const std::size_t at_start = allocation_count();
  all_paths paths;
  const std::size_t before = allocation_count();
  paths.run();
  float x[12] = {};
  const auto corner = lw::slice(lw::view(x, {3, 4}), {{1, 3}, {{}, {}, -2}});
  const lw::status error =
      lw::copy(lw::reshape(corner, {2, 2, 1}), lw::slice(corner, {0, 0}, {1, 9}));
  char text[100];
  error.message(text, sizeof(text));
  const std::size_t after = allocation_count();

  CHECK(before > at_start);  // the counter works
  CHECK(after == before);
  require_ok(paths.outcome);
  CHECK(error.code() == lw::errc::out_of_bounds);
}

// Frames are many times larger without optimisation.
#ifdef __OPTIMIZE__

// Of a thread that runs on a stack of zeros.
std::ptrdiff_t stack_depth(void* (*work)(void*), void* argument) {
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

TEST_CASE("a call takes a few KiB of stack", "[engine]") {
  all_paths paths;
  paths.run();  // the dynamic linker has its own needs, the first time
  const auto idle = [](void*) -> void* { return nullptr; };
  const auto busy = [](void* self) -> void* {
    return static_cast<all_paths*>(self)->run(), nullptr;
  };
  const std::ptrdiff_t used = stack_depth(busy, &paths) - stack_depth(idle, nullptr);
  CHECK(used > 0);
  CHECK(used <= std::ptrdiff_t{12} * 1024);
}

#endif

}  // namespace support::resource_tests
