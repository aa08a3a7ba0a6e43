// narrow/: jobs on bytes, beside the plain loop, and quantized ones beside XNNPACK too.
#include "build_info.hpp"
#include "layouts/versus_loop.hpp"
#include "peers/xnnpack.hpp"

#include <functional>

namespace bench {
namespace {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using std::size_t;

constexpr size_t count = 16384;
constexpr lw::quantization first{0.021F, 3};
constexpr lw::quantization second{0.037F, -11};
constexpr lw::quantization result{0.052F, 7};

// XNNPACK rounds in its own way, so it may be a step from the loop, which is the second contender.
template <class Prepare>
contest with_xnnpack(contest c, [[maybe_unused]] const buffer<i8>& out,
                     [[maybe_unused]] const Prepare& prepare) {
#if BENCH_HAVE_XNNPACK
  const auto loop = c.contenders[1].run;
  c.add("XNNPACK", role::peer, prepare()).check = [=] {
    const std::vector<i8> theirs(out.data(), out.data() + out.size());
    loop(1);
    return holds_throughout(out.size(),
                            [&](size_t i) { return std::abs(theirs[i] - out[i]) <= 1; });
  };
  c.comparisons.push_back(against("lanewise", "XNNPACK"));
#endif
  return c;
}

template <class T, class U, class Element>
[[gnu::noinline]] void each_pair(const T* __restrict a, const T* __restrict b, U* __restrict out,
                                 size_t n, Element element) {
  for (size_t i = 0; i < n; ++i) out[i] = static_cast<U>(element(a[i], b[i]));
}

template <class T, class U, class Op, class Element>
contest on_pairs(const char* description, const Op& op, const Element& element) {
  constexpr auto low = static_cast<float>(std::numeric_limits<T>::min());
  constexpr auto high = static_cast<float>(std::numeric_limits<T>::max());
  const auto a = uniform<T>(count, low, high);
  const auto b = uniform<T>(count, low, high);
  std::ranges::reverse(b.span());
  const buffer<U> out(count);
  return versus_loop(
      description, out,
      [=] { return lw::apply(op, lw::view(a.span()), lw::view(b.span()), lw::view(out.span())); },
      [=] { each_pair(a.data(), b.data(), out.data(), unknown(count), element); });
}

contest uint8_add() {
  return on_pairs<u8, u8>("uint8 saturating add, 16,384", lw::add,
                          [](u8 a, u8 b) { return a + std::min(b, static_cast<u8>(255 - a)); });
}

contest uint8_less() { return on_pairs<u8, bool>("uint8 < uint8, 16,384", lw::less, std::less{}); }

contest uint8_distance() {
  return on_pairs<u8, u8>("uint8 sub | abs, 16,384", lw::sub | lw::abs,
                          [](u8 a, u8 b) { return std::abs(a - b); });
}

contest int16_add() {
  return on_pairs<std::int16_t, std::int16_t>(
      "int16 saturating add, 16,384", lw::add,
      [](int a, int b) { return std::clamp(a + b, INT16_MIN, INT16_MAX); });
}

template <class T, class U, class Fold>
[[gnu::noinline]] void each_row(const T* __restrict in, U* __restrict out, size_t rows,
                                size_t columns, U start, Fold fold) {
  for (size_t r = 0; r < rows; ++r) {
    U total = start;
    for (size_t c = 0; c < columns; ++c) total = fold(total, in[r * columns + c]);
    out[r] = total;
  }
}

template <class T, class U, class How, class Fold>
contest on_rows(const char* description, const How& how, U start, const Fold& fold) {
  constexpr size_t rows = 16;
  constexpr size_t columns = 1024;
  const auto in = uniform<T>(rows * columns, std::numeric_limits<T>::min(), 127);
  const buffer<U> out(rows);
  const auto from = lw::view(in.data(), {rows, columns});
  const auto to = lw::view(out.data(), {rows, 1});
  return versus_loop(
      description, out, [=] { return lw::reduce(how, from, to); },
      [=] { each_row(in.data(), out.data(), unknown(rows), unknown(columns), start, fold); });
}

contest uint8_row_sums() {
  return on_rows<u8>("uint8 [16, 1024], row sums in int32", lw::sum, std::int32_t{0}, std::plus{});
}

contest int8_row_maxima() {
  return on_rows<i8>("int8 [16, 1024], row maxima", lw::maximum, i8{INT8_MIN},
                     [](i8 a, i8 b) { return std::max(a, b); });
}

float real(i8 stored, const lw::quantization& q) {
  return static_cast<float>(stored - static_cast<int>(q.zero_point)) * q.scale;
}

i8 stored(float x, float reciprocal, const lw::quantization& q) {
  return quantize<i8>(x, reciprocal, static_cast<int>(q.zero_point));
}

contest quantized_add() {
  const auto a = uniform<i8>(count, -128, 127);
  const auto b = uniform<i8>(count, -100, 127);
  const buffer<i8> out(count);
  const auto call = [=] {
    return lw::apply(lw::add, lw::view(a.span(), first), lw::view(b.span(), second),
                     lw::view(out.span(), result));
  };
  const auto loop = [=] {
    each_pair(a.data(), b.data(), out.data(), unknown(count),
              [p = unknown(first), q = unknown(second), r = unknown(result), by = 1 / result.scale](
                  i8 x, i8 y) { return stored(real(x, p) + real(y, q), by, r); });
  };
  return with_xnnpack(versus_loop("quantized int8 add, 16,384", out, call, loop, 1), out, [=] {
    return xnnpack::add(count, a.data(), first, b.data(), second, out.data(), result);
  });
}

contest quantizing() {
  const auto in = uniform<float>(count, -8, 8);
  const buffer<i8> out(count);
  const auto call = [=] { return lw::copy(lw::view(in.span()), lw::view(out.span(), result)); };
  const auto loop = [=] {
    each_pair(
        in.data(), in.data(), out.data(), unknown(count),
        [r = unknown(result), by = 1 / result.scale](float x, float) { return stored(x, by, r); });
  };
  return with_xnnpack(versus_loop("float32 to quantized int8, 16,384", out, call, loop, 1), out,
                      [=] { return xnnpack::quantize(count, in.data(), out.data(), result); });
}

[[gnu::noinline]] void mean_of_columns(const i8* __restrict in, std::int32_t* __restrict sums,
                                       i8* __restrict out, size_t rows, size_t columns) {
  std::fill_n(sums, columns,
              -static_cast<std::int32_t>(rows) * static_cast<std::int32_t>(first.zero_point));
  for (size_t r = 0; r < rows; ++r) {
    for (size_t c = 0; c < columns; ++c) sums[c] += in[r * columns + c];
  }
  const float by = first.scale / second.scale / static_cast<float>(rows);
  for (size_t c = 0; c < columns; ++c) out[c] = stored(static_cast<float>(sums[c]), by, second);
}

contest column_means() {
  constexpr size_t rows = 49;
  constexpr size_t columns = 576;
  const auto in = uniform<i8>(rows * columns, -128, 127);
  const buffer<i8> out(columns);
  const buffer<std::int32_t> sums(columns);
  const auto from = lw::view(in.data(), {rows, columns}, first);
  const auto to = lw::view(out.data(), {1, columns}, second);
  const auto call = [=] { return lw::reduce(lw::mean, from, to); };
  const auto loop = [=] {
    mean_of_columns(in.data(), sums.data(), out.data(), unknown(rows), unknown(columns));
  };
  return with_xnnpack(
      versus_loop("quantized int8 [49, 576], column means", out, call, loop, 1), out,
      [=] { return xnnpack::column_means(rows, columns, in.data(), first, out.data(), second); });
}

[[gnu::noinline]] void pool(const i8* __restrict in, i8* __restrict out, size_t half,
                            size_t channels) {
  const size_t line = 2 * half * channels;
  for (size_t y = 0; y < half; ++y) {
    for (size_t x = 0; x < half; ++x, out += channels) {
      const i8* const at = in + 2 * (y * line + x * channels);
      for (size_t c = 0; c < channels; ++c)
        out[c] = std::max(std::max(at[c], at[channels + c]),
                          std::max(at[line + c], at[line + channels + c]));
    }
  }
}

contest max_pooling() {
  constexpr size_t half = 8;
  constexpr size_t channels = 64;
  const auto in = uniform<i8>(4 * half * half * channels, -128, 127);
  const buffer<i8> out(half * half * channels);
  const auto from = lw::view(in.data(), {half, 2, half, 2, channels}, first);
  const auto to = lw::view(out.data(), {half, 1, half, 1, channels}, first);
  const auto call = [=] { return lw::reduce(lw::maximum, from, to); };
  const auto loop = [=] { pool(in.data(), out.data(), unknown(half), unknown(channels)); };
  return with_xnnpack(
      versus_loop("quantized int8 [16, 16, 64], 2 by 2 max pooling", out, call, loop), out,
      [=] { return xnnpack::max_pooling(2 * half, channels, in.data(), out.data()); });
}

const group narrow_group{[](suite& all) {
  all.insert(all.end(), {
                            {"narrow/uint8-add", uint8_add},
                            {"narrow/uint8-less", uint8_less},
                            {"narrow/uint8-distance", uint8_distance},
                            {"narrow/int16-add", int16_add},
                            {"narrow/uint8-row-sums", uint8_row_sums},
                            {"narrow/int8-row-maxima", int8_row_maxima},
                            {"narrow/quantized-add", quantized_add},
                            {"narrow/quantize", quantizing},
                            {"narrow/column-means", column_means},
                            {"narrow/max-pooling", max_pooling},
                        });
}};

}  // namespace
}  // namespace bench
