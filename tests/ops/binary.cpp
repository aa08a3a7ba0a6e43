// Every binary op of ops/list.hpp, on floats, doubles and plain integers. An op that has no
// reference here does not compile.
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/make_job.hpp"
#include "support/random.hpp"
#include "support/ulp.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace support::binary_tests {

using std::int64_t;

// For float, double, and int64_t, which saturates.
namespace expected {

constexpr int64_t limit(bool is_negative) { return is_negative ? INT64_MIN : INT64_MAX; }

int64_t add(int64_t a, int64_t b) { return __builtin_add_overflow(a, b, &b) ? limit(a < 0) : b; }
int64_t sub(int64_t a, int64_t b) { return __builtin_sub_overflow(a, b, &b) ? limit(a < 0) : b; }
int64_t mul(int64_t a, int64_t b) {
  const bool is_negative = (a < 0) != (b < 0);
  return __builtin_mul_overflow(a, b, &b) ? limit(is_negative) : b;
}
int64_t div(int64_t a, int64_t b) {
  if (b == 0) return a == 0 ? 0 : limit(a < 0);
  return b == -1 ? sub(0, a) : a / b;
}
int64_t mod(int64_t a, int64_t b) {
  const int64_t rest = b == 0 || b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
int64_t floor_div(int64_t a, int64_t b) {
  return div(a, b) - (mod(a, b) != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
int64_t bitwise_and(int64_t a, int64_t b) { return a & b; }
int64_t bitwise_or(int64_t a, int64_t b) { return a | b; }
int64_t bitwise_xor(int64_t a, int64_t b) { return a ^ b; }
int64_t minimum(int64_t a, int64_t b) { return std::min(a, b); }
int64_t maximum(int64_t a, int64_t b) { return std::max(a, b); }
int64_t pow(int64_t a, int64_t b) {
  if (b < 0 && (a < -1 || a > 1)) return 0;
  if (b < 0 && a == 0) return limit(false);
  // Beyond 64 factors, only their parity matters.
  int64_t power = 1;
  for (int64_t left = b < 0 || b > 64 ? 64 + (b & 1) : b; left > 0; --left) power = mul(power, a);
  return power;
}

template <std::floating_point T>
T add(T a, T b) {
  return a + b;
}
template <std::floating_point T>
T sub(T a, T b) {
  return a - b;
}
template <std::floating_point T>
T mul(T a, T b) {
  return a * b;
}
template <std::floating_point T>
T div(T a, T b) {
  return a / b;
}
// tests/runtime/test_numpy.py holds these two against NumPy itself.
template <std::floating_point T>
T mod(T a, T b) {
  const T rest = std::fmod(a, b);
  return std::copysign(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest, b);
}
template <std::floating_point T>
T floor_div(T a, T b) {
  if (b == 0) return a / b;
  const T rest = std::fmod(a, b);
  const T rough = (a - rest) / b - T(rest != 0 && (rest < 0) != (b < 0));
  if (rough == 0) return std::copysign(T{0}, a / b);
  return std::floor(rough) + T(rough - std::floor(rough) > T{0.5});
}
template <std::floating_point T>
T minimum(T a, T b) {
  if (std::isunordered(a, b)) return NAN;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}
template <std::floating_point T>
T maximum(T a, T b) {
  return -minimum(-a, -b);
}

template <class T>
T squared_difference(T a, T b) {
  return mul(sub(a, b), sub(a, b));
}
template <class T>
T equal(T a, T b) {
  return a == b;
}
template <class T>
T not_equal(T a, T b) {
  return a != b;
}
template <class T>
T less(T a, T b) {
  return a < b;
}
template <class T>
T less_equal(T a, T b) {
  return a <= b;
}
template <class T>
T greater(T a, T b) {
  return a > b;
}
template <class T>
T greater_equal(T a, T b) {
  return a >= b;
}

// On floats pow is not exact, and pow.cpp tests it.
double pow(double a, double b) { return std::pow(a, b); }

}  // namespace expected

template <class T>
struct operands {
  std::vector<T> a;
  std::vector<T> b;
};

// Each pair of edge values, in both orders, and then random ones of every size.
template <class T>
operands<T> pairs_of() {
  using limits = std::numeric_limits<T>;
  std::vector<T> edges{limits::lowest(), limits::max(), 0, 1, -1, 3, -7};
  if constexpr (std::floating_point<T>) {
    edges.insert(edges.end(), {T{-0.0}, T{INFINITY}, T{-INFINITY}, T{NAN}, T{-NAN}});
    if (!native_flushes) edges.insert(edges.end(), {limits::denorm_min(), -limits::min()});
  } else {
    const auto root = static_cast<T>(std::sqrt(limits::max()));
    edges.insert(edges.end(), {limits::lowest() + 1, limits::max() - 1, root, root + 1, -root - 1});
  }
  operands<T> all;
  for (const T a : edges) {
    all.a.insert(all.a.end(), edges.size(), a);
    all.b.insert(all.b.end(), edges.begin(), edges.end());
  }
  random rng{21};
  const auto draw = [&]() -> T {
    if constexpr (std::floating_point<T>) {
      return static_cast<T>(rng.one_in(50) ? rng.with_exponent(-30, 30)
                                           : rng.with_exponent(-8, 8)) /
             3;
    } else {
      const auto bits = static_cast<T>(rng.bits64());
      return bits >> rng.between(0, limits::digits);
    }
  };
  while (all.a.size() < 5003) {
    all.a.push_back(draw());
    all.b.push_back(rng.one_in(10) ? all.a.back() : draw());
  }
  return all;
}

template <class T>
using runner = lw::status (*)(std::span<const T>, std::span<const T>, std::span<T>);

template <class T, class Op>
lw::status run(std::span<const T> a, std::span<const T> b, std::span<T> out) {
  return lw::apply(Op{}, lw::view(a), lw::view(b), lw::view(out));
}

template <class T, class Wide>
bool is_right(T result, Wide wanted) {
  using limits = std::numeric_limits<T>;
  if constexpr (std::integral<T>) {
    return result == std::clamp<Wide>(wanted, limits::lowest(), limits::max());
  } else {
    if (native_flushes && std::fpclassify(wanted) == FP_SUBNORMAL) return true;
    return std::isnan(wanted) ? std::isnan(result)
                              : result == wanted && std::signbit(result) == std::signbit(wanted);
  }
}

// As one long row, and in pieces of growing length, so that each pair also meets a tail.
template <class T, class Wide>
void check_op(std::string_view name, runner<T> op, Wide (*reference)(Wide, Wide)) {
  static const operands<T> in = pairs_of<T>();
  for (const std::size_t first_length : {in.a.size(), std::size_t{1}}) {
    std::vector<T> out(in.a.size());
    for (std::size_t at = 0, length = first_length; at < out.size(); at += length++) {
      length = std::min(length, out.size() - at);
      require_ok(op({&in.a[at], length}, {&in.b[at], length}, {&out[at], length}));
    }
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (!is_right(out[i], reference(in.a[i], in.b[i]))) {
        FAIL(name << " of " << in.a[i] << " and " << in.b[i] << " gave " << out[i]);
      }
    }
  }
  SUCCEED();
}

template <class T>
constexpr bool is_exact(std::string_view op) {
  return std::integral<T> || (!op.starts_with("bitwise") && (op != "pow" || sizeof(T) == 8));
}

template <class T, class Wide = T>
void check_every_op(){
#define CHECK_OP(name, object)                                                      \
  if constexpr (is_exact<T>(#name)) {                                               \
    check_op<T, Wide>(#name, run<T, std::remove_const_t<decltype(object)>>,         \
                      [](Wide a, Wide b) -> Wide { return expected::name(a, b); }); \
  }
    LANEWISE_BINARY_OPS(CHECK_OP)
#undef CHECK_OP
}

TEST_CASE("binary ops round once, keep NaN and order the zeros, at any length", "[ops]") {
  check_every_op<float>();
  check_every_op<double>();
}

TEST_CASE("a bitwise op keeps two's complement across types, and refuses a fraction", "[ops]") {
  const std::int8_t a[] = {-1, -128, 5};
  const std::uint8_t mask[] = {0xf1};
  std::vector<std::int16_t> y(3);
  const auto run_with = [&](double low) {
    const auto op = lw::bitwise_xor | lw::clamp(low, 1000) | lw::neg;
    return lw::apply<lw::scalar>(op, lw::view(a), lw::view(mask), lw::view(y));
  };
  check_error(run_with(0.5), lw::errc::unsupported, {"bitwise", "plain integers"});
  CHECK(y == std::vector<std::int16_t>(3));
  require_ok(run_with(-1000));
  CHECK(y == std::vector<std::int16_t>{242, 143, -244});
}

TEST_CASE("binary ops between plain integers are exact, saturate and never trap", "[ops]") {
  check_every_op<std::int32_t, int64_t>();
  check_every_op<int64_t>();
}

}  // namespace support::binary_tests
