// The conversions of single half floats.
#include "support/boundaries.hpp"
#include "support/catch.hpp"
#include "support/model.hpp"
#include "support/ulp.hpp"

#include <lanewise/core/half.hpp>

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace support::half_value_tests {

using lanewise::bfloat16;
using lanewise::float16;

static_assert(float16{1.0f}.bits() == 0x3c00 && bfloat16{1.0f}.bits() == 0x3f80);
static_assert(float16{65519.996f}.bits() == 0x7bff && float16{65520.0f}.bits() == 0x7c00);
static_assert(float16{0x1p-24f}.bits() == 1 && float16{0x1p-25f}.bits() == 0);

// Each of these is just beside a tie, and a trip through float would land on it.
static_assert(float16(1 + 0x1p-11 + 0x1p-30).bits() == 0x3c01);
static_assert(bfloat16(1 + 0x1p-8 + 0x1p-30).bits() == 0x3f81);
static_assert(bfloat16(0x40400001).bits() == 0x4e81 && bfloat16(-0x40400001).bits() == 0xce81);
static_assert(bfloat16(0x8080000000000001U).bits() == 0x5f01);
static_assert(float16(1 + 0x1p-11L + LDBL_EPSILON).bits() == 0x3c01);
static_assert(float16(-1 - 0x3p-11L + LDBL_EPSILON).bits() == 0xbc01);
static_assert(float16(0).bits() == 0 && float16(short{-2}).bits() == 0xc000);
static_assert(bfloat16(INT64_MIN).bits() == 0xdf00 && bfloat16(1e300).bits() == 0x7f80);

template <class Half>
void check_conversions(const format_model& model) {
  static_assert(sizeof(Half) == 2 && std::is_trivially_copyable_v<Half>);
  static_assert(!std::is_convertible_v<Half, float> && !std::is_convertible_v<float, Half>);

  for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
    const Half half = Half::from_bits(static_cast<std::uint16_t>(bits));
    const double expected = model.decode(reinterpret_cast<const std::byte*>(&half), 0, false);
    if (!same_value(static_cast<float>(half), static_cast<float>(expected))) FAIL("bits " << bits);
  }
  for (const double x : boundaries<float>(model)) {
    std::uint16_t expected = 0;
    model.encode(x, 0, reinterpret_cast<std::byte*>(&expected));
    if (!std::isnan(x) && Half{static_cast<float>(x)}.bits() != expected) FAIL(std::hexfloat << x);
  }
  for (const double x : boundaries<double>(model)) {
    std::uint16_t expected = 0;
    model.encode(x, 0, reinterpret_cast<std::byte*>(&expected));
    const Half half{x};
    if (std::isnan(x) ? !std::isnan(static_cast<float>(half)) : half.bits() != expected) {
      FAIL(std::hexfloat << x);
    }
  }
  for (const std::uint32_t nan : {0x7f800001U, 0x7fc00000U, 0xffffffffU}) {
    CHECK(std::isnan(static_cast<float>(Half{std::bit_cast<float>(nan)})));
  }
}

TEST_CASE("half floats convert to and from float, and round a double once", "[core]") {
  check_conversions<float16>({encoding::ieee, 2});
  check_conversions<bfloat16>({encoding::bfloat, 2});
}

}  // namespace support::half_value_tests
