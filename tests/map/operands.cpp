// Calls with several inputs or outputs, against a naive loop. All values are small whole numbers,
// so every result is exact.
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/make_job.hpp"
#include "support/operand.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace support::operand_tests {

using numbers = std::vector<double>;

void run_in_parts(random& rng, const std::function<lw::status(const lw::part&)>& call) {
  const int parts = rng.pick({1, 1, 1, 2, 3, 7});
  for (int part = 0; part < parts; ++part) require_ok(call({part, parts}));
}

void check_output(const numbers& found, const untyped_operand& out,
                  const std::function<double(std::size_t)>& expected) {
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] != expected(i))
      FAIL("element " << i << ": " << found[i] << ", not " << expected(i));
  }
  REQUIRE(out.has_all_canaries());
}

// The first input has the whole shape, and so does the output.
struct binary_layouts {
  layout a;
  layout b;
  layout out;
};

std::vector<binary_layouts> make_binary_layouts() {
  std::vector<binary_layouts> all;
  // Each kind of row beside each other, at lengths around those of the blocks.
  for (const std::int64_t columns : {1, 2, 3, 4, 7, 16, 24, 32, 33, 64, 72, 80, 129, 257, 1100}) {
    for (const std::int64_t rows : {2, columns < 100 ? 37 : 5, columns < 5 ? 2500 : 1}) {
      const indices shape{rows, columns};
      const layout packed = dense(shape);
      const layout cut{shape, {columns + 1, 1}};
      const layout alternating{shape, {2 * columns, 2}};
      const layout transposed{shape, {1, rows}};
      const layout mirrored{shape, {columns, -1}};
      for (const layout& b : {dense({columns}), dense({rows, 1}), dense({}), alternating}) {
        for (const layout& a : {packed, cut, alternating, transposed, mirrored})
          all.push_back({a, b, packed});
        all.push_back({packed, b, transposed});
      }
    }
  }
  random rng{90};
  for (int round = 0; round < 250; ++round) {
    const indices shape = random_shape(rng, rng.pick({30, 300, 300, 2500}));
    all.push_back({random_layout(rng, shape, true), random_broadcast(rng, shape),
                   random_layout(rng, shape, false)});
  }
  return all;
}

template <class A, class B, class Out>
void check_binary(const auto& op, double (*exact)(double, double), int one_in) {
  static const std::vector<binary_layouts> all = make_binary_layouts();
  random rng{sizeof(A) + 10 * sizeof(B)};
  for (const binary_layouts& l : all) {
    if (!rng.one_in(one_in)) continue;
    INFO(l.a.name() << "; " << l.b.name() << "; to " << l.out.name());
    const indices& shape = l.out.shape;
    const operand<A> a{rng, l.a};
    const operand<B> b{rng, l.b};
    const operand<Out> out{rng, l.out};
    const numbers x = a.values(shape);
    const numbers y = b.values(shape);
    run_in_parts(rng,
                 [&](auto part) { return lw::apply(op, a.view(), b.view(), out.view(), part); });
    const numbers z = out.values(shape);
    check_output(z, out, [&](std::size_t i) { return exact(x[i], y[i]); });
    if constexpr (std::same_as<A, Out>) {
      run_in_parts(
          rng, [&](auto part) { return lw::apply(op, out.view(), b.view(), out.view(), part); });
      check_output(out.values(shape), out, [&](std::size_t i) { return exact(z[i], y[i]); });
    }
    if constexpr (std::same_as<A, B> && std::same_as<A, Out>) {
      const numbers before = out.values(shape);
      run_in_parts(
          rng, [&](auto part) { return lw::apply(op, b.view(), out.view(), out.view(), part); });
      check_output(out.values(shape), out, [&](std::size_t i) { return exact(y[i], before[i]); });
    }
  }
}

TEST_CASE("two inputs in any layout, broadcast, in parts and in place", "[engine]") {
  const auto difference = [](double a, double b) { return a - b; };
  check_binary<float, float, float>(lw::sub, difference, 1);
  check_binary<std::int16_t, float, lw::float16>(lw::sub, difference, 3);
  check_binary<double, std::uint8_t, double>(lw::sub, difference, 6);
  check_binary<std::int8_t, std::int32_t, std::int8_t>(
      lw::sub, [](double a, double b) { return std::max(a - b, -128.0); }, 6);
  check_binary<float, std::int8_t, bool>(
      lw::less, [](double a, double b) { return a < b ? 1.0 : 0.0; }, 6);
}

TEST_CASE("six inputs and two outputs, one of them in place", "[engine]") {
  const auto op = [](auto a, auto b, auto c, auto d, auto e, auto f) {
    return std::pair{a * b - c + d * e, f - a};
  };
  random rng{91};
  for (int round = 0; round < 120; ++round) {
    const indices shape = random_shape(rng, rng.pick({30, 300, 2500}));
    const operand<float> a{rng, random_layout(rng, shape, false)};
    const operand<std::uint8_t> b{rng, random_broadcast(rng, shape)};
    const operand<float> c{rng, random_broadcast(rng, shape)};
    const operand<lw::bfloat16> d{rng, random_broadcast(rng, shape)};
    const operand<std::int32_t> e{rng, random_broadcast(rng, shape)};
    const operand<std::int16_t> f{rng, random_broadcast(rng, shape)};
    const operand<std::int8_t> second{rng, random_layout(rng, shape, false)};
    const numbers in[] = {a.values(shape), b.values(shape), c.values(shape),
                          d.values(shape), e.values(shape), f.values(shape)};
    INFO("round " << round);
    run_in_parts(rng, [&](auto part) {
      return lw::apply(op, a.view(), b.view(), c.view(), d.view(), e.view(), f.view(),
                       lw::outputs(a.view(), second.view()), part);
    });
    check_output(a.values(shape), a, [&](std::size_t i) {
      return in[0][i] * in[1][i] - in[2][i] + in[3][i] * in[4][i];
    });
    check_output(second.values(shape), second, [&](std::size_t i) { return in[5][i] - in[0][i]; });
  }
}

TEST_CASE("a camera frame with numbers for each channel", "[engine]") {
  const auto op = [](auto x, auto mean, auto scale) { return (x - mean) * scale; };
  random rng{92};
  for (const std::int64_t pixels : {1, 17, 130, 1025, 2700}) {
    for (const std::int64_t channels : {2, 3, 4}) {
      const indices shape{pixels, channels};
      const operand<float> mean{rng, dense({channels})};
      const operand<float> scale{rng, dense({channels})};
      const numbers m = mean.values(shape);
      const numbers s = scale.values(shape);
      for (const layout& from : {dense(shape), {shape, {channels, -1}}, {shape, {4, -1}}}) {
        for (const layout& to : {dense(shape), {shape, {1, pixels}}, {shape, {5, 1}}}) {
          INFO(from.name() << " to " << to.name());
          const operand<std::uint8_t> frame{rng, from};
          const operand<float> out{rng, to};
          const numbers x = frame.values(shape);
          run_in_parts(rng, [&](auto part) {
            return lw::apply(op, frame.view(), mean.view(), scale.view(), out.view(), part);
          });
          check_output(out.values(shape), out, [&](std::size_t i) { return (x[i] - m[i]) * s[i]; });
        }
      }
    }
  }
}

TEST_CASE("fill, in any layout", "[engine]") {
  random rng{93};
  const auto check_fill = [&]<class T>(T value) {
    for (int round = 0; round < 60; ++round) {
      const indices shape = random_shape(rng, rng.pick({30, 300, 2500}));
      const operand<T> out{rng, random_layout(rng, shape, false)};
      run_in_parts(rng, [&](auto part) { return lw::fill(out.view(), value, part); });
      check_output(out.values(shape), out, [&](std::size_t) { return static_cast<double>(value); });
    }
  };
  check_fill(std::uint8_t{114});
  check_fill(std::int16_t{-1234});
  check_fill(0.1f);
  check_fill(0.1);
}

TEST_CASE("fill encodes its number as copy would", "[engine]") {
  std::int64_t wide[3] = {};
  lw::bfloat16 brief[1];
  require_ok(lw::fill(lw::view(brief), (std::int64_t{1} << 60) + (std::int64_t{1} << 52) + 1));
  CHECK(brief[0].bits() == 0x5d81);
  require_ok(lw::fill(lw::view(wide), INT64_MAX - 1));
  CHECK(wide[2] == INT64_MAX - 1);
  std::uint8_t bytes[3] = {};
  require_ok(lw::fill(lw::view(bytes), 300));
  CHECK(bytes[2] == 255);
  require_ok(lw::fill(lw::view(bytes), -1));
  CHECK(bytes[2] == 0);
  require_ok(lw::fill(lw::view(bytes, lw::quantization{0.5f, 10}), 1.25f));
  CHECK(bytes[2] == 13);
  check_error(lw::fill(lw::view(bytes, lw::quantization{0.0f}), 1.0f),
              lw::errc::invalid_quantization, {"output"});
  CHECK(bytes[2] == 13);
  lw::float16 half[1];
  require_ok(lw::fill(lw::view(half), 1 + 0x1p-11 + 0x1p-30));
  CHECK(static_cast<float>(half[0]) == 1 + 0x1p-10f);
}

TEST_CASE("quantized inputs each have their own scale and zero point", "[engine]") {
  const std::int8_t a[] = {4, -2, 127};
  const std::int8_t b[] = {3, -5, 127};
  const auto results = [&](const auto& op, lw::rounding ties) {
    std::vector<std::int8_t> out(3);
    require_ok(lw::apply(op, lw::view(a, lw::quantization{0.5f, 1}),
                         lw::view(b, lw::quantization{0.25f, -1}),
                         lw::view(out, lw::quantization{1, 1, ties})));
    return std::vector<int>(out.begin(), out.end());
  };
  CHECK(results(lw::add, lw::rounding::ties_away) == std::vector{4, -2, 96});
  CHECK(results(lw::add, lw::rounding::ties_to_even) == std::vector{3, -1, 96});
  CHECK(results(lw::mul, lw::rounding::ties_away) == std::vector{3, 3, 127});
}

}  // namespace support::operand_tests
