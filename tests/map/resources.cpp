// No heap, and a few KiB of stack, for any tensor.
#include "jobs.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/stack_depth.hpp"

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

TEST_CASE("a call takes a few KiB of stack", "[engine]") {
  all_paths paths;
  if (has_small_frames) CHECK(stack_depth([&] { paths.run(); }) <= std::ptrdiff_t{12} * 1024);

  // As floats these bytes are 1.4e10, for which sin calls its rare path.
  paths.in.assign(paths.in.size(), std::byte{0x50});
  if (has_small_frames) CHECK(stack_depth([&] { paths.run(); }) <= std::ptrdiff_t{14} * 1024);
}

}  // namespace support::resource_tests
