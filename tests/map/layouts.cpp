// Every layout against a naive index loop, beside unmapped pages.
#include "jobs.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/guarded_memory.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace support::layout_tests {

// Every count up to 20, then those around the sizes of vectors and of groups of them.
constexpr std::int64_t counts[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10,  11,  12,  13,  14,
                                   15, 16, 17, 18, 19, 20, 21, 22, 31, 32,  33,  42,  43,  47,
                                   48, 63, 64, 65, 66, 67, 85, 96, 97, 127, 128, 129, 150, 257};

void verify_in_place_too(const job& j, const layout& l, int parts = 1) {
  verify(j, {l, l, parts});
  if (j.in.size == j.out.size) verify(j, {l, l, parts, true});
}

TEST_CASE("rows of every length from 0 to 130", "[engine]") {
  for (const job& j : engine_jobs()) {
    for (std::int64_t count = 0; count <= 130; ++count) verify_in_place_too(j, dense({count}));
  }
}

TEST_CASE("long rows with every tail, which take the table if the input is bytes", "[engine]") {
  for (const job& j : apply_jobs()) {
    const int step = j.in.size == 1 && j.out.size == 1 ? 1 : 7;
    for (std::int64_t tail = 0; tail < 64; tail += step)
      verify_in_place_too(j, dense({1088 + tail}));
  }
}

TEST_CASE("stepped, mirrored and broadcast rows", "[engine]") {
  std::vector<job> jobs = copy_jobs();
  jobs.insert(jobs.end(), {apply_jobs()[0], apply_jobs()[1], apply_jobs()[2]});
  for (const job& j : jobs) {
    if (j.in.size > 16) continue;
    for (const std::int64_t step : {-9, -4, -3, -2, -1, 0, 2, 3, 4, 5, 7, 8, 16, 17, 33}) {
      for (const std::int64_t count : counts) {
        verify(j, {{{count}, {step}}, dense({count})});
        if (step != 0 && count % 8 == 1) verify(j, {dense({count}), {{count}, {step}}});
      }
    }
  }
}

TEST_CASE("short rows cut from longer ones, and written into them", "[engine]") {
  for (const job& j : engine_jobs()) {
    for (const std::int64_t columns : counts) {
      const indices shape{columns < 20 ? 11 : 3, columns};
      const layout cut{shape, {columns + 1 + columns % 3, 1}};
      verify(j, {cut, dense(shape)});
      verify(j, {dense(shape), cut});
      if (j.in.size == j.out.size) verify(j, {cut, cut, 1, true});
    }
  }
}

TEST_CASE("pixels: channels dropped, added and reversed, and rows mirrored", "[engine]") {
  std::vector<job> jobs{copy_jobs()[0], copy_jobs()[1], copy_job<float>(),
                        convert_job<lw::quantized<std::uint8_t>, float>()};
  for (const job& j : jobs) {
    for (const std::int64_t stored : {2, 3, 4, 5, 8}) {
      for (std::int64_t kept = 2; kept <= std::min<std::int64_t>(stored, 5); ++kept) {
        for (const std::int64_t width : counts) {
          if (j.out.size > 1 && width % 3 != 1) continue;
          for (const std::int64_t across : {stored, -stored}) {
            verify(j, {{{width, kept}, {across, 1}}, dense({width, kept})});
            verify(j, {{{width, kept}, {across, -1}}, dense({width, kept})});
          }
          verify(j, {dense({width, kept}), {{width, kept}, {stored, 1}}});
        }
      }
    }
  }
}

TEST_CASE("transposes, and channels moved first or last", "[engine]") {
  for (const job& j : engine_jobs()) {
    for (const indices& shape : {indices{3, 200}, {4, 67}, {200, 3}, {16, 16}, {37, 70}}) {
      const layout columns_first{shape, {1, shape[0]}};
      verify(j, {columns_first, dense(shape)});
      verify(j, {dense(shape), columns_first, 2});
    }
  }
}

TEST_CASE("2 to 5 channels, split into planes and merged from them, in either order", "[engine]") {
  for (const job& j : {copy_jobs()[0], copy_jobs()[1], copy_job<float>(), copy_job<double>(),
                       apply_jobs()[0], convert_job<std::int16_t, float>()}) {
    for (const std::int64_t stored : {2, 3, 4, 5}) {
      for (std::int64_t kept = 2; kept <= stored; ++kept) {
        for (const std::int64_t pixels : {3, 4, 8, 9, 16, 17, 32, 33, 64, 65, 129}) {
          const layout planes{{pixels, kept}, {1, pixels + pixels % 3}};
          for (const std::int64_t order : {1, -1}) {
            verify(j, {{planes.shape, {stored, order}}, planes});
            verify(j, {planes, {planes.shape, {stored, order}}});
          }
        }
      }
    }
  }
}

TEST_CASE("transposes of every narrow shape, and across several tiles", "[engine]") {
  for (const job& j : {copy_jobs()[0], copy_jobs()[1], copy_job<float>(), copy_job<double>()}) {
    for (std::int64_t few = 2; few <= 17; ++few) {
      for (const std::int64_t many : {15, 16, 33, 70}) {
        verify(j, {{{few, many}, {1, few}}, dense({few, many})});
        verify(j, {{{many, few}, {1, many}}, dense({many, few})});
      }
    }
    verify(j, {{{150, 141}, {1, 150}}, dense({150, 141})});
  }
}

TEST_CASE("upsampling, and other small inner axes", "[engine]") {
  for (const job& j : {copy_jobs()[0], copy_jobs()[1], copy_job<float>(), apply_jobs()[0]}) {
    for (const std::int64_t channels : {1, 2, 3, 4, 8, 16, 24, 64, 70}) {
      for (const std::int64_t times : {2, 3, 5}) {
        const indices shape{2, times, 19, times, channels};
        verify(j,
               {{shape, {19 * channels, 0, channels, 0, 1}}, dense(shape), channels == 4 ? 3 : 1});
        const indices corners{140, times, channels};
        verify(j, {{corners, {6 * (channels + 1), channels + 1, 1}}, dense(corners)});
      }
    }
  }
}

TEST_CASE("one row repeated, as in filling with a colour", "[engine]") {
  for (const job& j : {copy_jobs()[0], copy_job<float>()}) {
    for (const std::int64_t channels : {2, 3, 4, 5, 48, 200}) {
      for (const std::int64_t pixels : {8, 21, 22, 64, 85, 86, 128, 129, 192, 200, 700})
        verify(j, {{{pixels, channels}, {0, 1}}, dense({pixels, channels})});
    }
  }
}

TEST_CASE("no two parts write to one cache line", "[engine]") {
  const guarded_memory out{1 << 16};
  const std::vector<std::byte> in(out.size(), std::byte{1});
  for (const job& j : {copy_jobs()[0], copy_job<opaque<12>>(), apply_jobs()[0]}) {
    for (const layout& to : {dense({1000}), {{40, 25}, {27, 1}}, {{25, 40}, {1, 25}}}) {
      std::vector<int> writer(out.size() / 64, -1);
      for (int part = 0; part < 7; ++part) {
        std::fill(out.begin(), out.end(), std::byte{0});
        require_ok(j.call(j.op, {const_cast<std::byte*>(in.data()), dense(to.shape), j.in},
                          {out.begin() + 20, to, j.out}, {part, 7}));
        for (const std::int64_t offset : to.offsets()) {
          // An element that straddles two lines counts to the first.
          const std::size_t at = 20 + static_cast<std::size_t>(offset) * j.out.size;
          const std::byte* const element = out.begin() + at;
          if (std::all_of(element, element + j.out.size, [](auto b) { return b == std::byte{0}; }))
            continue;
          if (writer[at / 64] != -1 && writer[at / 64] != part) FAIL("line " << at / 64);
          writer[at / 64] = part;
        }
        CHECK(std::count(writer.begin(), writer.end(), part) > 0);
      }
    }
  }
}

TEST_CASE("random layouts, whole and in parts", "[engine]") {
  random rng{16};
  for (const job& j : engine_jobs()) {
    for (int round = 0; round < 60; ++round) {
      const indices shape = random_shape(rng, j.in.size > 16 ? 60 : rng.pick({30, 300, 300, 2500}));
      const int parts = rng.pick({1, 1, 1, 2, 3, 7});
      const layout out = random_layout(rng, shape, false);
      const bool in_place = j.in.size == j.out.size && rng.one_in(4);
      verify(j, {in_place ? out : random_layout(rng, shape, true), out, parts, in_place});
    }
  }
}

TEST_CASE("parts of a table, and more parts than elements", "[engine]") {
  for (const job& j : {apply_jobs()[1], copy_jobs()[0]}) {
    verify_in_place_too(j, dense({7001}), 5);
    verify(j, {{{90, 77}, {-160, 2}}, dense({90, 77}), 4});
    verify_in_place_too(j, dense({3}), 40);
  }
}

// A canary cannot tell if a gap is read and written back, which would undo another thread's write.
TEST_CASE("the gaps between an output's rows may be read-only", "[engine]") {
  const std::size_t page = guarded_memory::page();
  constexpr std::size_t rows = 6;
  const guarded_memory out{2 * rows * page};
  for (std::size_t row = 0; row < rows; ++row) out.protect((2 * row + 1) * page, page, PROT_READ);
  random rng{17};
  for (const job& j : engine_jobs()) {
    if (page % j.out.size != 0) continue;
    for (const std::int64_t columns : counts) {
      const std::size_t row_bytes = static_cast<std::size_t>(columns) * j.out.size;
      if (row_bytes > page) continue;
      const layout from = dense({rows, columns});
      const layout to{from.shape, {static_cast<std::int64_t>(2 * page / j.out.size), 1}};
      std::vector<std::byte> in = random_elements(rng, j.in, from.offsets().size());
      for (std::byte* const first : {out.begin(), out.begin() + page - row_bytes}) {
        require_ok(j.call(j.op, {in.data(), from, j.in}, {first, to, j.out}, {}));
      }
    }
  }
}

}  // namespace support::layout_tests
