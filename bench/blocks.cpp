// blocks/: the block formats of docs/recipes.md, beside the loop that each would replace.
#include "layouts/versus_loop.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>
#include <type_traits>
#include <utility>

namespace bench {
namespace {

// A row of Llama 3's feed-forward weights.
constexpr std::size_t values_in_block = 32, blocks_in_row = 448;
constexpr std::size_t values_in_row = values_in_block * blocks_in_row;

struct q8_0 {
  lw::float16 scale;
  std::int8_t codes[32];
};

struct q4_0 {
  lw::float16 scale;
  std::uint8_t codes[16];
};

struct mxfp4 {
  lw::float8_e8m0 scale;
  std::uint8_t codes[16];
};

constexpr float e2m1[16] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6, -0.0F, -0.5F, -1, -1.5F, -2, -3, -4, -6};

// The loops convert a scale with the CPU's own instruction where there is one, as ggml's do.
#ifdef __FLT16_MAX__
__extension__ using loop_half = _Float16;
#else
using loop_half = lw::float16;
#endif
float widened(lw::float16 scale) { return static_cast<float>(std::bit_cast<loop_half>(scale)); }
float widened(lw::float8_e8m0 scale) { return static_cast<float>(scale); }

template <class Block>
buffer<Block> random_blocks() {
  const auto scales = uniform<float>(blocks_in_row, 0.001F, 1);
  const buffer<Block> row(blocks_in_row);
  std::minstd_rand random;
  for (std::size_t i = 0; i < blocks_in_row; ++i) {
    row[i].scale = decltype(Block::scale){scales[i]};
    for (auto& code : row[i].codes)
      code = static_cast<std::remove_reference_t<decltype(code)>>(random());
  }
  return row;
}

template <class Block>
auto codes_of(const buffer<Block>& row) {
  return lw::strided_view(row[0].codes, {blocks_in_row, sizeof(Block::codes)}, {sizeof(Block), 1});
}

template <class Block>
auto scales_of(const buffer<Block>& row) {
  return lw::strided_view(&row[0].scale, {blocks_in_row, 1},
                          {sizeof(Block) / sizeof(Block::scale), 0});
}

auto halves_of(const buffer<float>& out) {
  const auto y = lw::view(out.data(), {blocks_in_row, 2, 16});
  return lw::outputs(lw::index_axis(y, 1, 0), lw::index_axis(y, 1, 1));
}

// Calls read(codes, scale, to) for each block. GCC vectorises these loops only if they are still
// loops when it comes to them, and only with __restrict on a function's parameters.
template <class Block, class Read>
auto each_block(const buffer<Block>& row, const buffer<float>& out, Read read) {
  return [=] {
    for (std::size_t i = 0; i < blocks_in_row; ++i)
      read(row[i].codes, widened(row[i].scale), &out[i * values_in_block]);
  };
}

contest read_q8_0() {
  const auto row = random_blocks<q8_0>();
  const buffer<float> out(values_in_row);
  return versus_loop(
      "448 blocks of Q8_0 to float32", out,
      [=] {
        return lw::apply(lw::mul, codes_of(row), scales_of(row),
                         lw::view(out.data(), {blocks_in_row, 32}));
      },
      each_block(row, out,
                 [](const std::int8_t* __restrict codes, float scale, float* __restrict to) {
                   for (std::size_t j = 0; j < 32; ++j)
                     to[j] = static_cast<float>(codes[j]) * scale;
                 }));
}

contest read_q4_0() {
  const auto row = random_blocks<q4_0>();
  const buffer<float> out(values_in_row);
  const auto unpack = [](auto byte, auto scale) {
    const auto bits = lw::convert<std::int32_t>(byte);
    return std::pair{lw::convert<float>((bits & 15) - 8) * scale,
                     lw::convert<float>((bits >> 4) - 8) * scale};
  };
  return versus_loop(
      "448 blocks of Q4_0 to float32", out,
      [=] { return lw::apply(unpack, codes_of(row), scales_of(row), halves_of(out)); },
      each_block(row, out,
                 [](const std::uint8_t* __restrict codes, float scale, float* __restrict to) {
#pragma GCC unroll 1
                   for (std::size_t j = 0; j < 16; ++j) {
                     to[j] = static_cast<float>((codes[j] & 15) - 8) * scale;
                     to[j + 16] = static_cast<float>((codes[j] >> 4) - 8) * scale;
                   }
                 }));
}

contest read_mxfp4() {
  const auto row = random_blocks<mxfp4>();
  const buffer<float> out(values_in_row);
  const auto unpack = [value = lw::lookup(e2m1)](auto byte, auto scale) {
    const auto bits = lw::convert<std::int32_t>(byte);
    return std::pair{value(bits & 15) * scale, value(bits >> 4) * scale};
  };
  return versus_loop(
      "448 blocks of MXFP4 to float32", out,
      [=] { return lw::apply(unpack, codes_of(row), scales_of(row), halves_of(out)); },
      each_block(row, out,
                 [](const std::uint8_t* __restrict codes, float scale, float* __restrict to) {
#pragma GCC unroll 1
                   for (std::size_t j = 0; j < 16; ++j) {
                     to[j] = e2m1[codes[j] & 15] * scale;
                     to[j + 16] = e2m1[codes[j] >> 4] * scale;
                   }
                 }));
}

contest read_int4() {
  const auto bytes = uniform<std::int8_t>(values_in_row / 2, -128, 127);
  const auto scales = uniform<float>(blocks_in_row, 0.001F, 1);
  const buffer<float> out(values_in_row);
  const auto unpack = [](auto byte, auto scale) {
    const auto bits = lw::convert<std::int32_t>(byte);
    return std::pair{lw::convert<float>(bits << 28 >> 28) * scale,
                     lw::convert<float>(bits >> 4) * scale};
  };
  return versus_loop(
      "ONNX's int4 to float32, in 448 blocks of 32", out,
      [=] {
        const auto y = lw::view(out.data(), {blocks_in_row, 16, 2});
        return lw::apply(unpack, lw::view(bytes.data(), {blocks_in_row, 16}),
                         lw::view(scales.data(), {blocks_in_row, 1}),
                         lw::outputs(lw::index_axis(y, 2, 0), lw::index_axis(y, 2, 1)));
      },
      [=] {
        const auto read = [](const std::int8_t* __restrict codes, float scale,
                             float* __restrict to) {
#pragma GCC unroll 1
          for (std::size_t j = 0; j < 16; ++j) {
            to[2 * j] = static_cast<float>(codes[j] << 28 >> 28) * scale;
            to[(2 * j) + 1] = static_cast<float>(codes[j] >> 4) * scale;
          }
        };
        for (std::size_t i = 0; i < blocks_in_row; ++i)
          read(&bytes[i * 16], scales[i], &out[i * 32]);
      });
}

contest write_q8_0() {
  const auto in = uniform<float>(values_in_row, -4, 4);
  const buffer<float> factors(blocks_in_row);
  const buffer<std::int8_t> out(blocks_in_row * sizeof(q8_0));
  const auto invert = [](auto largest) {
    const auto scale = largest / 127;
    return std::pair{scale, lw::select(scale > 0, 1 / scale, 0)};
  };
  // The loop takes ties to even, so a code may differ by 1.
  return versus_loop(
      "float32 to 448 blocks of Q8_0", out,
      [=] {
        const auto x = lw::view(in.data(), {blocks_in_row, 32});
        const auto factor = lw::view(factors.data(), {blocks_in_row, 1});
        const auto halves = lw::view_as<lw::float16>(out.data(), {blocks_in_row, 17});
        const auto bytes = lw::view(out.data(), {blocks_in_row, 34}, lw::quantization{1});
        lw::status s = lw::reduce(lw::maximum, lw::abs, x, factor);
        s.update(lw::apply(invert, factor, lw::outputs(lw::slice_axis(halves, 1, {0, 1}), factor)));
        s.update(lw::apply(lw::mul, x, factor, lw::slice_axis(bytes, 1, {2, 34})));
        return s;
      },
      [=] {
        const float* __restrict x = in.data();
        std::int8_t* __restrict to = out.data();
        for (std::size_t i = 0; i < blocks_in_row; ++i, x += 32, to += sizeof(q8_0)) {
          float largest = 0;
          for (std::size_t j = 0; j < 32; ++j) largest = std::max(largest, std::abs(x[j]));
          const float scale = largest / 127, factor = scale > 0 ? 1 / scale : 0;
          const auto half = static_cast<loop_half>(scale);
          std::memcpy(to, &half, sizeof half);
          for (std::size_t j = 0; j < 32; ++j)
            to[2 + j] = static_cast<std::int8_t>(static_cast<int>(std::nearbyint(x[j] * factor)));
        }
      },
      1);
}

const group blocks_group{[](suite& all) {
  all.push_back({"blocks/read-q8_0", read_q8_0});
  all.push_back({"blocks/read-q4_0", read_q4_0});
  all.push_back({"blocks/read-mxfp4", read_mxfp4});
  all.push_back({"blocks/read-int4", read_int4});
  all.push_back({"blocks/write-q8_0", write_q8_0});
}};

}  // namespace
}  // namespace bench
