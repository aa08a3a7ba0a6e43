// A result depends only on its sequence of values: not on the strides, the alignment, the other
// rows or the parts. Random calls must give the model's bits, and touch nothing else.
#include "model.hpp"
#include "placed.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <ostream>
#include <span>
#include <vector>

namespace support::folds::layout_tests {

struct trial {
  random r;
  lw::shape whole;
  lw::shape kept;  // with 1 on the folded axes
  std::int64_t parts = 1;

  // The extents lie around the sizes of registers, blocks, chunks and tiles.
  trial(int seed, bool only_last_axis) : r{static_cast<std::uint64_t>(seed) * 7919} {
    do {
      whole = {};
      for (std::int64_t axis = r.between(1, 4); axis != 0; --axis) {
        whole.push_back(r.pick({1, 2, 3, 7, 14, 22, 31, 63, 130, 511, 1100, 4095, 9000}) +
                        r.between(0, 2));
      }
    } while (whole.elements() > (seed % 8 == 0 ? 200000 : 20000));
    kept = whole;
    for (int axis = 0; axis < whole.rank(); ++axis) {
      if (only_last_axis ? axis == whole.rank() - 1 : r.one_in(2)) kept[axis] = 1;
    }
    if (r.one_in(3)) parts = r.between(2, 5);
  }

  // A shape that broadcasts to the whole.
  lw::shape some_axes() {
    lw::shape some = whole;
    for (int axis = 0; axis < whole.rank(); ++axis) some[axis] = r.one_in(2) ? 1 : whole[axis];
    return some;
  }

  // Values with ties. In some trials they have a large mean, or are now and then huge or not
  // finite.
  std::function<float()> numbers() {
    const float mean = r.one_in(4) ? 1000 : 0;
    const int rarity = r.one_in(3) ? static_cast<int>(2 * whole.elements() / kept.elements()) : 0;
    return [this, mean, rarity] {
      using limits = std::numeric_limits<float>;
      if (rarity != 0 && r.one_in(rarity))
        return r.pick({limits::quiet_NaN(), limits::infinity(), -limits::infinity(), 1e30f});
      return r.one_in(8) ? r.pick({0.0f, -0.0f, 8.0f, -8.0f}) + mean
                         : r.with_exponent(-6, 2) + mean;
    };
  }

  void in_parts(const std::function<lw::status(lw::part)>& call) const {
    for (std::int64_t index = parts; index-- != 0;) require_ok(call({index, parts}));
  }

  // From all values in row-major order.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> sequences(const std::vector<T>& values) const {
    lw::strides steps = kept;
    for (std::int64_t axis = kept.rank() - 1, step = 1; axis >= 0; step *= kept[axis--])
      steps[axis] = step;
    std::vector<std::vector<T>> all(static_cast<std::size_t>(kept.elements()));
    std::size_t i = 0;
    for (const std::int64_t owner : offsets_in(whole, kept, steps))
      all[static_cast<std::size_t>(owner)].push_back(values[i++]);
    return all;
  }

  template <class T>
  void check(const placed<T>& out, const std::vector<T>& expected) const {
    const std::vector<T> found = out.values(out.shape);
    std::size_t i = 0;
    const auto same = [](const T& a, const T& b) {
      return std::ranges::equal(std::as_bytes(std::span{&a, 1}), std::as_bytes(std::span{&b, 1})) ||
             (std::isnan(static_cast<float>(a)) && std::isnan(static_cast<float>(b)));
    };
    while (i < found.size() && same(found[i], expected[i])) ++i;
    INFO(whole << " folded to " << kept << " in " << parts << " parts");
    if (i != found.size()) {
      FAIL("result " << i << " is " << static_cast<float>(found[i]) << ", not "
                     << static_cast<float>(expected[i]));
    }
    REQUIRE(out.has_only_its_elements());
  }

  // reduce(output view, part) must give model(sequence).
  template <class Out, class T, class Reduce, class Model>
  void check_reduction(const std::vector<T>& values, const Reduce& reduce, const Model& model) {
    const placed<Out> out{r, kept};
    in_parts([&](lw::part which) { return reduce(out.view(), which); });
    std::vector<Out> expected;
    for (const std::vector<T>& x : sequences(values))
      expected.push_back(static_cast<Out>(model(x)));
    check(out, expected);
  }

  template <class Out, class T, class How, class View, class Model>
  void check_reduction(How how, const View& in, const std::vector<T>& values, const Model& model) {
    check_reduction<Out>(
        values, [&](const auto& out, lw::part which) { return lw::reduce(how, in, out, which); },
        model);
  }

  // All rows' results, in row-major order.
  template <class T>
  [[nodiscard]] std::vector<T> rows(lw::row_op how, const std::vector<T>& values) const {
    std::vector<T> all;
    for (const std::vector<T>& x : sequences(values)) {
      for (const T y : row_of<T>(how, x, T{0.25})) all.push_back(y);
    }
    return all;
  }
};

template <class T, class Op>
std::vector<T> joined(std::vector<T> a, const std::vector<T>& b, const Op& op) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = op(a[i], b[i]);
  return a;
}

std::vector<lw::float16> halves_of(const std::vector<float>& x) { return {x.begin(), x.end()}; }

constexpr auto greatest = [](const auto& x) { return extreme_of(x, true); };
constexpr auto least = [](const auto& x) { return extreme_of(x, false); };
constexpr auto place_of_greatest = [](const auto& x) { return place_of_extreme(x, true); };
constexpr auto place_of_least = [](const auto& x) { return place_of_extreme(x, false); };

constexpr int trials = 120;

TEST_CASE("reductions of floats give the model's bits in any layout", "[reductions]") {
  for (int seed = 0; seed < trials; ++seed) {
    INFO("seed " << seed);
    trial t{seed, false};
    const placed<float> x{t.r, t.whole, t.numbers()};
    const std::vector<float> values = x.values(t.whole);
    t.check_reduction<float>(lw::sum, x.view(), values, sum_of<float>);
    t.check_reduction<lw::float16>(lw::mean, x.view(), values, mean_of<float>);
    const placed<float> huge{t.r, t.whole, [&] { return t.r.with_exponent(120, 127); }};
    t.check_reduction<float>(lw::mean, huge.view(), huge.values(t.whole), mean_of<float>);
    t.check_reduction<float>(lw::maximum, x.view(), values, greatest);
    t.check_reduction<float>(lw::minimum, x.view(), values, least);
    t.check_reduction<std::int32_t>(lw::argmax, x.view(), values, place_of_greatest);

    const placed<lw::float16> w{t.r, t.some_axes(),
                                [&] { return lw::float16{t.r.with_exponent(-3, 1)}; }};
    const std::vector<float> products = joined(w.values<float>(t.whole), values, lw::mul);
    t.check_reduction<float>(
        products,
        [&](const auto& out, lw::part which) {
          return lw::reduce(lw::sum, lw::mul, w.view(), x.view(), out, which);
        },
        sum_of<float>);
    t.check_reduction<std::int64_t>(
        products,
        [&](const auto& out, lw::part which) {
          return lw::reduce(lw::argmin, lw::mul, w.view(), x.view(), out, which);
        },
        place_of_least);
  }
}

TEST_CASE("so do reductions of doubles, and of bytes with a scale for each index", "[reductions]") {
  for (int seed = 0; seed < trials / 2; ++seed) {
    INFO("seed " << seed);
    trial t{seed, false};
    const placed<double> x{t.r, t.whole, [draw = t.numbers()] { return double{draw()} / 3; }};
    t.check_reduction<double>(lw::sum, x.view(), x.values(t.whole), sum_of<double>);
    t.check_reduction<std::int32_t>(lw::argmax, x.view(), x.values(t.whole), place_of_greatest);

    const placed<std::int8_t> q{t.r, t.whole, [&] { return static_cast<std::int8_t>(t.r.bits()); }};
    const std::int64_t axis = t.r.between(0, t.whole.rank() - 1);
    lw::shape one_axis = t.whole;
    for (int i = 0; i < t.whole.rank(); ++i) one_axis[i] = i == axis ? t.whole[i] : 1;
    const placed<float> steps{t.r, one_axis, [&] { return lw::abs(t.r.with_exponent(-4, 0)); }};
    const std::vector<float> scales = steps.values(one_axis);
    t.check_reduction<float>(lw::sum, q.view(lw::per_axis{axis, scales}),
                             joined(q.values<float>(t.whole), steps.values(t.whole), lw::mul),
                             sum_of<float>);
  }
}

TEST_CASE("reductions of integers are exact in any layout", "[reductions]") {
  const auto total = [](const std::vector<std::int64_t>& x) {
    std::int64_t all = 0;
    for (const std::int64_t next : x) all += next;
    return all;
  };
  const auto mean = [&](const auto& x) { return total(x) / std::ssize(x); };
  const auto top = [](const auto& x) { return x[place_of_extreme(x, true)]; };
  for (int seed = 0; seed < trials / 2; ++seed) {
    INFO("seed " << seed);
    trial t{seed, false};
    const placed<std::uint8_t> a{t.r, t.whole,
                                 [&] { return static_cast<std::uint8_t>(t.r.bits()); }};
    const placed<std::int32_t> b{t.r, t.whole,
                                 [&] { return static_cast<std::int32_t>(t.r.bits()); }};
    const placed<std::int64_t> c{t.r, t.whole, [&] { return t.r.between(-99, 99) * 0x1234567891; }};
    const auto as = a.values<std::int64_t>(t.whole);
    const auto bs = b.values<std::int64_t>(t.whole);
    const auto cs = c.values(t.whole);
    t.check_reduction<std::int64_t>(lw::sum, a.view(), as, total);
    t.check_reduction<std::int64_t>(lw::sum, b.view(), bs, total);
    t.check_reduction<std::int64_t>(lw::sum, c.view(), cs, total);
    t.check_reduction<std::int32_t>(lw::maximum, b.view(), bs, top);
    t.check_reduction<std::uint8_t>(lw::maximum, a.view(), as, top);
    t.check_reduction<std::uint8_t>(lw::mean, a.view(), as, mean);
    t.check_reduction<std::int64_t>(lw::mean, c.view(), cs, mean);
    t.check_reduction<std::int32_t>(lw::argmax, a.view(), as, place_of_greatest);
    t.check_reduction<std::int32_t>(lw::argmin, c.view(), cs, place_of_least);
  }
}

TEST_CASE("softmax and the norms give the model's bits in any layout", "[reductions]") {
  using enum lw::row_op;
  for (int seed = 0; seed < trials; ++seed) {
    INFO("seed " << seed);
    trial t{seed, true};
    const auto small = [&] { return t.r.with_exponent(-2, 0); };
    const placed<float> weight{t.r, t.some_axes(), small};
    const placed<float> bias{t.r, t.some_axes(), small};
    for (const lw::row_op how : {softmax, log_softmax, rms_norm, layer_norm}) {
      INFO("row_op " << static_cast<int>(how));
      const placed<float> x{t.r, t.whole, t.numbers()};
      const placed<float> apart{t.r, t.whole};
      const placed<float>& y = t.r.one_in(2) ? x : apart;
      std::vector<float> expected = t.rows(how, x.values(t.whole));
      if (how >= rms_norm) expected = joined(expected, weight.values(t.whole), lw::mul);
      if (how == layer_norm) expected = joined(expected, bias.values(t.whole), lw::add);
      t.in_parts([&](lw::part which) {
        if (how == softmax) return lw::softmax(x.view(), y.view(), which);
        if (how == log_softmax) return lw::log_softmax(x.view(), y.view(), which);
        if (how == rms_norm) return lw::rms_norm(x.view(), weight.view(), y.view(), 0.25, which);
        return lw::layer_norm(x.view(), weight.view(), bias.view(), y.view(), 0.25f, which);
      });
      t.check(y, expected);
    }
  }
}

// Within a few roundings of the true value. Layer_norm's results count as of size 1 at least.
template <class T>
void check_scaled_rows(int power, lw::row_op how, T epsilon) {
  using limits = std::numeric_limits<T>;
  INFO("2^" << power << ", row_op " << static_cast<int>(how) << ", epsilon " << epsilon);
  trial t{power + 2000, true};
  t.whole = {t.r.pick({1, 3}), t.r.one_in(100) ? 2400 : t.r.pick({2, 9, 35})};
  if (t.r.one_in(20)) t.whole = {70, 3};
  t.kept = {t.whole[0], 1};
  // Every third row is an ordinary one. Whole numbers stay exact down to the least subnormal.
  const std::int64_t length = t.whole[1];
  const auto power_of = [&](std::int64_t i) { return i / length % 3 == 1 ? 0 : power; };
  const bool has_large_mean = t.r.one_in(3);
  std::vector<double> small;
  const placed<T> x{t.r, t.whole, [&] {
                      const auto i = std::ssize(small);
                      const std::int64_t drawn = i % length < 2
                                                     ? 14 + i % length
                                                     : t.r.between(has_large_mean ? 13 : -15, 15);
                      small.push_back(static_cast<double>(drawn));
                      return lw::mul(static_cast<T>(drawn), std::ldexp(T{1}, power_of(i)));
                    }};
  std::vector<T> expected;
  for (const std::vector<T>& row : t.sequences(x.values(t.whole))) {
    const auto first = std::ssize(expected);
    const auto at = [&](std::int64_t i) {
      return static_cast<long double>(small[static_cast<std::size_t>(first + i)]);
    };
    long double sum = 0;
    long double squares = 0;
    for (std::int64_t i = 0; i < length; ++i) {
      sum += how == lw::row_op::layer_norm ? at(i) : 0;
      squares += at(i) * at(i);
    }
    const auto n = static_cast<long double>(length);
    const long double spread = std::sqrt(squares * n - sum * sum) / n;
    const long double divisor = std::hypot(std::ldexp(spread, power_of(first) / 2),
                                           std::ldexp(std::sqrt(static_cast<long double>(epsilon)),
                                                      power_of(first) / 2 - power_of(first)));
    long double worst = 0;
    for (std::int64_t i = 0; const T y : row_of(how, row, epsilon)) {
      const long double exact = std::ldexp(at(i++) - sum / n, power_of(first) / 2) / divisor;
      const long double floor =
          how == lw::row_op::layer_norm ? 1 : limits::min() / limits::epsilon();
      worst = std::max(worst,
                       is_finite(y) ? std::abs(y - exact) / std::max(std::abs(exact), floor) : 1);
      expected.push_back(y);
    }
    // Where long double is only a double, it is no reference for one. The bits are still checked.
    if constexpr (std::numeric_limits<long double>::digits > limits::digits)
      REQUIRE(worst <= 5 * limits::epsilon());
  }
  const placed<T> apart{t.r, t.whole};
  const placed<T>& y = t.r.one_in(2) ? x : apart;
  T one[] = {1};
  const bool has_weight = t.r.one_in(2);
  std::vector<T> ones(static_cast<std::size_t>(length), 1);
  const auto weight = t.r.one_in(3) ? lw::view(one) : lw::view(ones);
  t.in_parts([&](lw::part which) {
    if (how == lw::row_op::layer_norm) return lw::layer_norm(x.view(), y.view(), epsilon, which);
    return has_weight ? lw::rms_norm(x.view(), weight, y.view(), epsilon, which)
                      : lw::rms_norm(x.view(), y.view(), epsilon, which);
  });
  t.check(y, expected);
}

template <class T>
void check_every_power() {
  using limits = std::numeric_limits<T>;
  // A chip or a program that flushes subnormals has none to offer, and loses the small
  // differences from a mean.
  const volatile T tiny = limits::min();
  T half[] = {tiny};
  require_ok(lw::apply(lw::affine(0.5, 0), lw::view(half), lw::view(half)));
  const bool flushes = !(lw::mul(half[0], T{0x1p30f}) > 0) || lw::div(tiny, T{2}) == 0;
  const int first = limits::min_exponent - (flushes ? -limits::digits : limits::digits);
  for (int power = first; power <= limits::max_exponent - 4; ++power) {
    const T epsilon = power % 5 == 0 ? T{1e-5f} : power % 5 == 1 ? limits::min() : 0;
    check_scaled_rows<T>(power, lw::row_op::rms_norm, epsilon);
    check_scaled_rows<T>(power, lw::row_op::layer_norm, epsilon);
  }
}

TEST_CASE("the norms are right for rows scaled by every power of two", "[reductions]") {
  check_every_power<float>();
  check_every_power<double>();
}

TEST_CASE("softmax and the norms give them after an op, on float16 and on doubles",
          "[reductions]") {
  for (int seed = 0; seed < trials / 2; ++seed) {
    INFO("seed " << seed);
    trial t{seed, true};
    const placed<float> x{t.r, t.whole, t.numbers()};
    const placed<lw::float16> h{t.r, t.whole,
                                [&] { return lw::float16{t.r.with_exponent(-3, 1)}; }};
    const placed<lw::float16> y{t.r, t.whole};
    const placed<double> d{t.r, t.whole, [draw = t.numbers()] { return double{draw()} / 3; }};
    const std::vector<float> xs = x.values(t.whole);
    const std::vector<float> hs = h.values<float>(t.whole);
    const std::vector<double> ds = d.values(t.whole);

    t.in_parts([&](lw::part which) { return lw::softmax(x.view(), y.view(), which); });
    t.check(y, halves_of(t.rows(lw::row_op::softmax, xs)));
    t.in_parts([&](lw::part which) { return lw::softmax(h.view(), y.view(), which); });
    t.check(y, halves_of(t.rows(lw::row_op::softmax, hs)));
    t.in_parts(
        [&](lw::part which) { return lw::softmax(lw::mul, h.view(), x.view(), x.view(), which); });
    t.check(x, t.rows(lw::row_op::softmax, joined(hs, xs, lw::mul)));
    t.in_parts(
        [&](lw::part which) { return lw::rms_norm(h.view(), h.view(), h.view(), 0.25, which); });
    t.check(h, halves_of(joined(t.rows(lw::row_op::rms_norm, hs), hs, lw::mul)));
    t.in_parts([&](lw::part which) { return lw::softmax(d.view(), d.view(), which); });
    t.check(d, t.rows(lw::row_op::softmax, ds));
  }
}

}  // namespace support::folds::layout_tests
