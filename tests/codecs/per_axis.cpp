// One quantization for each index of an axis.
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/make_job.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace support::per_axis_tests {

using int8 = lw::quantized_per_axis<std::int8_t>;
using uint8 = lw::quantized_per_axis<std::uint8_t>;
using int32 = lw::quantized_per_axis<std::int32_t>;

void quantize_an_axis(random& rng, format_model& format, const indices& shape) {
  if (!format.is_integer()) return;
  const std::size_t axis = rng.bits() % shape.size();
  format.axis = static_cast<int>(axis);
  format.rounding = rng.pick({lw::rounding::ties_away, lw::rounding::ties_to_even});
  format.scales.resize(static_cast<std::size_t>(shape[axis]));
  for (float& scale : format.scales) scale = static_cast<float>(rng.between(1, 40)) / 16;
  format.zero_points.resize(rng.one_in(3) ? 0 : format.scales.size());
  for (std::int32_t& zero : format.zero_points) {
    zero = static_cast<std::int32_t>(rng.between(format.lowest() / 2, format.highest() / 2));
  }
}

TEST_CASE("each element takes the scale of its channel, in any layout", "[codecs]") {
  random rng{12};
  for (job j : {convert_job<uint8, float>(), convert_job<float, uint8>(),
                apply_job<int32, int8>(lw::neg, neg_model)}) {
    for (int round = 0; round < 80; ++round) {
      const indices shape = random_shape(rng, rng.pick({40, 700, 3000}));
      if (shape.empty()) continue;
      quantize_an_axis(rng, j.in, shape);
      quantize_an_axis(rng, j.out, shape);
      verify(j, {random_layout(rng, shape, true), random_layout(rng, shape, false), 1 + round % 3});
    }
  }
}

// Channel c has the scale c + 1 and the zero point c, and every element decodes to its own scale.
struct channels {
  static constexpr int count = 37;
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  std::vector<std::uint8_t> stored;

  channels() {
    for (int c = 0; c < count; ++c) {
      scales.push_back(static_cast<float>(c + 1));
      zero_points.push_back(c);
    }
    for (int i = 0; i < 4 * count * 6; ++i)
      stored.push_back(static_cast<std::uint8_t>(i / 6 % count + 1));
  }

  [[nodiscard]] input_view<uint8> view() const {
    return lw::view(stored, {4, count, 6}, lw::per_axis{-2, scales, zero_points});
  }
};

void check_channels_follow(const input_view<uint8>& v) {
  require_ok(v.status());
  const layout where{{v.shape().begin(), v.shape().end()},
                     {v.strides().begin(), v.strides().end()}};
  std::vector<float> expected;
  for (const std::int64_t at : where.offsets()) expected.push_back(v.data()[at]);
  std::vector<float> found(expected.size());
  require_ok(lw::apply(lw::identity, input_view<uint8>{v}, lw::view(found, v.shape())));
  CHECK(found == expected);
}

TEST_CASE("the channels survive slicing and rearranging", "[codecs]") {
  const channels tensor;
  random rng{13};
  const auto any_range = [&] {
    return rng.one_in(2) ? lw::range{rng.between(0, 2), -1, rng.between(1, 3)}
                         : lw::range{rng.between(-3, -1), {}, rng.between(-3, -1)};
  };
  for (int round = 0; round < 100; ++round) {
    input_view<uint8> v = lw::permute(tensor.view(), random_order(rng, 3));
    for (int cut = 0; cut < round % 4; ++cut) v = lw::slice_axis(v, rng.between(0, 2), any_range());
    if (v.shape().elements() != 0 && rng.one_in(2)) v = lw::index_axis(v, rng.between(0, 2), -1);
    check_channels_follow(v);
  }
  check_channels_follow(lw::slice(tensor.view(), {1, 30, 0}, {2, -1, 5}));
  check_channels_follow(lw::reshape(tensor.view(), {2, 2, channels::count, 3, 2}));
  check_error(lw::reshape(tensor.view(), {4, -1}).status(), lw::errc::invalid_quantization,
              {"axis 1"});
}

TEST_CASE("an input's scale may be 0, and one scale serves every index", "[codecs]") {
  const std::int8_t stored[] = {2, 4, 6, 8};
  const float with_zero[] = {0.5f, 0};
  const float one[] = {0.25f};
  std::vector<float> found(4);
  const auto out = lw::view(found, {2, 2});
  require_ok(lw::copy(lw::view(stored, {2, 2}, lw::per_axis{0, with_zero}), out));
  CHECK(found == std::vector<float>{1, 2, 0, 0});
  const lw::per_axis shared{1, one, {}, lw::rounding::ties_to_even};
  require_ok(lw::copy(lw::view(stored, {2, 2}, shared), out));
  CHECK(found == std::vector<float>{0.5f, 1, 1.5f, 2});
}

TEST_CASE("an empty axis has no scales, even after a reshape", "[codecs]") {
  std::int8_t none[1] = {};
  float nothing[1] = {};
  const auto empty = lw::view(none, {0, 4}, lw::per_axis{0, std::span<const float>{}});
  require_ok(lw::copy(lw::reshape(empty, {1, 0, 4}), lw::view(nothing, {1, 0, 4})));
}

TEST_CASE("a part checks only the scales that it uses", "[codecs]") {
  const std::vector<std::int8_t> stored(4 * 64UL);
  const float scales[] = {1, 1, 1, -1};
  std::vector<float> found(stored.size() + 16);
  const auto run = [&](int part) {
    return lw::copy(lw::view(stored, {4, 64}, lw::per_axis{0, scales}),
                    lw::view(found.data(), {4, 64}), {part, 2});
  };
  require_ok(run(0));
  check_error(run(1), lw::errc::invalid_quantization, {"input"});
}

}  // namespace support::per_axis_tests
