// Tensors large enough to be prefetched, and stored past the cache.
#include "jobs.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/guarded_memory.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace support::large_tests {

enum class arrangement : std::uint8_t { one_row, padded_rows, mirrored_rows };

// The model is too slow for these sizes, so each row holds the same elements, rotated by its
// number, and must give the results of that row run alone.
void verify_large(const job& j, std::size_t bytes, arrangement how, int parts) {
  constexpr std::size_t columns = 5003;
  constexpr std::byte canary{0xa5};
  const std::size_t rows = bytes / (columns * (j.in.size + j.out.size)) + 2;
  const std::size_t pitch = columns + (how == arrangement::one_row ? 0 : 3);
  const std::size_t span = (rows - 1) * pitch + columns;
  const bool mirrored = how == arrangement::mirrored_rows;
  INFO(j.in.name() << " to " << j.out.name() << ", arrangement " << static_cast<int>(how));

  random rng{18};
  const std::vector<std::byte> once = random_elements(rng, j.in, columns);
  std::vector<std::byte> twice = once;
  twice.insert(twice.end(), once.begin(), once.end());
  std::vector<std::byte> results(2 * columns * j.out.size);
  j.run(twice.data(), results.data(), 2 * columns);
  for (std::size_t i = 0; mirrored && i < columns; ++i) {
    std::swap_ranges(&twice[i * j.in.size], &twice[(i + 1) * j.in.size],
                     &twice[(2 * columns - 1 - i) * j.in.size]);
  }

  const guarded_memory in_memory{span * j.in.size};
  const guarded_memory out_memory{span * j.out.size};
  std::byte* const in = in_memory.end() - span * j.in.size;
  std::byte* const out = out_memory.end() - span * j.out.size;
  std::memset(out_memory.begin(), static_cast<int>(canary), out_memory.size());
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t first = mirrored ? columns - row % columns : row % columns;
    std::memcpy(in + row * pitch * j.in.size, &twice[first * j.in.size], columns * j.in.size);
  }

  const indices shape{static_cast<std::int64_t>(rows), columns};
  const layout from{shape, {static_cast<std::int64_t>(pitch), mirrored ? -1 : 1}};
  const layout to{shape, {static_cast<std::int64_t>(pitch), 1}};
  for (int part = 0; part < parts; ++part) {
    require_ok(j.call(j.op, {in + (mirrored ? columns - 1 : 0) * j.in.size, from, j.in},
                      {out, to, j.out}, {part, parts}));
  }

  std::byte* gap = out_memory.begin();
  for (std::size_t row = 0; row < rows; ++row) {
    std::byte* const found = out + row * pitch * j.out.size;
    if (std::count(gap, found, canary) != found - gap) FAIL("the gap before row " << row);
    if (std::memcmp(found, &results[row % columns * j.out.size], columns * j.out.size) != 0) {
      FAIL("row " << row);
    }
    gap = found + columns * j.out.size;
  }
}

TEST_CASE("tensors beyond the inner caches", "[engine]") {
  constexpr auto bytes = static_cast<std::size_t>(lw::detail::prefetch_threshold);
  for (const job& j : engine_jobs()) verify_large(j, bytes, arrangement::padded_rows, 1);
  for (const job& j : {copy_job<std::uint8_t>(), apply_jobs().front()}) {
    verify_large(j, bytes, arrangement::one_row, 3);
    verify_large(j, bytes, arrangement::mirrored_rows, 3);
  }
}

TEST_CASE("tensors beyond the last cache", "[engine]") {
  if (!lw::detail::can_stream<lw::native>) return;
  constexpr auto bytes = static_cast<std::size_t>(lw::detail::stream_threshold);
  verify_large(apply_job<float>(lw::neg), bytes, arrangement::one_row, 3);
#ifdef __OPTIMIZE__  // else the rest is too slow
  using int8 = lw::quantized<std::int8_t>;
  verify_large(apply_job<int8>(lw::neg), bytes, arrangement::one_row, 1);
  verify_large(convert_job<float, lw::float16>(), bytes, arrangement::padded_rows, 1);
  verify_large(convert_job<float, lw::quantized<std::uint8_t>>(), bytes, arrangement::padded_rows,
               2);
  verify_large(apply_job<std::int64_t>(lw::neg), bytes, arrangement::padded_rows, 1);
  verify_large(copy_job<float>(), bytes, arrangement::padded_rows, 3);
  verify_large(copy_job<float>(), bytes, arrangement::mirrored_rows, 1);
#endif
}

}  // namespace support::large_tests
