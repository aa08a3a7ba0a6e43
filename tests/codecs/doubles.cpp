// With a double on either side, ops compute in double.
#include "support/boundaries.hpp"
#include "support/catch.hpp"
#include "support/make_job.hpp"

#include <cmath>
#include <cstdint>

namespace support::double_tests {

void verify_row(const job& j) { verify(j, {dense({2001}), dense({2001})}); }

TEST_CASE("one double side is enough, for chains and lambdas too", "[codecs]") {
  // In float32 the square overflows, or loses its last digits.
  const auto op = lw::square | [](auto v) { return v + 0.1; } | lw::sqrt;
  constexpr op_model model{[](double x) {
    const volatile double square = x * x;
    return std::sqrt(square + 0.1);
  }};
  verify_row(apply_job<float, double>(op, model));
  verify_row(apply_job<double, float>(op, model));

  const auto line = lw::affine(0.1, 0.7) | lw::clamp(-0.3, 1e300);
  verify_row(apply_job<double>(line, {[](double x) {
                                 const volatile double product = 0.1 * x;
                                 const double y =
                                     native_fuses ? std::fma(0.1, x, 0.7) : product + 0.7;
                                 return y < -0.3 ? -0.3 : y > 1e300 ? 1e300 : y;
                               }}));
}

TEST_CASE("every type decodes to double with no loss on the way", "[codecs]") {
  for (const job& j :
       {convert_job<lw::float16, double>(), convert_job<lw::bfloat16, double>(),
        convert_job<std::uint8_t, double>(), convert_job<std::int32_t, double>(),
        convert_job<std::int64_t, double>(), convert_job<lw::quantized<std::int16_t>, double>()}) {
    j.in.size <= 2 ? verify_every_input(j) : verify_row(j);
  }
}

TEST_CASE("a double is rounded once into every type", "[codecs]") {
  for (const job& j : {convert_job<double, lw::float16>(), convert_job<double, lw::bfloat16>(),
                       convert_job<double, std::int8_t>(), convert_job<double, std::uint16_t>(),
                       convert_job<double, std::int32_t>(), convert_job<double, std::int64_t>(),
                       convert_job<double, lw::quantized<std::uint8_t>>()}) {
    verify_values(j, boundaries<double>(j.out));
    verify_row(j);
  }
}

}  // namespace support::double_tests
