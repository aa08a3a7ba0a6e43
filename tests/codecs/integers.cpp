// Plain integers: exact where the op has an integer meaning, else truncated; always saturated.
#include "support/boundaries.hpp"
#include "support/catch.hpp"
#include "support/converted.hpp"
#include "support/make_job.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace support::integer_tests {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint8_t;

// Every input of a narrow type; of a wide one, a sample, and the ties of float32 in each binade.
void verify_integers(const job& j) {
  if (j.in.size <= 2) return verify_every_input(j);
  random rng{11};
  std::vector<std::byte> elements = random_elements(rng, j.in, 3000);
  for (int exponent = 0; exponent < 63; ++exponent) {
    const int64_t power = int64_t{1} << exponent;
    for (const int64_t centre : {power, power + (power >> 24), power + 3 * (power >> 24)}) {
      for (const int64_t n : {centre - 1, centre, centre + 1, 1 - centre, -centre, -centre - 1}) {
        elements.resize(elements.size() + j.in.size);
        j.in.store_saturated(n, &elements[elements.size() - j.in.size]);
      }
    }
  }
  verify_elements(j, elements);
}

TEST_CASE("abs of the least integer saturates", "[codecs]") {
  int8_t value = -128;
  apply_job<int8_t>(lw::abs).run(&value, &value, 1);
  CHECK(value == 127);
}

TEST_CASE("sign ops between plain integers are exact, and saturate", "[codecs]") {
  constexpr op_model ceil_model{reference::ceil, true};
  for (const job& j : {
           apply_job<int8_t>(lw::abs, abs_model),
           apply_job<int32_t>(lw::abs, abs_model),
           apply_job<int64_t>(lw::abs, abs_model),
           apply_job<int16_t>(lw::neg, neg_model),
           apply_job<int64_t>(lw::neg, neg_model),
           apply_job<uint8_t, int8_t>(lw::neg, neg_model),
           apply_job<int32_t, int64_t>(lw::neg, neg_model),
           apply_job<int64_t, int32_t>(lw::neg, neg_model),
           apply_job<int32_t, uint16_t>(lw::neg, neg_model),
           apply_job<int32_t>(lw::ceil, ceil_model),
           convert_job<int64_t, uint8_t>(),
           convert_job<uint16_t, int16_t>(),
       }) {
    verify_integers(j);
  }
}

TEST_CASE("rounding and relu leave a plain integer exact", "[codecs]") {
  const auto rounded = lw::floor | lw::round;
  verify_integers(apply_job<int64_t>(rounded, identity_model));
  const std::vector<int64_t> wide{INT64_MIN, -1, INT64_MAX - 1};
  CHECK(converted<int64_t>(wide, lw::relu) == std::vector<int64_t>{0, 0, INT64_MAX - 1});
}

TEST_CASE("a fraction that clamp makes of an integer is true", "[codecs]") {
  const int32_t x[] = {0, 1};
  bool y[2] = {};
  REQUIRE(lw::apply(lw::clamp(0.25, 0.5), lw::view(x), lw::view(y)).ok());
  CHECK((y[0] && y[1]));
  REQUIRE(lw::apply(lw::clamp(0, 5), lw::view(x), lw::view(y)).ok());
  CHECK((!y[0] && y[1]));
}

TEST_CASE("clamp and square of plain integers are exact beyond 24 bits", "[codecs]") {
  using list = std::vector<int32_t>;
  CHECK(converted<int32_t>(list{1700000001}, lw::clamp(0, INT32_MAX)) == list{1700000001});
  CHECK(converted<int32_t>(list{40000000}, lw::clamp(0, 33554435)) == list{33554435});
  CHECK(converted<int32_t>(list{4097, -46341}, lw::square) == list{16785409, INT32_MAX});
}

TEST_CASE("chains of such ops are exact too, with no saturation on the way", "[codecs]") {
  const auto twice = lw::neg | lw::ceil | lw::neg;
  verify_integers(apply_job<int32_t>(twice, identity_model));
  const auto negative = lw::neg | lw::abs | lw::neg;
  constexpr op_model negative_model{[](double x) { return -std::abs(x); }, true};
  verify_integers(apply_job<int32_t>(negative, negative_model));
  verify_integers(apply_job<int64_t>(negative, negative_model));
}

TEST_CASE("a plain integer decodes to the nearest float32", "[codecs]") {
  for (const job& j : {convert_job<int8_t, float>(), convert_job<uint8_t, float>(),
                       convert_job<int16_t, float>(), convert_job<uint16_t, float>(),
                       convert_job<int32_t, float>(), convert_job<int64_t, float>()}) {
    verify_integers(j);
  }
}

TEST_CASE("a plain integer output truncates and saturates, and NaN becomes 0", "[codecs]") {
  for (const job& j : {convert_job<float, int8_t>(), convert_job<float, uint8_t>(),
                       convert_job<float, int16_t>(), convert_job<float, uint16_t>(),
                       convert_job<float, int32_t>(), convert_job<float, int64_t>()}) {
    verify_values(j, boundaries<float>(j.out));
  }
  verify_integers(apply_job<int16_t, uint8_t>(lw::sqrt, {reference::sqrt}));
}

// Each result is computed in every position of a row that has whole blocks and a tail.
template <class T>
void check_exact(const auto& op, std::initializer_list<T> inputs, T expected) {
  const std::vector<T> a(70, *inputs.begin());
  const std::vector<T> b(70, *(inputs.end() - 1));
  std::vector<T> out(70);
  if constexpr (std::invocable<decltype(op), float>) {
    require_ok(lw::apply(op, lw::view(a), lw::view(out)));
  } else {
    require_ok(lw::apply(op, lw::view(a), lw::view(b), lw::view(out)));
  }
  CHECK(out == std::vector<T>(70, expected));
}

TEST_CASE("integers beyond float32's 24 bits stay exact", "[codecs]") {
  check_exact(lw::clamp(0, INT32_MAX), {1700000001}, 1700000001);
  check_exact(lw::clamp(0, 33554435), {40000000}, 33554435);
  check_exact(lw::square, {4097}, 16785409);
  check_exact(lw::square, {46341}, INT32_MAX);
  check_exact<int64_t>(lw::mul, {3037000499, -3037000499}, -9223372030926249001);
  check_exact<int64_t>(lw::mul, {3037000500, -3037000500}, INT64_MIN);
}

TEST_CASE("integer division truncates, and never traps", "[codecs]") {
  check_exact(lw::div, {2147483645, -2}, -1073741822);
  check_exact(lw::div, {INT32_MIN, -1}, INT32_MAX);
  check_exact(lw::div, {5, 0}, INT32_MAX);
  check_exact(lw::div, {-5, 0}, INT32_MIN);
  check_exact(lw::div, {0, 0}, 0);
}

}  // namespace support::integer_tests
