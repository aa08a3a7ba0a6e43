// Results whose values are known, the digest, wrong calls, and the memory that a call takes.
#include "digest.hpp"
#include "model.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/make_job.hpp"
#include "support/stack_depth.hpp"
#include "support/ulp.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace support::folds::result_tests {

using floats = std::vector<float>;
using lw::errc;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

template <class Out = float, class T = float>
Out reduced(auto how, std::vector<T> x) {
  Out result[] = {static_cast<Out>(77)};
  require_ok(lw::reduce(how, lw::view(x), lw::view(result)));
  return result[0];
}

constexpr std::ptrdiff_t stack_for_inputs(int inputs) {
  return std::ptrdiff_t{1024} * ((lw::native::width == 1 ? 8 : 16) + 2 * (inputs - 3));
}

template <class View>
lw::status run_rows(lw::row_op how, const View& x, const View& weight, const View& y) {
  if (how == lw::row_op::softmax) return lw::softmax(x, y);
  if (how == lw::row_op::log_softmax) return lw::log_softmax(x, y);
  if (how == lw::row_op::rms_norm) return lw::rms_norm(x, weight, y, 0.25f);
  return lw::layer_norm(x, weight, weight, y, 0.25f);
}

TEST_CASE("an empty input needs no per-axis scales", "[reductions]") {
  const floats no_scales;
  const std::vector<std::int8_t> no_codes;
  const auto in = lw::reshape(lw::view(no_codes, {0, 3}, lw::per_axis{0, no_scales}), {0, 2});
  floats sums{7, 7};
  CHECK(lw::reduce(lw::sum, in, lw::view(sums, {1, 2})).ok());
  CHECK(sums == floats{0, 0});
}

TEST_CASE("the digest of folds is the recorded one, and the model's", "[reductions][digest]") {
  const std::uint64_t found = fold_digest(
      [](const auto& x, const auto& y) { require_ok(lw::reduce(lw::sum, x, y)); },
      [](lw::row_op how, const auto&... views) { require_ok(run_rows(how, views...)); });
  const auto row = [](const auto& x, int i) { return floats(&x(i, 0), &x(i, 0) + x.shape()[1]); };
  const std::uint64_t modelled = fold_digest(
      [&](const auto& x, const auto& y) {
        for (int i = 0; i < 3; ++i) y(i, 0) = sum_of(row(x, i));
      },
      [&](lw::row_op how, const auto& x, const auto& weight, const auto& y) {
        for (int i = 0; i < 3; ++i) {
          for (std::int64_t j = 0; float result : row_of(how, row(x, i), 0.25f)) {
            if (how >= lw::row_op::rms_norm) result = lw::mul(result, weight(j));
            if (how == lw::row_op::layer_norm) result = lw::add(result, weight(j));
            y(i, j++) = result;
          }
        }
      });
  INFO("the model gives 0x" << std::hex << modelled);
  CHECK(modelled == recorded_fold_digest(native_fuses));
  CHECK(found == modelled);
}

TEST_CASE("a masked stretch leaves softmax alone", "[reductions]") {
  floats x(132, -infinity);
  x[64] = 1000;
  x[65] = 1001;
  floats y(x.size());
  require_ok(lw::log_softmax(lw::view(x, {2, 66}), lw::view(y, {2, 66})));
  CHECK(ulp_distance(y[64], -1.313261687518223) <= 2);
  CHECK(std::ranges::count(y, -infinity) == 130);
  require_ok(lw::softmax(lw::view(x, {2, 66}), lw::view(y, {2, 66})));
  CHECK(ulp_distance(y[64], 0.2689414213699951) <= 2);
  CHECK(ulp_distance(y[65], 0.7310585786300049) <= 2);
  CHECK(std::ranges::count(y, 0.0f) == 130);
}

TEST_CASE("a sum does not depend on how it is split", "[reductions]") {
  // The first accumulator loses its 7 ones. The others come to 993, and their last odd one is lost
  // in a tie.
  constexpr float expected = 0x1p24f + 992;
  floats x(1001, 1);
  x[0] = 0x1p24f;
  CHECK(reduced(lw::sum, x) == expected);
  floats columns(std::size_t{1001} * 40, 1);
  std::fill_n(columns.begin(), 40, 0x1p24f);
  floats sums(40);
  require_ok(lw::reduce(lw::sum, lw::view(columns, {1001, 40}), lw::view(sums, {1, 40})));
  CHECK(sums == floats(40, expected));
}

TEST_CASE("ties, NaN and zeros among the extremes", "[reductions]") {
  CHECK(reduced<std::int32_t>(lw::argmax, {1, 7, 7, 2}) == 1);
  CHECK(reduced<std::int32_t>(lw::argmax, {1, not_a_number, 9, not_a_number}) == 1);
  CHECK(reduced<std::int32_t>(lw::argmax, {-0.0f, 0}) == 0);
  for (std::size_t length = 2; length < 140; ++length) {
    for (const std::size_t place : {std::size_t{0}, length / 2, length - 1}) {
      floats x(length, -0.0f);
      x[place] = 0;
      REQUIRE(same_value(reduced(lw::maximum, x), 0));
      REQUIRE(same_value(reduced(lw::minimum, x), -0.0f));
      x[place] = not_a_number;
      REQUIRE(std::isnan(reduced(lw::maximum, x)));
    }
  }
}

TEST_CASE("reductions of nothing, and integer sums that pass the limits", "[reductions]") {
  CHECK(same_value(reduced(lw::sum, {}), 0));
  CHECK(std::isnan(static_cast<float>(reduced<lw::float16>(lw::mean, {}))));
  CHECK(reduced(lw::maximum, {}) == -infinity);
  CHECK(reduced(lw::minimum, {}) == infinity);
  CHECK(reduced<std::int32_t, std::int32_t>(lw::maximum, {}) == INT32_MIN);
  CHECK(reduced<std::int64_t, std::int64_t>(lw::sum, {INT64_MAX, 5, -7}) == INT64_MAX - 2);
  CHECK(reduced<std::int64_t, std::int64_t>(lw::sum, {INT64_MIN, -1}) == INT64_MIN);
}

TEST_CASE("an integer mean is the exact sum over the count, truncated", "[reductions]") {
  using bytes = std::vector<std::uint8_t>;
  for (int level = 0; level < 256; ++level) {
    const auto flat = static_cast<std::uint8_t>(level);
    REQUIRE(reduced<std::uint8_t>(lw::mean, bytes(level % 23 == 0 ? 299 * 299 : 299, flat)) ==
            flat);
  }
  for (const std::size_t length : {32768U, 32769U, 65535U, 65536U}) {
    for (const int limit : {INT16_MIN, INT16_MAX}) {
      const std::vector row(length, static_cast<std::int16_t>(limit));
      CHECK(reduced<std::int16_t>(lw::mean, row) == limit);
    }
  }
  CHECK(reduced<std::uint8_t>(lw::mean, bytes{}) == 0);
  CHECK(reduced<std::int64_t, std::int64_t>(lw::mean, {INT64_MAX, INT64_MAX, INT64_MAX - 1}) ==
        INT64_MAX - 1);
  CHECK(reduced<std::int64_t, std::int64_t>(lw::mean, {INT64_MIN, INT64_MIN, INT64_MIN + 1}) ==
        INT64_MIN + 1);
  CHECK(reduced<std::int64_t, std::int64_t>(lw::mean, {-7, 0}) == -3);
}

TEST_CASE("rows whose sums leave the range are done again", "[reductions]") {
  constexpr float greatest = std::numeric_limits<float>::max();
  CHECK(ulp_distance(reduced(lw::mean, {2e38f, 3e38f, 1e38f}), 2e38) <= 2);
  for (std::size_t length = 1; length < 70; ++length)
    REQUIRE(ulp_distance(reduced(lw::mean, floats(length, greatest)), greatest) <= 4);
  const auto normed = [](bool is_layer_norm, floats x, float epsilon) {
    const auto all = lw::view(x);
    require_ok(is_layer_norm ? lw::layer_norm(all, all, epsilon) : lw::rms_norm(all, all, epsilon));
    return x;
  };
  CHECK(ulp_distance(normed(false, floats(4096, 5e17f), 1e-5f)[7], 1) <= 2);
  CHECK(ulp_distance(normed(false, {3e-25f, -4e-25f}, 0)[1], -1.131370849898476) <= 3);
  CHECK(ulp_distance(normed(false, {0x1p63f, 0x1.234568p-60f}, 0)[1],
                     0x1.234568p-123 * 1.4142135623730951) <= 3);
  CHECK(ulp_distance(normed(true, {1e20f, -2e20f, 4e20f}, 1e-5f)[2], 1.224744871391589) <= 3);
  CHECK(ulp_distance(normed(true, {greatest, -greatest, -greatest}, 0)[0], 1.4142135623730951) <=
        3);
  CHECK(normed(true, floats(100, 3e38f), 1e-5f) == floats(100, 0));
  CHECK(normed(true, floats(100, 1e10f), 1e-35f) == floats(100, 0));
}

TEST_CASE("rank 0 folds every axis, and is a row of one", "[reductions]") {
  floats x{1, 2, 3, 4, 5, 6};
  float result = 0;
  const auto one = lw::view(&result, {});
  require_ok(lw::reduce(lw::sum, lw::permute(lw::view(x, {2, 3}), {1, 0}), one));
  CHECK(result == 21);
  require_ok(lw::rms_norm(one, one, 0));
  CHECK(ulp_distance(result, 1) <= 1);
  require_ok(lw::log_softmax(one, one));
  CHECK(result == 0);
  require_ok(lw::softmax(one, one));
  CHECK(result == 1);
}

TEST_CASE("long sums and large means keep their digits", "[reductions]") {
  random r{5};
  floats x(100000);
  double exact = 0;
  for (float& value : x) {
    value = 10000 + static_cast<float>(r.between(0, 1023)) / 1024;
    exact += value;
  }
  CHECK(std::abs(reduced(lw::sum, x) - exact) <= 21 * 0x1p-24 * exact);

  const double mean = exact / 100000;
  double variance = 0;
  for (const float value : x) variance += (value - mean) * (value - mean) / 100000;
  floats one{1};
  floats y(x.size());
  require_ok(run_rows(lw::row_op::layer_norm, lw::view(x), lw::view(one), lw::view(y)));
  double worst = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    worst = std::max(worst, std::abs(y[i] - ((x[i] - mean) / std::sqrt(variance + 0.25) + 1)));
  CHECK(worst <= 8 * 0x1p-24);
}

TEST_CASE("a wrong fold says why, and writes nothing", "[reductions]") {
  floats memory(1500, 1);
  std::uint8_t places[] = {9, 9};
  const auto x = lw::view(memory.data(), {2, 300});
  const auto y = lw::view(&memory[600], {2, 300});
  const auto weight = lw::view(&memory[1200], {300});
  const auto out = [&](const lw::shape& shape) { return lw::view(&memory[600], shape); };
  check_error(lw::reduce(lw::sum, x, out({2})), errc::shape_mismatch,
              {"rank 2", "output 1", "[2, 1]"});
  check_error(lw::reduce(lw::sum, x, out({300})), errc::shape_mismatch, {"[1, 300]"});
  check_error(lw::reduce(lw::sum, x, out({3, 1})), errc::shape_mismatch, {"axis 0"});
  check_error(lw::reduce(lw::sum, x, lw::view(&memory[599], {2, 1})), errc::overlap, {"input"});
  check_error(lw::reduce(lw::sum, x, lw::strided_view(&memory[600], {2, 300}, {1, 0})),
              errc::overlap, {"itself"});
  check_error(lw::reduce(lw::sum, x, out({2, 1}), {2, 2}), errc::invalid_argument, {"part"});
  check_error(lw::reduce(lw::argmax, x, lw::view(places, {2, 1})), errc::overflow, {"255", "299"});
  check_error(lw::reduce(lw::argmax, out({2, 0}), lw::view(places, {2, 1})), errc::invalid_shape,
              {"empty"});
  check_error(lw::softmax(x, out({300, 2})), errc::shape_mismatch, {"axis 0"});
  check_error(lw::softmax(x, lw::view(&memory[1], {2, 300})), errc::overlap, {"input"});
  check_error(lw::rms_norm(x, out({300}), y, 1e-5f), errc::overlap, {"second input"});
  check_error(lw::rms_norm(x, lw::view(&memory[1200], {299}), y, 1e-5f), errc::shape_mismatch,
              {"299"});
  for (const float epsilon : {-1e-9f, infinity, not_a_number})
    check_error(lw::rms_norm(x, weight, y, epsilon), errc::invalid_argument, {"epsilon"});
  CHECK(memory == floats(1500, 1));
  CHECK((places[0] == 9 && places[1] == 9));
}

TEST_CASE("a fold takes no heap, and a fixed amount of stack", "[reductions]") {
  floats x(200000, 1);
  std::vector<lw::float16> y(x.size());
  lw::status s;
  for (const lw::shape& shape : {lw::shape{2, 100000}, lw::shape{50000, 4}}) {
    const auto in = lw::flip(lw::view(x, shape), 1);
    const auto out = lw::view(y, shape);
    const auto means = lw::view(y, {1, shape[1]});
    const auto run = [&] {
      s.update(lw::softmax(in, out));
      s.update(lw::layer_norm(in, in, in, in, 1e-5f));
      s.update(lw::reduce(lw::mean, in, means));
    };
    const std::size_t before = allocation_count();
    run();
    CHECK(allocation_count() == before);
    require_ok(s);
    if (has_small_frames) CHECK(stack_depth(run) <= stack_for_inputs(3));
  }
}

TEST_CASE("a fold of six staged inputs of doubles takes a fixed amount of stack", "[reductions]") {
  std::vector<double> x(60000, 1);
  std::vector<double> y(x.size());
  const auto in = lw::permute(lw::view(x, {200, 300}), {1, 0});
  const auto out = lw::view(y, {300, 200});
  lw::status s;
  const auto run = [&] {
    s.update(lw::softmax([](auto... v) { return (v + ...); }, in, in, in, in, in, in, out));
  };
  run();
  require_ok(s);
  CHECK(y.back() == 1.0 / 200);
  if (has_small_frames) CHECK(stack_depth(run) <= stack_for_inputs(6));
}

}  // namespace support::folds::result_tests
