// layouts/: the jobs between the layers of a detector or a transformer. binary/: the commonest
// work with two inputs.
#include "layouts/versus_loop.hpp"

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace bench {
namespace {

using i8 = std::int8_t;
using std::size_t;

// Calls visit(a, b, out, row, column, rows, columns) in a function of its own, where the pointers
// are __restrict and the extents unknown.
template <class A, class B, class Out, class Visit>
[[gnu::noinline]] void each_element(const A* __restrict a, const B* __restrict b,
                                    Out* __restrict out, size_t rows, size_t columns, Visit visit) {
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column)
      out[row * columns + column] = visit(a, b, row, column, rows, columns);
  }
}

#define ELEMENT(expression)                                                                    \
  [=](const auto* __restrict x, [[maybe_unused]] const auto* __restrict y, size_t r, size_t c, \
      [[maybe_unused]] size_t rows, [[maybe_unused]] size_t columns) { return expression; }

// The output has so many rows and columns, and `a` as many elements. `b` has `others`.
// make_call(a, b, out) makes the views, and gives the call to time.
template <class A, class B, class Out>
contest on_matrix(std::string description, size_t rows, size_t columns, size_t others,
                  auto make_call, auto element, double tolerance = 0) {
  const auto a = uniform<A>(rows * columns, -127, 127);
  const auto b = uniform<B>(others, 0.5F, std::is_integral_v<B> ? 127 : 2);
  const buffer<Out> out(rows * columns);
  return versus_loop(
      std::move(description), out, make_call(a.data(), b.data(), out.data()),
      [=] {
        each_element(a.data(), b.data(), out.data(), unknown(rows), unknown(columns), element);
      },
      tolerance);
}

auto copying(const auto& from, const auto& to) {
  return [=] { return lw::copy(from, to); };
}
auto applying(const auto& op, const auto&... views) {
  return [=] { return lw::apply(op, views...); };
}

std::string shape_text(size_t rows, size_t columns) {
  return std::string{"["}
      .append(std::to_string(rows))
      .append(", ")
      .append(std::to_string(columns))
      .append("]");
}

contest detector_head() {
  const float scale = unknown(0.05F);
  return on_matrix<i8, float, float>(
      "int8 [84, 8400] transposed to float32", 8400, 84, 1,
      [](auto a, auto, auto out) {
        return copying(lw::permute(lw::view(a, {84, 8400}, lw::quantization{0.05F, -7}), {1, 0}),
                       lw::view(out, {8400, 84}));
      },
      ELEMENT(static_cast<float>(x[c * rows + r] + 7) * scale));
}

contest nhwc_to_nchw() {
  return on_matrix<i8, float, i8>(
      "int8 [56, 56, 64] NHWC to NCHW", 64, 3136, 1,
      [](auto a, auto, auto out) {
        return copying(lw::permute(lw::view(a, {56, 56, 64}), {2, 0, 1}),
                       lw::view(out, {64, 56, 56}));
      },
      ELEMENT(x[c * rows + r]));
}

[[gnu::noinline]] void upsample(const i8* __restrict in, i8* __restrict out, size_t side,
                                size_t channels) {
  for (size_t y = 0; y < 2 * side; ++y) {
    for (size_t x = 0; x < 2 * side; ++x) {
      for (size_t c = 0; c < channels; ++c)
        out[(y * 2 * side + x) * channels + c] = in[(y / 2 * side + x / 2) * channels + c];
    }
  }
}

contest upsampling() {
  constexpr size_t side = 40;
  constexpr size_t channels = 128;
  const auto in = uniform<i8>(side * side * channels, -127, 127);
  const buffer<i8> out(4 * in.size());
  const auto to = lw::view(out.data(), {side, 2, side, 2, channels});
  return versus_loop(
      "int8 [40, 40, 128] upsampled by 2", out,
      copying(lw::broadcast_to(lw::view(in.data(), {side, 1, side, 1, channels}), to.shape()), to),
      [=] { upsample(in.data(), out.data(), unknown(side), unknown(channels)); });
}

template <int Axis, size_t Columns>
contest per_axis_to_float() {
  constexpr size_t height = 131072 / Columns;
  constexpr size_t count = Axis == 0 ? height : Columns;
  return on_matrix<i8, float, float>(
      "int8 " + shape_text(height, Columns) + " with a scale for each " +
          (Axis == 0 ? "row" : "column") + ", to float32",
      height, Columns, count,
      [](auto a, auto b, auto out) {
        return copying(lw::view(a, {height, Columns}, lw::per_axis{Axis, std::span{b, count}}),
                       lw::view(out, {height, Columns}));
      },
      ELEMENT(x[r * columns + c] * y[Axis == 0 ? r : c]));
}

contest requantize() {
  const float reciprocal = unknown(1 / 1.7F);
  return on_matrix<std::int32_t, float, i8>(
      "int32 [2048, 64] with a scale for each column, to int8", 2048, 64, 64,
      [](auto a, auto b, auto out) {
        return copying(lw::view(a, {2048, 64}, lw::per_axis{1, std::span{b, 64}}),
                       lw::view(out, {2048, 64}, lw::quantization{1.7F, 5}));
      },
      ELEMENT(quantize<i8>(static_cast<float>(x[r * columns + c]) * y[c], reciprocal, 5)), 1);
}

contest residual_add() {
  constexpr size_t count = size_t{56} * 56 * 24;
  const float first = unknown(0.5F);
  const float second = unknown(0.3F);
  const float reciprocal = unknown(1 / 0.7F);
  return on_matrix<i8, i8, i8>(
      "quantized int8 add of [56, 56, 24]", 1, count, count,
      [](auto a, auto b, auto out) {
        return applying(lw::add, lw::view(a, {count}, lw::quantization{0.5F, 1}),
                        lw::view(b, {count}, lw::quantization{0.3F, -2}),
                        lw::view(out, {count}, lw::quantization{0.7F, 4}));
      },
      ELEMENT(quantize<i8>(
          static_cast<float>(x[r + c] - 1) * first + static_cast<float>(y[c] + 2) * second,
          reciprocal, 4)),
      1);
}

// float32 [Rows, Columns] with [OtherRows, OtherColumns].
template <class Op, size_t Rows, size_t Columns, size_t OtherRows, size_t OtherColumns>
contest broadcast() {
  constexpr bool adds = std::is_same_v<const Op, const decltype(lw::add)>;
  const auto combine = [](float a, float b) { return adds ? a + b : a * b; };
  return on_matrix<float, float, float>(
      "float32 " + shape_text(Rows, Columns) + (adds ? " + " : " * ") +
          shape_text(OtherRows, OtherColumns),
      Rows, Columns, OtherRows * OtherColumns,
      [](auto a, auto b, auto out) {
        return applying(Op{}, lw::view(a, {Rows, Columns}), lw::view(b, {OtherRows, OtherColumns}),
                        lw::view(out, {Rows, Columns}));
      },
      ELEMENT(combine(x[r * columns + c], y[OtherColumns == 1 ? r : c])));
}

contest float16_add() {
  static constexpr size_t count = in_l1_cache;
  const auto adding = []<class T>(std::type_identity<T>) {
    const auto a = uniform<T>(count, -10, 10);
    const auto b = uniform<T>(count, 0, 1);
    const buffer<T> out(count);
    return [a, b, out,
            call = applying(lw::add, lw::view(a.data(), {count}), lw::view(b.data(), {count}),
                            lw::view(out.data(), {count}))] { require(call()); };
  };
  contest c{"float16 add of 4,096", count};
  c.add("lanewise", role::ours, adding(std::type_identity<lw::float16>{}));
  c.add("lanewise float32", role::yardstick, adding(std::type_identity<float>{}));
  c.comparisons = {against("lanewise", "lanewise float32")};
  return c;
}

[[gnu::noinline]] void corners(const float* __restrict in, float* __restrict out, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    for (size_t k = 0; k < 4; ++k) out[4 * i + k] = in[9 * i + k / 2 * 3 + k % 2];
  }
}

contest small_matrices() {
  constexpr size_t count = 262144;
  const auto in = uniform<float>(9 * count, -1, 1);
  const buffer<float> out(4 * count);
  return versus_loop(
      "float32 [262144, 3, 3][:, :2, :2]", out,
      copying(lw::slice(lw::view(in.data(), {count, 3, 3}), {lw::all, {0, 2}, {0, 2}}),
              lw::view(out.data(), {count, 2, 2})),
      [=] { corners(in.data(), out.data(), unknown(count)); });
}

[[gnu::noinline]] void store_token(const float* __restrict in, lw::float16* __restrict out,
                                   size_t heads, size_t pitch, size_t length) {
  for (size_t head = 0; head < heads; ++head, in += length, out += pitch) {
#if defined(__F16C__)
    for (size_t i = 0; i < length; i += 8) {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(out + i),
                       _mm256_cvtps_ph(_mm256_loadu_ps(in + i), _MM_FROUND_TO_NEAREST_INT));
    }
#elif defined(__aarch64__)
    for (size_t i = 0; i < length; ++i)
      reinterpret_cast<__fp16*>(out)[i] = static_cast<__fp16>(in[i]);
#else
    for (size_t i = 0; i < length; ++i) out[i] = lw::float16{in[i]};
#endif
  }
}

contest one_token() {
  constexpr size_t pitch = size_t{4096} * 128;
  constexpr size_t position = 77;
  const auto in = uniform<float>(size_t{8} * 128, -1, 1);
  const buffer<lw::float16> out(8 * pitch);
  lw::float16* const first = out.data() + position * 128;
  contest c{"float32 [8, 128] into one position of a float16 cache [8, 4096, 128]", in.size(),
            out.bytes()};
  const auto check = [=] {
    return holds_throughout(in.size(), [&](size_t i) {
      return static_cast<float>(first[i / 128 * pitch + i % 128]) ==
             static_cast<float>(lw::float16{in[i]});
    });
  };
  c.add("lanewise", role::ours,
        [token = lw::view(in.data(), {8, 128}), cache = lw::view(out.data(), {8, 4096, 128})] {
          require(lw::copy(token, lw::index_axis(cache, 1, unknown(position))));
        })
      .check = check;
  c.add("plain loop", role::yardstick, [=] {
     store_token(in.data(), out.data() + position * 128, unknown(size_t{8}), unknown(pitch),
                 unknown(size_t{128}));
   }).check = check;
  c.comparisons = {against("lanewise", "plain loop")};
  return c;
}

using add = std::remove_const_t<decltype(lw::add)>;
using mul = std::remove_const_t<decltype(lw::mul)>;
constexpr size_t huge = size_t{32} << 20U;

const group tensors_group{[](suite& all) {
  all.insert(all.end(), {
                            {"layouts/detector-head", detector_head},
                            {"layouts/nhwc-to-nchw", nhwc_to_nchw},
                            {"layouts/upsample", upsampling},
                            {"layouts/per-column-64", per_axis_to_float<1, 64>},
                            {"layouts/per-row-32", per_axis_to_float<0, 32>},
                            {"layouts/per-row-96", per_axis_to_float<0, 96>},
                            {"layouts/per-row-1024", per_axis_to_float<0, 1024>},
                            {"layouts/requantize", requantize},
                            {"layouts/residual-add", residual_add},
                            {"layouts/channel-gate", broadcast<mul, 784, 72, 1, 72>},
                            {"layouts/class-scores", broadcast<mul, 8400, 80, 8400, 1>},
                            {"layouts/small-matrices", small_matrices},
                            {"layouts/one-token", one_token},
                            {"binary/add-4096", broadcast<add, 1, 4096, 1, 4096>},
                            {"binary/bias", broadcast<add, 64, 1024, 1, 1024>},
                            {"binary/row-scale", broadcast<mul, 64, 1024, 64, 1>},
                            {"binary/add-128MiB", broadcast<add, 1, huge, 1, huge>},
                            {"binary/float16-add", float16_add},
                        });
}};

}  // namespace
}  // namespace bench
