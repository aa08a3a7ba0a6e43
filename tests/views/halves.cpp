// The compilers' own half types are element types that mean lw::float16.
#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <lanewise/lanewise.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#if defined(__ARM_FP16_FORMAT_IEEE)
#define HALF_UNDER_TEST __fp16
#elif defined(__FLT16_MAX__) && defined(__SSE2__)
#define HALF_UNDER_TEST _Float16
#endif

#ifdef HALF_UNDER_TEST
namespace support::compilers_half_tests {

namespace lw = lanewise;
using half = HALF_UNDER_TEST;

// So they run the very kernels of lw::float16.
static_assert(std::same_as<lw::tensor_view<const half>::format_type, lw::plain<lw::float16>>);

TEST_CASE("the compiler's half type is copied to and from lw::float16 bit for bit", "[views]") {
  std::vector<std::uint16_t> patterns(65536);
  for (std::size_t i = 0; i < patterns.size(); ++i) patterns[i] = static_cast<std::uint16_t>(i);
  std::vector<half> theirs(65536);
  std::vector<lw::float16> ours(65536);
  require_ok(lw::copy(lw::view_as<lw::float16>(patterns.data(), {65536}), lw::view(theirs)));
  require_ok(lw::copy(lw::view(theirs), lw::view(ours)));
  CHECK(std::memcmp(ours.data(), patterns.data(), 2 * patterns.size()) == 0);
  CHECK(lw::to_string(lw::view(theirs)) == "float16[65536]");
}

TEST_CASE("the compiler's half type is computed on, and filled", "[views]") {
  half values[4] = {};
  const float floats[] = {0.1f, 2049, -65519, 1e-7f};
  require_ok(lw::copy(lw::view(floats), lw::view(values)));
  for (std::size_t i = 0; i < 4; ++i)
    CHECK(static_cast<float>(values[i]) == static_cast<float>(lw::float16{floats[i]}));
  require_ok(lw::fill(lw::strided_view(values, {2}, {2}), 1.5));
  CHECK((static_cast<float>(values[2]) == 1.5f && static_cast<float>(values[1]) == 2048));
}

}  // namespace support::compilers_half_tests
#endif
