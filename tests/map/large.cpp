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

enum class arrangement : std::uint8_t { one_row, padded_rows, mirrored_rows, in_place };

// The model is too slow for these sizes, so each row holds the same elements, rotated by its
// number, and must give the results of that row run alone.
void verify_large(const job& j, std::size_t bytes, arrangement how, int parts) {
  constexpr std::size_t columns = 5003;
  constexpr std::byte canary{0xa5};
  const std::size_t rows = bytes / (columns * (j.in.size + j.out.size)) + 2;
  const std::size_t pitch =
      columns + (how == arrangement::one_row || how == arrangement::in_place ? 0 : 3);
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
  std::byte* const out = out_memory.end() - span * j.out.size;
  std::byte* const in = how == arrangement::in_place ? out : in_memory.end() - span * j.in.size;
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
  CHECK(gap == out_memory.end());
}

TEST_CASE("tensors beyond the inner caches", "[engine]") {
  constexpr auto bytes = static_cast<std::size_t>(lw::detail::prefetch_threshold);
  for (const job& j : engine_jobs()) verify_large(j, bytes, arrangement::padded_rows, 1);
  for (const job& j : apply_jobs()) {
    if (j.in.size == j.out.size) verify_large(j, bytes, arrangement::in_place, 2);
  }
  for (const job& j : {copy_job<std::uint8_t>(), apply_jobs().front()}) {
    verify_large(j, bytes, arrangement::one_row, 3);
    verify_large(j, bytes, arrangement::mirrored_rows, 3);
  }
}

TEST_CASE("tensors beyond the last cache", "[engine]") {
  constexpr auto bytes = static_cast<std::size_t>(lw::detail::stream_threshold);
  verify_large(apply_job<float>(lw::neg), bytes, arrangement::one_row, 3);
#ifdef __OPTIMIZE__  // else the rest is too slow
  verify_large(apply_job<float>(lw::neg), bytes, arrangement::in_place, 1);
  if (!lw::detail::can_stream<lw::native>) return;  // such back ends treat no size differently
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

TEST_CASE("a fill beyond the last cache", "[engine]") {
  std::vector<std::int32_t> numbers((1 << 22) + 3, 5);
  const auto inner = lw::view(numbers.data() + 1, {numbers.size() - 2});
  for (const std::int32_t value : {-1, 0x01010102}) {  // of equal bytes, and not
    require_ok(lw::fill(inner, value));
    CHECK(std::count(numbers.begin(), numbers.end(), value) == inner.shape()[0]);
    CHECK((numbers.front() == 5 && numbers.back() == 5));
  }
}

#if defined(__x86_64__) && !defined(LANEWISE_SCALAR_ONLY)

struct counts_streaming : lw::native {
  static inline std::size_t bytes = 0;
  static inline std::size_t finished = 0;  // bytes before the last fence

  static void stream(std::byte* to, int index, i32 a) {
    bytes += register_bytes;
    lw::native::stream(to, index, a);
  }
  static void finish_streaming() {
    finished = bytes;
    lw::native::finish_streaming();
  }
};

TEST_CASE("only an output beyond the last cache is stored past it", "[engine]") {
  constexpr auto large = static_cast<std::size_t>(lw::detail::stream_threshold) / 8;
  const std::vector<float> in(large, 1);
  std::vector<float> out(large);
  const auto streamed_share = [&](const float* from, std::size_t count) {
    counts_streaming::bytes = counts_streaming::finished = 0;
    require_ok(lw::apply<counts_streaming>(lw::neg, lw::view(from, {count}),
                                           lw::view(out.data(), {count})));
    CHECK(counts_streaming::finished == counts_streaming::bytes);
    return static_cast<double>(counts_streaming::bytes) / static_cast<double>(4 * count);
  };
  CHECK(streamed_share(in.data(), large) > 0.999);
  CHECK(streamed_share(in.data(), large / 8) == 0);
  CHECK(streamed_share(out.data(), large) == 0);  // in place, its lines are in the cache anyway
}

#endif

}  // namespace support::large_tests
