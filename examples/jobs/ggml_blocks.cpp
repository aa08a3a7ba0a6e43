// The weights of ggml's models, read where they lie. A block holds a scale and then the codes of
// 32 values, so the codes are one strided view of the bytes, and the scales another.
#include "compare.hpp"
#include "jobs.hpp"

#include <cstdint>
#include <type_traits>
#include <utility>

namespace {

constexpr std::size_t blocks = 4096;

// A value is its code times the scale.
struct q8_0 {
  lw::float16 scale;
  std::int8_t codes[32];
};

// Byte j has the code of value j in its low half, and that of value j + 16 in its high half. A
// value is its code less 8, times the scale.
struct q4_0 {
  lw::float16 scale;
  std::uint8_t codes[16];
};

// The codes lie as in q4_0, and each is an E2M1 float. The scale is a power of two.
struct mxfp4 {
  lw::float8_e8m0 scale;
  std::uint8_t codes[16];
};

constexpr float e2m1[16] = {0, 0.5f, 1, 1.5f, 2, 3, 4, 6, -0.0f, -0.5f, -1, -1.5f, -2, -3, -4, -6};

static_assert(sizeof(q8_0) == 34 && sizeof(q4_0) == 18 && sizeof(mxfp4) == 17);

// A float16 scale may be negative, which lw::per_axis would refuse, or zero.
template <class Block>
std::vector<Block> random_blocks(float lowest_scale) {
  using scale_type = decltype(Block::scale);
  std::minstd_rand engine{2};
  std::vector<Block> weights;
  for (const float scale : random_values<float>(blocks, lowest_scale, 1)) {
    for (auto& code : weights.emplace_back(Block{scale_type{scale}, {}}).codes)
      code = static_cast<std::remove_reference_t<decltype(code)>>(engine());
  }
  weights[0].scale = scale_type{0.0f};
  return weights;
}

template <class Block>
auto codes_of(const std::vector<Block>& weights) {
  return lw::strided_view(weights[0].codes, {blocks, sizeof(Block::codes)}, {sizeof(Block), 1});
}

template <class Block>
auto scales_of(const std::vector<Block>& weights) {
  return lw::strided_view(&weights[0].scale, {blocks, 1},
                          {sizeof(Block) / sizeof(Block::scale), 0});
}

// Where the low and the high halves of the bytes go.
auto halves_of(std::vector<float>& out) {
  const auto halves = lw::view(out, {blocks, 2, 16});
  return lw::outputs(lw::index_axis(halves, 1, 0), lw::index_axis(halves, 1, 1));
}

bool read_q8_0() {
  const auto weights = random_blocks<q8_0>(-1);
  return compare<float>(
      "ggml: Q8_0 to float32", blocks * 32, 0,
      [&](auto& out) {
        return lw::apply(lw::mul, codes_of(weights), scales_of(weights),
                         lw::view(out, {blocks, 32}));
      },
      [&](auto& out) {
        float* __restrict to = out.data();
        for (const q8_0& block : weights) {
          const auto scale = static_cast<float>(block.scale);
          for (const std::int8_t code : block.codes) *to++ = static_cast<float>(code) * scale;
        }
      });
}

bool read_q4_0() {
  const auto weights = random_blocks<q4_0>(-1);
  return compare<float>(
      "ggml: Q4_0 to float32", blocks * 32, 0,
      [&](auto& out) {
        const auto unpack = [](auto byte, auto scale) {
          const auto bits = lw::convert<std::int32_t>(byte);
          return std::pair{lw::convert<float>((bits & 15) - 8) * scale,
                           lw::convert<float>((bits >> 4) - 8) * scale};
        };
        return lw::apply(unpack, codes_of(weights), scales_of(weights), halves_of(out));
      },
      [&](auto& out) {
        float* __restrict to = out.data();
        for (const q4_0& block : weights) {
          const auto scale = static_cast<float>(block.scale);
          for (std::size_t j = 0; j < 16; ++j) {
            to[j] = static_cast<float>((block.codes[j] & 15) - 8) * scale;
            to[j + 16] = static_cast<float>((block.codes[j] >> 4) - 8) * scale;
          }
          to += 32;
        }
      });
}

bool read_mxfp4() {
  const auto weights = random_blocks<mxfp4>(0.001f);
  return compare<float>(
      "ggml: MXFP4 to float32", blocks * 32, 0,
      [&](auto& out) {
        const auto unpack = [value = lw::lookup(e2m1)](auto byte, auto scale) {
          const auto bits = lw::convert<std::int32_t>(byte);
          return std::pair{value(bits & 15) * scale, value(bits >> 4) * scale};
        };
        return lw::apply(unpack, codes_of(weights), scales_of(weights), halves_of(out));
      },
      [&](auto& out) {
        float* __restrict to = out.data();
        for (const mxfp4& block : weights) {
          const auto scale = static_cast<float>(block.scale);
          for (std::size_t j = 0; j < 16; ++j) {
            to[j] = e2m1[block.codes[j] & 15] * scale;
            to[j + 16] = e2m1[block.codes[j] >> 4] * scale;
          }
          to += 32;
        }
      });
}

}  // namespace

bool ggml_blocks() {
  const bool eight_bits = read_q8_0();
  const bool four_bits = read_q4_0();
  return read_mxfp4() && four_bits && eight_bits;
}
