// Quantized integers: divide by the scale, round, add the zero point, and saturate.
#include "support/boundaries.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/float_ops.hpp"

#include <cstdint>
#include <vector>

namespace support::quantized_tests {

using int8 = lw::quantized<std::int8_t>;
using uint8 = lw::quantized<std::uint8_t>;
using int16 = lw::quantized<std::int16_t>;
using uint16 = lw::quantized<std::uint16_t>;
using int32 = lw::quantized<std::int32_t>;
constexpr lw::rounding to_even = lw::rounding::ties_to_even;

std::vector<int> on_int8(job j, const lw::quantization& in, const lw::quantization& out,
                         std::vector<std::int8_t> values) {
  j.in.quantize(in);
  j.out.quantize(out);
  j.run(values.data(), values.data(), values.size());
  return {values.begin(), values.end()};
}

TEST_CASE("quantized values that other libraries have got wrong", "[codecs]") {
  using list = std::vector<int>;
  const job neg = apply_job<int8>(lw::neg);
  const job abs = apply_job<int8>(lw::abs);
  // The zero point counts.
  CHECK(on_int8(neg, {1.5f, 6}, {1.5f, 6}, {8, -128}) == list{4, 127});
  // Ties.
  CHECK(on_int8(abs, {1}, {2}, {1, 3, 5}) == list{1, 2, 3});
  CHECK(on_int8(abs, {1}, {2, 0, to_even}, {1, 3, 5}) == list{0, 2, 2});
  // Rounding comes before the zero point is added.
  CHECK(on_int8(neg, {1}, {2, 1}, {1, 3, 5, -1, 0}) == list{0, -1, -2, 2, 1});
  // NaN and infinity.
  CHECK(on_int8(apply_job<int8>(lw::rsqrt), {1}, {0.01f, 7}, {-1, 0}) == list{7, 127});
}

TEST_CASE("each operand of a binary op has its own quantization", "[codecs]") {
  using list = std::vector<int>;
  const auto run = [](const auto& op, lw::rounding rounding) {
    const std::int8_t a[] = {4, -2, 127};
    const std::int8_t b[] = {3, -5, 127};
    std::int8_t out[3]{};
    require_ok(lw::apply(op, lw::view(a, lw::quantization{0.5f, 1}),
                         lw::view(b, lw::quantization{0.25f, -1}),
                         lw::view(out, lw::quantization{1, 1, rounding})));
    return list{out[0], out[1], out[2]};
  };
  CHECK(run(lw::add, lw::rounding::ties_away) == list{4, -2, 96});
  CHECK(run(lw::add, to_even) == list{3, -1, 96});
  CHECK(run(lw::mul, lw::rounding::ties_away) == list{3, 3, 127});
}

TEST_CASE("decoding takes the difference without overflow", "[codecs]") {
  for (job j :
       {convert_job<int8, float>(), convert_job<uint8, float>(), convert_job<int16, float>(),
        convert_job<uint16, float>(), convert_job<int32, float>()}) {
    for (const lw::quantization& q :
         {lw::quantization{0.1f, j.in.lowest()}, lw::quantization{3e34f, j.in.highest()},
          lw::quantization{1e-41f, 77}}) {
      j.in.quantize(q);
      if (j.flushes_subnormals && q.scale < 1e-38f) continue;
      j.in.size <= 2 ? verify_every_input(j) : verify(j, {dense({9001}), dense({9001})});
    }
  }
}

TEST_CASE("encoding divides exactly, rounds, adds the zero point and saturates", "[codecs]") {
  for (job j :
       {convert_job<float, int8>(), convert_job<float, uint8>(), convert_job<float, int16>(),
        convert_job<float, uint16>(), convert_job<float, int32>()}) {
    random rng{10};
    // A reciprocal of the last four overflows, is subnormal, or is as inexact as it can be.
    const float scales[] = {1, 0.1f, 1 / 255.0f, 7, 1e-39f, 1.2e-38f, 3e38f, 0x1.fffffep-4f};
    for (const float scale : scales) {
      if (j.flushes_subnormals && scale < 1e-38f) continue;
      for (const lw::rounding ties : {lw::rounding::ties_away, to_even}) {
        j.out.quantize(
            {scale, rng.pick<std::int64_t>({j.out.lowest(), 0, 7, 101, j.out.highest()}), ties});
        verify_values(j, boundaries<float>(j.out));
      }
    }
  }
}

TEST_CASE("every narrow input goes through an op as its float32 value does", "[codecs]") {
  const op_model exp{.on_float32 = &float_job("exp")};
  verify_every_input(apply_job<int8>(lw::rsqrt, {.on_float32 = &float_job("rsqrt")}));
  verify_every_input(apply_job<int8, float>(lw::exp, exp));
  verify_every_input(apply_job<uint8, lw::float16>(lw::exp, exp));
  verify_every_input(apply_job<uint8, int16>(lw::neg, neg_model));
  verify_every_input(apply_job<int16, uint8>(lw::neg, neg_model));
}

TEST_CASE("copy keeps the bits when the scales agree, and else requantizes", "[codecs]") {
  const trial row{dense({999}), dense({999})};
  job j = copy_job<int32>();
  verify(j, row);  // most of these would not survive float32

  // A scale that is not used need not be valid.
  j.in.quantize({0.0f, 5});
  j.out.quantize({0.0f, 5, to_even});
  verify(j, row);

  j.model = identity_model;
  j.in.quantize({0.5f, 5});
  for (const lw::quantization& q : {lw::quantization{0.5f, 6}, lw::quantization{0.75f, 5}}) {
    j.out.quantize(q);
    verify(j, row);
  }
  verify(copy_job<uint8, float>(identity_model), row);
}

}  // namespace support::quantized_tests
