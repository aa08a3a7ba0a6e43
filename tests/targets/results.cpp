// Results that need more than float32, on integers, in reductions and through workloads. This is
// built with -ffast-math, under which a compiler may treat the bits of an integer as a float's.
#include "check.hpp"
#include "support/random.hpp"

#include <lanewise/workload.hpp>

#include <algorithm>
#include <cfloat>
#include <limits>
#include <span>
#include <vector>

namespace targets {

using std::int32_t, std::int64_t, std::uint64_t;
__extension__ using exact = __int128;

template <class T>
T saturated(exact value) {
  using limits = std::numeric_limits<T>;
  return static_cast<T>(std::clamp<exact>(value, limits::min(), limits::max()));
}

// Of any size, near the ends of the type too.
template <class T>
std::vector<T> draw(support::random& rng, std::size_t count) {
  std::vector<T> values(count);
  for (T& value : values) {
    const auto bits = static_cast<T>(rng.bits64());
    const auto small = static_cast<T>(bits >> rng.between(0, 8 * sizeof(T) - 1));
    value = rng.pick(
        {small, static_cast<T>(~small), static_cast<T>(small ^ std::numeric_limits<T>::max())});
  }
  return values;
}

template <class T>
lw::status execute(const lw::descriptor& what, lw::data_type type, const std::vector<T>& a,
                   const std::vector<T>& b, std::vector<T>& out) {
  const lw::tensor_info info{type, {a.size()}};
  return lw::workload{what, {info, info}, info}.execute(
      {std::as_bytes(std::span{a}), std::as_bytes(std::span{b})},
      std::as_writable_bytes(std::span{out}));
}

template <class T>
void check_saturation(lw::data_type type) {
  support::random rng{sizeof(T)};
  std::vector<T> a = draw<T>(rng, 4000);
  std::vector<T> b = draw<T>(rng, 4000);
  a[0] = static_cast<T>(2146545928);
  b[0] = static_cast<T>(-30453900);
  std::vector<T> out(a.size());
  const auto expect = [&](const auto& value_of, int line = __builtin_LINE()) {
    bool same = true;
    for (std::size_t i = 0; i < a.size(); ++i) same &= out[i] == saturated<T>(value_of(a[i], b[i]));
    check(same, __FILE__, line);
  };
  const auto product = [](exact x, exact y) {
    exact result = 0;
    return __builtin_mul_overflow(x, y, &result) ? exact{1} << 100 : result;  // only if unsigned
  };
  run(lw::apply(lw::mul, lw::view(a), lw::view(b), lw::view(out)));
  expect(product);
  run(execute(lw::binary_op::mul, type, a, b, out));
  expect(product);
  run(execute(lw::binary_op::add, type, a, b, out));
  expect([](exact x, exact y) { return x + y; });
  run(execute(lw::descriptor{lw::binary_op::sub}.then(lw::unary_op::abs), type, a, b, out));
  expect([](exact x, exact y) { return x < y ? y - x : x - y; });
  run(execute(lw::binary_op::maximum, type, a, b, out));
  expect([](exact x, exact y) { return std::max(x, y); });
  std::ranges::replace(b, 0, 1);
  run(execute(lw::binary_op::div, type, a, b, out));
  expect([](exact x, exact y) { return x / y; });

  // Rows of 1, 100 and all the values.
  for (const std::size_t length : {std::size_t{1}, std::size_t{100}, a.size()}) {
    const std::size_t rows = a.size() / length;
    const auto fold = [&](lw::reduce_op how, lw::data_type to, auto& results) {
      const lw::workload w{lw::reduce_descriptor{how}, lw::tensor_info{type, {rows, length}},
                           lw::tensor_info{to, {rows, 1}}};
      run(w.execute(std::as_bytes(std::span{a}), std::as_writable_bytes(std::span{results})));
    };
    std::vector<T> sums(rows);
    std::vector<T> means(rows);
    std::vector<int32_t> places(rows);
    fold(lw::reduce_op::sum, type, sums);
    fold(lw::reduce_op::mean, type, means);
    fold(lw::reduce_op::argmax, lw::data_type::int32, places);
    bool same = true;
    for (std::size_t r = 0; r < rows; ++r) {
      const auto row = std::span{a}.subspan(r * length, length);
      exact sum = 0;
      for (const T value : row) sum += value;
      same &= sums[r] == saturated<T>(sum) && means[r] == sum / static_cast<exact>(length) &&
              places[r] == std::ranges::max_element(row) - row.begin();
    }
    check(same);
  }
}

void check_wide_integers() {
  const int64_t times[] = {1700000000123, 1700000001, 16777217};
  const int64_t others[] = {5, 1700000000, 16777216};
  const int32_t conditions[] = {-1, 0, 1};
  int64_t whole[3];
  run(lw::apply(lw::where, lw::view(conditions), lw::view(times), lw::view(others),
                lw::view(whole)));
  check(are(whole, {1700000000123, 1700000000, 16777217}));

  float differences[3];
  run(lw::apply(lw::sub, lw::view(times), lw::view(others), lw::view(differences)));
  check(are(differences, {1700000000118.0F, 1, 1}));

  const float limits[] = {2e12F, 0, 16777216};
  bool above[3];
  run(lw::apply(lw::greater, lw::view(times), lw::view(limits), lw::view(above)));
  check(are(above, {false, true, true}));

  const int32_t ids[] = {20000001, 20000000, 123456789};
  run(lw::apply([](auto v) { return v == 20000000; }, lw::view(ids), lw::view(above)));
  check(are(above, {false, true, false}));
  run(lw::apply(lw::affine(1, 0), lw::view(ids), lw::view(whole)));
  check(are(whole, {20000001, 20000000, 123456789}));
  run(lw::apply(lw::clamp(3000000001, 4000000000) | lw::neg, lw::view(ids), lw::view(whole)));
  check(are(whole, {-3000000001, -3000000001, -3000000001}));

  std::vector<int64_t> powers(3);
  run(execute<int64_t>(lw::binary_op::pow, lw::data_type::int64, {3, -1, -3}, {16, 16777217, 41},
                       powers));
  check(powers == std::vector<int64_t>{43046721, -1, INT64_MIN});

  const double reals[] = {2000000001, 0.49999999999, -2.5};
  int32_t codes[3];
  run(lw::copy(lw::view(reals), lw::view(codes, lw::quantization{1.0F, 0})));
  check(are(codes, {2000000001, 0, -3}));

  const std::vector<std::uint8_t> flat(std::size_t{299} * 299, 253);
  std::uint8_t mean = 0;
  run(lw::reduce(lw::mean, lw::view(flat, {299, 299}), lw::view(&mean, {1, 1})));
  check(mean == 253);
}

void check_extreme_rows() {
  constexpr int64_t steps = 8;
  const float ones[] = {1, 1, 1};
  const float zeros[] = {0, 0, 0};
  float y[3];
  const float large[] = {1e20F, -2e20F, 4e20F};
  run(lw::layer_norm(lw::view(large), lw::view(ones), lw::view(ones), lw::view(y), 1e-5F));
  check(are(y, {1, -0.2247449F, 2.2247449F}, 4 * steps));
  run(lw::rms_norm(lw::view(large), lw::view(ones), lw::view(y), 1e-5F));
  check(are(y, {0.37796447F, -0.75592895F, 1.5118579F}, steps));
  const float small[] = {3e-25F, -4e-25F, 0};
  run(lw::rms_norm(lw::view(small), lw::view(ones), lw::view(y), 0));
  check(are(y, {1.0392305F, -1.3856406F, 0}, steps));

  const float huge[] = {2e38F, 3e38F, 1e38F};
  float mean = 0;
  int32_t place = 0;
  run(lw::reduce(lw::mean, lw::view(huge), lw::view(&mean, {1})));
  run(lw::reduce(lw::argmax, lw::view(huge), lw::view(&place, {1})));
  check(is_near(mean, 2e38F, steps) && place == 1);

  const auto softmax = [&](float beta, const float(&x)[3]) {
    const lw::tensor_info info{lw::data_type::float32, {3}};
    run(lw::workload{lw::softmax_descriptor{beta}, info, info}.execute(
        std::as_bytes(std::span{x}), std::as_writable_bytes(std::span{y})));
  };
  softmax(2, huge);
  check(are(y, {0, 1, 0}));
  softmax(2, {-FLT_MAX, -FLT_MAX, -FLT_MAX});
  check(are(y, {1.0F / 3, 1.0F / 3, 1.0F / 3}, steps));
  softmax(0.3F, {1e5F, 100001, 0});
  check(are(y, {0.42555748F, 0.57444252F, 0}, steps));
  run(lw::softmax(lw::view(zeros), lw::view(y)));
  check(are(y, {1.0F / 3, 1.0F / 3, 1.0F / 3}, steps));
}

}  // namespace targets

int main() {
  using lw::data_type;
  targets::check_saturation<std::int8_t>(data_type::int8);
  targets::check_saturation<std::int32_t>(data_type::int32);
  targets::check_saturation<std::uint32_t>(data_type::uint32);
  targets::check_saturation<std::int64_t>(data_type::int64);
  targets::check_saturation<std::uint64_t>(data_type::uint64);
  targets::check_wide_integers();
  targets::check_extreme_rows();
  return targets::report();
}
