// short-rows/: rows of a few dozen to a few hundred elements, with a bias, a scale or interleaved
// pairs.
#include "layouts/versus_loop.hpp"

#include <functional>

namespace bench {
namespace {

using std::size_t;

template <class T, class Element>
[[gnu::noinline]] void each_element(const T* __restrict x, const float* __restrict y,
                                    float* __restrict out, size_t rows, size_t columns,
                                    Element element) {
  for (size_t r = 0; r < rows; ++r) {
    for (size_t c = 0; c < columns; ++c)
      out[r * columns + c] = element(static_cast<float>(x[r * columns + c]), y, r, c);
  }
}

// A matrix of T, and a float for each of its rows or for each of its columns.
template <class T, bool ForEachRow, class Op, class Plain>
contest broadcast(const std::string& description, const Op& op, const Plain& plain, size_t rows,
                  size_t columns) {
  const auto x = uniform<T>(rows * columns, 0, 127);
  const auto y = uniform<float>(ForEachRow ? rows : columns, 0.5F, 2);
  const buffer<float> out(x.size());
  const auto left = lw::view(x.data(), {rows, columns});
  const auto right = lw::view(y.data(), {ForEachRow ? rows : 1, ForEachRow ? 1 : columns});
  const auto to = lw::view(out.data(), {rows, columns});
  const auto element = [plain](float v, const float* other, size_t r, size_t c) {
    return plain(v, other[ForEachRow ? r : c]);
  };
  return versus_loop(
      description, out, [=] { return lw::apply(op, left, right, to); },
      [=] {
        each_element(x.data(), y.data(), out.data(), unknown(rows), unknown(columns), element);
      });
}

contest bias() {
  return broadcast<float, false>("float32 [64, 768] + [768]", lw::add, std::plus{}, 64, 768);
}

contest row_scales() {
  return broadcast<float, true>("float32 [384, 100] * [384, 1]", lw::mul, std::multiplies{}, 384,
                                100);
}

contest gate() {
  return broadcast<float, false>("float32 [784, 40] * [40]", lw::mul, std::multiplies{}, 784, 40);
}

[[gnu::noinline]] void scale_blocks(const std::int8_t* __restrict x, const float* __restrict scales,
                                    float* __restrict out, size_t blocks) {
  for (size_t b = 0; b < blocks; ++b) {
    for (size_t i = 0; i < 32; ++i) out[32 * b + i] = static_cast<float>(x[32 * b + i]) * scales[b];
  }
}

contest blocks_of_32() {
  constexpr size_t blocks = 512;
  const auto x = uniform<std::int8_t>(32 * blocks, -128, 127);
  const auto scales = uniform<float>(blocks, 0.5F, 2);
  const buffer<float> out(x.size());
  const auto left = lw::view(x.data(), {blocks, 32});
  const auto right = lw::view(scales.data(), {blocks, 1});
  const auto to = lw::view(out.data(), {blocks, 32});
  return versus_loop(
      "int8 [512, 32] * float32 [512, 1]", out, [=] { return lw::apply(lw::mul, left, right, to); },
      [=] { scale_blocks(x.data(), scales.data(), out.data(), unknown(blocks)); });
}

[[gnu::noinline]] void scale_pixels(const std::uint8_t* __restrict x,
                                    const float* __restrict scales, float* __restrict out,
                                    size_t pixels) {
  for (size_t i = 0; i < pixels; ++i) {
    for (size_t c = 0; c < 3; ++c) out[3 * i + c] = static_cast<float>(x[3 * i + c]) * scales[c];
  }
}

contest three_scales() {
  constexpr size_t pixels = size_t{96} * 96;
  const auto x = uniform<std::uint8_t>(3 * pixels, 0, 255);
  const auto scales = uniform<float>(3, 0.01F, 0.02F);
  const buffer<float> out(x.size());
  const auto from = lw::view(x.data(), {pixels, 3}, lw::per_axis{1, scales.span()});
  const auto to = lw::view(out.data(), {pixels, 3});
  return versus_loop(
      "uint8 [9216, 3] with a scale for each channel, to float32", out,
      [=] { return lw::copy(from, to); },
      [=] { scale_pixels(x.data(), scales.data(), out.data(), unknown(pixels)); });
}

contest stride_of_0() {
  constexpr size_t count = 4000;
  const auto x = uniform<float>(1, 1, 2);
  const buffer<float> out(count);
  const auto from = lw::strided_view(x.data(), {count}, {0});
  const auto to = lw::view(out.span());
  return versus_loop(
      "4,000 floats from a stride of 0", out, [=] { return lw::copy(from, to); },
      [=] { std::fill_n(out.data(), unknown(count), x[0]); });
}

[[gnu::noinline]] void rotate(const float* __restrict x, const float* __restrict cosines,
                              const float* __restrict sines, float* __restrict out, size_t heads,
                              size_t pairs) {
  for (size_t h = 0; h < heads; ++h, x += 2 * pairs, out += 2 * pairs) {
    for (size_t i = 0; i < pairs; ++i) {
      out[2 * i] = x[2 * i] * cosines[i] - x[2 * i + 1] * sines[i];
      out[2 * i + 1] = x[2 * i] * sines[i] + x[2 * i + 1] * cosines[i];
    }
  }
}

contest rotary_pairs() {
  constexpr size_t heads = 32;
  constexpr size_t pairs = 64;
  const auto x = uniform<float>(heads * pairs * 2, -1, 1);
  const auto cosines = uniform<float>(pairs, -1, 1);
  const auto sines = uniform<float>(pairs, -0.5F, 1);
  const buffer<float> out(x.size());
  const auto half = [](float* data) {
    return lw::strided_view(data, {heads, pairs}, {2 * pairs, 2});
  };
  const auto turn = [](auto a, auto b, auto c, auto s) {
    return std::pair{a * c - b * s, a * s + b * c};
  };
  return versus_loop(
      "rotary embedding of float32 [32, 128], in interleaved pairs", out,
      [=, a = half(x.data()), b = half(x.data() + 1), c = lw::view(cosines.span()),
       s = lw::view(sines.span()), to = lw::outputs(half(out.data()), half(out.data() + 1))] {
        return lw::apply(turn, a, b, c, s, to);
      },
      [=] {
        rotate(x.data(), cosines.data(), sines.data(), out.data(), unknown(heads), unknown(pairs));
      },
      1e-6);
}

// One call is large enough to store past the cache, and a call for each row is not.
contest swiglu() {
  constexpr size_t rows = 512;
  constexpr size_t columns = 14336;
  const auto x = uniform<float>(rows * columns, -4, 4);
  const auto y = uniform<float>(x.size(), -1, 1);
  const buffer<float> out(x.size());
  const auto run = [=](size_t first, size_t count) {
    const auto part = [&](const buffer<float>& b) { return lw::view(b.data() + first, {count}); };
    require(lw::apply([](auto a, auto b) { return lw::silu(a) * b; }, part(x), part(y), part(out)));
  };
  contest c{"silu(x) * y on float32 [512, 14336], 84 MiB in all", out.size(), out.bytes()};
  c.add("lanewise", role::ours, [=] { run(0, rows * columns); }).check = [=] {
    return holds_throughout(out.size(), [&](size_t i) {
      return std::abs(out[i] - x[i] / (1 + std::exp(-x[i])) * y[i]) < 1e-5F;
    });
  };
  c.add("row by row", role::yardstick, [=] {
    for (size_t r = 0; r < rows; ++r) run(r * columns, columns);
  });
  c.comparisons = {against("lanewise", "row by row")};
  return c;
}

const group inference_rows_group{[](suite& all) {
  all.insert(all.end(), {
                            {"short-rows/bias", bias},
                            {"short-rows/row-scales", row_scales},
                            {"short-rows/gate", gate},
                            {"short-rows/stride-0", stride_of_0},
                            {"short-rows/three-scales", three_scales},
                            {"short-rows/rotary-pairs", rotary_pairs},
                            {"short-rows/blocks-of-32", blocks_of_32},
                            {"stream/swiglu-84MiB", swiglu},
                        });
}};

}  // namespace
}  // namespace bench
