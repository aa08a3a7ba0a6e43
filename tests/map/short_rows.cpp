// Rows around the lengths of a register and a block, with a constant for each, interleaved in pairs
// or in place, against naive loops. Each tensor ends at a guard page.
#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/guarded_memory.hpp"

namespace support::short_row_tests {

namespace lw = lanewise;

// Small whole numbers, so that every result is exact.
template <class T>
struct guarded_numbers {
  guarded_memory memory;
  std::span<T> values;

  guarded_numbers(int count, int seed)
      : memory{static_cast<std::size_t>(count) * sizeof(T)},
        values{reinterpret_cast<T*>(memory.end()) - count, static_cast<std::size_t>(count)} {
    for (T& x : values) x = static_cast<T>(static_cast<float>((seed += 37) % 101));
  }

  [[nodiscard]] float operator[](int i) const {
    return static_cast<float>(values[static_cast<std::size_t>(i)]);
  }
};

template <class Check>
void each_shape(const Check& check) {
  for (const int rows : {1, 2, 3, 7, 41}) {
    for (const int columns : {1, 3, 4, 8, 9, 15, 16, 17, 24, 32, 33, 63, 64, 70, 100, 259}) {
      INFO(rows << " rows of " << columns);
      check(rows, columns);
    }
  }
}

TEST_CASE("pairs are rotated where they interleave, in place too", "[short rows]") {
  const auto turn = [](auto a, auto b, auto c, auto s) {
    return std::pair{a * c - b * s, a * s + b * c};
  };
  each_shape([&](int rows, int columns) {
    const guarded_numbers<float> x{rows * columns * 2, 1}, c{columns, 2}, s{columns, 3};
    std::vector<float> expected;
    for (int i = 0; i < rows * columns; ++i) {
      const auto [first, second] = turn(x[2 * i], x[2 * i + 1], c[i % columns], s[i % columns]);
      expected.insert(expected.end(), {first, second});
    }
    const guarded_numbers<float> y{rows * columns * 2, 4};
    for (const std::span<float> out : {y.values, x.values}) {
      const auto half = [&](std::span<float> all, int which) {
        return lw::index_axis(lw::view(all, {rows, columns, 2}), 2, which);
      };
      require_ok(lw::apply(turn, half(x.values, 0), half(x.values, 1), lw::view(c.values),
                           lw::view(s.values), lw::outputs(half(out, 0), half(out, 1))));
      CHECK(std::ranges::equal(out, expected));
    }
  });
}

TEST_CASE("both halves of a byte take their row's scale, apart or interleaved", "[short rows]") {
  const auto unpack = [](auto byte, auto scale) {
    const auto bits = lw::convert<std::int32_t>(byte);
    return std::pair{lw::convert<float>(bits & 15) * scale, lw::convert<float>(bits >> 4) * scale};
  };
  each_shape([&](int rows, int columns) {
    const guarded_numbers<std::uint8_t> bytes{rows * columns, 1};
    const guarded_numbers<lw::float16> scales{rows, 2};
    const guarded_numbers<float> out{rows * columns * 2, 3};
    for (const int gap : {columns, 1}) {
      const int step = gap == 1 ? 2 : 1;
      const auto half = [&](int which) {
        return lw::strided_view(&out.values[static_cast<std::size_t>(which ? gap : 0)],
                                {rows, columns}, {2 * columns, step});
      };
      require_ok(lw::apply(unpack, lw::view(bytes.values, {rows, columns}),
                           lw::view(scales.values, {rows, 1}), lw::outputs(half(0), half(1))));
      int wrong = 0;
      for (int i = 0; i < rows * columns; ++i) {
        const auto byte = static_cast<unsigned>(bytes[i]);
        const int at = i / columns * 2 * columns + i % columns * step;
        wrong += out[at] != static_cast<float>(byte & 15U) * scales[i / columns];
        wrong += out[at + gap] != static_cast<float>(byte >> 4U) * scales[i / columns];
      }
      CHECK(wrong == 0);
    }
  });
}

TEST_CASE("short floats are decoded a register at a time", "[short rows]") {
  const auto check_type = []<class T>(T) {
    each_shape([](int rows, int columns) {
      const int pitch = columns + 1;
      const guarded_numbers<T> x{(rows - 1) * pitch + columns, 1};
      const guarded_numbers<float> out{rows * columns, 2};
      require_ok(lw::copy(lw::strided_view(x.values.data(), {rows, columns}, {pitch, 1}),
                          lw::view(out.values, {rows, columns})));
      int wrong = 0;
      for (int i = 0; i < rows * columns; ++i)
        wrong += out[i] != x[i / columns * pitch + i % columns];
      CHECK(wrong == 0);
    });
  };
  check_type(lw::float8_e4m3{});
  check_type(lw::float8_e5m2{});
  check_type(lw::bfloat16{});
}

TEST_CASE("slices of three axes take a number for each row, in place too", "[short rows]") {
  const auto check_type = []<class T>(T) {
    each_shape([](int rows, int columns) {
      const int pitch = columns + 3;
      const int plane = (rows + 1) * pitch;
      const guarded_numbers<T> x{plane + (rows - 1) * pitch + columns, 1}, bias{rows, 2};
      std::vector<T> expected(x.values.begin(), x.values.end());
      std::vector<T> dense(static_cast<std::size_t>(2 * rows * columns));
      std::vector<T> expected_dense;
      for (int i = 0; i < 2 * rows * columns; ++i) {
        const int row = i / columns % rows;
        const int at = i / columns / rows * plane + row * pitch + i % columns;
        expected_dense.push_back(static_cast<T>(x[at] + bias[row]));
        expected[static_cast<std::size_t>(at)] = expected_dense.back();
      }
      const auto v = lw::strided_view(x.values.data(), {2, rows, columns}, {plane, pitch, 1});
      const auto each_row = lw::view(bias.values, {rows, 1});
      require_ok(lw::apply(lw::add, v, each_row, lw::view(dense, v.shape())));
      CHECK(dense == expected_dense);
      require_ok(lw::apply(lw::add, v, each_row, v));
      CHECK(std::ranges::equal(x.values, expected));
      std::ranges::fill(dense, T{});
      require_ok(lw::copy(v, lw::view(dense, v.shape())));
      CHECK(dense == expected_dense);
    });
  };
  check_type(float{});
  check_type(std::uint8_t{});
}

TEST_CASE("a tensor of rank 12 is permuted", "[short rows]") {
  const std::vector<int> twos(lw::max_rank, 2);
  const std::vector<int> backwards{11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
  std::vector<float> x(4096), copied(4096), negated(4096);
  std::iota(x.begin(), x.end(), 0.0f);
  const auto reversed = lw::permute(lw::view(x, twos), backwards);
  require_ok(lw::copy(reversed, lw::view(copied, twos)));
  require_ok(lw::apply(lw::neg, reversed, lw::view(negated, twos)));
  int wrong = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    std::size_t mirrored = 0;
    for (std::size_t bit = 0; bit < 12; ++bit) mirrored |= (i >> bit & 1U) << (11 - bit);
    wrong += copied[i] != x[mirrored] || negated[i] != -x[mirrored];
  }
  CHECK(wrong == 0);
}

}  // namespace support::short_row_tests
