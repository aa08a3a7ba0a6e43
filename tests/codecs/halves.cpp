// float16 and bfloat16 decode exactly, and encode to nearest with ties to even.
#include "support/boundaries.hpp"
#include "support/catch.hpp"
#include "support/make_job.hpp"

#include <cstdint>
#include <span>

namespace support::half_tests {

TEST_CASE("every half float decodes exactly", "[codecs]") {
  verify_every_input(convert_job<lw::float16, float>());
  verify_every_input(convert_job<lw::bfloat16, float>());
}

TEST_CASE("half floats round to even, keep subnormals and overflow to infinity", "[codecs]") {
  for (const job& j : {convert_job<float, lw::float16>(), convert_job<float, lw::bfloat16>()}) {
    verify_values(j, boundaries<float>(j.out));

    // A payload in the bits that are dropped, or one that carries out, must still give a NaN.
    const std::uint32_t nans[] = {0x7f800001, 0xff800001, 0x7f801000, 0x7fffffff, 0xffffffff};
    verify_elements(j, std::as_bytes(std::span{nans}));
  }
}

TEST_CASE("every half float goes through an op into the other half type", "[codecs]") {
  verify_every_input(apply_job<lw::float16, lw::bfloat16>(lw::neg, neg_model));
  verify_every_input(apply_job<lw::bfloat16, lw::float16>(lw::neg, neg_model));
}

}  // namespace support::half_tests
