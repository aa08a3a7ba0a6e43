// Formats that users write, through the public concepts.
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/make_job.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

namespace support::user_format_tests {

// Scalar forms only, with state.
struct companded {
  using storage = std::int8_t;
  float gain;

  [[nodiscard]] float decode(storage q) const { return static_cast<float>(q * std::abs(q)) * gain; }
  [[nodiscard]] storage encode(float x) const {
    const float root = std::round(std::sqrt(std::abs(x) / gain));
    return static_cast<storage>(std::copysign(std::fmin(root, 127.0f), x));
  }
  friend bool operator==(const companded&, const companded&) = default;
};

// A storage of 3 bytes, which no vector can hold.
struct pcm24 {
  struct storage {
    std::uint8_t low, middle;
    std::int8_t high;
    friend bool operator==(const storage&, const storage&) = default;
  };

  static float decode(storage s) {
    return static_cast<float>(s.high * 65536 + s.middle * 256 + s.low);
  }
  static storage encode(float x) {
    const auto n = static_cast<std::int32_t>(x);
    return {static_cast<std::uint8_t>(n), static_cast<std::uint8_t>(n >> 8),
            static_cast<std::int8_t>(n >> 16)};
  }
};

// Fixed point with forms over lanes.
struct q8_8 {
  using storage = std::int16_t;

  static float decode(storage q) { return static_cast<float>(q) / 256; }
  static storage encode(float x) {
    return static_cast<storage>(std::clamp(x * 256, -32768.f, 32767.f));
  }

  template <class B>
  static lw::lanes<float, B> decode(lw::lanes<std::int32_t, B> q) {
    return lw::convert<float>(q) / 256;
  }
  template <class B>
  static lw::lanes<std::int32_t, B> encode(lw::lanes<float, B> x) {
    return lw::convert<std::int32_t>(x * 256);  // the store saturates
  }
};

struct read_only {
  using storage = bool;
  static float decode(bool set) { return set ? 0.0f : -INFINITY; }
};

static_assert(lw::decoder<companded> && lw::encoder<companded>);
static_assert(lw::decoder<read_only> && !lw::encoder<read_only>);
static_assert(!lw::decoder<int> && !lw::decoder<lw::plain<pcm24::storage>>);
static_assert(lw::decoder<lw::plain<lw::float16>> && lw::encoder<lw::quantized<std::int8_t>>);

// The line that defines the library, on rows short and long, forwards and stepping backwards.
template <class In, class Out>
void check_definition(const In& in, const Out& out) {
  random rng{14};
  std::vector<typename In::storage> inputs(3000);
  for (auto& stored : inputs) stored = in.encode(rng.with_exponent(-2, 8));
  for (const std::size_t count : {1U, 67U, 1499U}) {
    for (const int step : {1, -2}) {
      const auto* const first = step > 0 ? &inputs.front() : &inputs.back();
      std::vector<typename Out::storage> results(count);
      require_ok(
          lw::apply(lw::neg, lw::strided_view(first, {count}, {step}, in), lw::view(results, out)));
      for (std::size_t i = 0; i < count; ++i) {
        if (results[i] != out.encode(-in.decode(first[static_cast<std::ptrdiff_t>(i) * step]))) {
          FAIL("element " << i << " of " << count << ", with step " << step);
        }
      }
    }
  }
}

TEST_CASE("a user's format needs only decode and encode", "[codecs]") {
  check_definition(companded{0.02f}, companded{0.05f});
  check_definition(companded{0.02f}, pcm24{});
  check_definition(pcm24{}, q8_8{});
  check_definition(q8_8{}, lw::quantized<std::uint8_t>{{0.7f, 128}});
}

TEST_CASE("a format may only decode, and is shown no value that its storage cannot hold",
          "[codecs]") {
  bool mask[1001] = {};
  std::vector<float> expected(std::size(mask), -INFINITY);
  for (std::size_t i = 0; i < std::size(mask); i += 3) {
    mask[i] = true;
    expected[i] = 0;
  }
  std::vector<float> bias(expected.size());
  require_ok(lw::copy(lw::view(mask, read_only{}), lw::view(bias)));
  CHECK(bias == expected);
}

TEST_CASE("copy converts between a user's formats unless they are equal", "[codecs]") {
  const std::vector<std::int8_t> stored{-128, 8, 100};
  std::vector<std::int8_t> result(3);
  require_ok(lw::copy(lw::view(stored, companded{1}), lw::view(result, companded{1})));
  CHECK(result == stored);
  require_ok(lw::copy(lw::view(stored, companded{1}), lw::view(result, companded{4})));
  CHECK(result == std::vector<std::int8_t>{-64, 4, 50});
}

}  // namespace support::user_format_tests
