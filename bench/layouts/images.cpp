// layouts/: the jobs of a camera pipeline.
#include "layouts/versus_loop.hpp"

#include <array>

namespace bench {
namespace {

using u8 = std::uint8_t;
using i8 = std::int8_t;

constexpr int height = 480;
constexpr int width = 640;
constexpr std::size_t pixels = std::size_t{height} * width;
constexpr std::array means{123.7F, 116.3F, 103.5F};
constexpr std::array scales{1 / 58.4F, 1 / 57.1F, 1 / 57.4F};

auto frame(auto* data, int channels) { return lw::view(data, {height, width, channels}); }
auto planes(auto* data) { return lw::permute(lw::view(data, {3, height, width}), {1, 2, 0}); }

// Calls visit(in, out, pixel, channel) in a function of its own, where the pointers are __restrict.
template <class In, class Out, class Visit>
[[gnu::noinline]] void each_channel(const In* __restrict in, Out* __restrict out, std::size_t count,
                                    Visit visit) {
  for (std::size_t i = 0; i < count; ++i) {
    visit(in, out, i, 0U, count);
    visit(in, out, i, 1U, count);
    visit(in, out, i, 2U, count);
  }
}

// `in` has so many channels, and `out` has three.
template <class Out>
contest on_frames(const char* description, std::size_t channels, auto views_to_call, auto visit,
                  double tolerance = 0) {
  const auto in = uniform<u8>(pixels * channels, 0, 255);
  const buffer<Out> out(pixels * 3);
  return versus_loop(
      description, out,
      [=] { return views_to_call(static_cast<const u8*>(in.data()), out.data()); },
      [=] { each_channel(in.data(), out.data(), unknown(pixels), visit); }, tolerance);
}

#define EACH(statement)                                                            \
  [=](const u8* __restrict in, auto* __restrict out, std::size_t i, std::size_t c, \
      [[maybe_unused]] std::size_t n) { statement; }

contest hwc_to_chw() {
  return on_frames<u8>(
      "uint8 [480, 640, 3] HWC to CHW", 3,
      [](auto in, auto out) { return lw::copy(frame(in, 3), planes(out)); },
      EACH(out[c * n + i] = in[3 * i + c]));
}

contest chw_to_hwc() {
  return on_frames<u8>(
      "uint8 [3, 480, 640] CHW to HWC", 3,
      [](auto in, auto out) { return lw::copy(planes(in), frame(out, 3)); },
      EACH(out[3 * i + c] = in[c * n + i]));
}

template <std::size_t Channels>
contest to_rgb() {
  return on_frames<u8>(
      Channels == 3 ? "uint8 BGR to RGB" : "uint8 BGRA to RGB", Channels,
      [](auto in, auto out) {
        return lw::copy(lw::slice_axis(frame(in, Channels), 2, {2, {}, -1}), frame(out, 3));
      },
      EACH(out[3 * i + c] = in[Channels * i + 2 - c]));
}

contest grey_to_rgb() {
  return on_frames<u8>(
      "uint8 grey to RGB", 1,
      [](auto in, auto out) {
        return lw::copy(lw::broadcast_to(frame(in, 1), {height, width, 3}), frame(out, 3));
      },
      EACH(out[3 * i + c] = in[i]));
}

lw::status normalise(const u8* in, const auto& out) {
  return lw::apply([](auto x, auto mean, auto scale) { return (x - mean) * scale; },
                   lw::flip(frame(in, 3), 2), lw::view(means), lw::view(scales), out);
}

contest normalise_to_chw() {
  const auto m = unknown(means);
  const auto s = unknown(scales);
  return on_frames<float>(
      "uint8 BGR to RGB, with a mean and a scale, to float32 CHW", 3,
      [](auto in, auto out) { return normalise(in, planes(out)); },
      EACH(out[c * n + i] = (in[3 * i + 2 - c] - m[c]) * s[c]));
}

contest normalise_to_hwc() {
  const auto m = unknown(means);
  const auto s = unknown(scales);
  return on_frames<float>(
      "uint8 BGR to RGB, with a mean and a scale, to float32 HWC", 3,
      [](auto in, auto out) { return normalise(in, frame(out, 3)); },
      EACH(out[3 * i + c] = (in[3 * i + 2 - c] - m[c]) * s[c]));
}

contest normalise_to_int8() {
  const auto m = unknown(means);
  const auto s = unknown(scales);
  const float reciprocal = unknown(1 / 0.02F);
  return on_frames<i8>(
      "uint8 BGR to RGB, with a mean and a scale, to int8 HWC", 3,
      [](auto in, auto out) {
        return normalise(in, lw::view(out, {height, width, 3}, lw::quantization{0.02F, -3}));
      },
      EACH(out[3 * i + c] = quantize<i8>((in[3 * i + 2 - c] - m[c]) * s[c], reciprocal, -3)), 1);
}

contest minus_128() {
  return on_frames<i8>(
      "uint8 to int8, minus 128", 3,
      [](auto in, auto out) {
        return lw::copy(lw::view(in, {height, width, 3}, lw::quantization{1, 128}), frame(out, 3));
      },
      EACH(out[3 * i + c] = static_cast<i8>(in[3 * i + c] - 128)));
}

contest fill_colour() {
  const auto colour = unknown(std::array<u8, 3>{114, 80, 12});
  return on_frames<u8>(
      "uint8 [480, 640, 3] filled with a colour", 1,
      [=](auto, auto out) {
        return lw::copy(lw::broadcast_to(lw::view(colour), {height, width, 3}), frame(out, 3));
      },
      EACH((void)in; out[3 * i + c] = colour[c]));
}

template <class T, std::size_t Bytes>
contest fill() {
  const buffer<T> out(Bytes / sizeof(T));
  const T value = unknown(T{114});
  return versus_loop(
      with_commas(Bytes) + " bytes of " + (sizeof(T) == 1 ? "uint8" : "float32") +
          ", beside std::fill",
      out, [=, view = lw::view(out.data(), {out.size()})] { return lw::fill(view, value); },
      [=] { std::fill_n(out.data(), unknown(out.size()), value); });
}

contest fill_quantized() {
  const buffer<i8> out(pixels * 3);
  const auto view = lw::view(out.data(), {height, width, 3}, lw::quantization{0.02F, -3});
  return versus_loop(
      "int8 [480, 640, 3] filled with a quantized value", out,
      [=] { return lw::fill(view, unknown(0.447F)); },
      [=] { std::fill_n(out.data(), out.size(), quantize<i8>(unknown(0.447F), 50, -3)); });
}

const group images_group{[](suite& all) {
  all.insert(all.end(), {
                            {"layouts/hwc-to-chw", hwc_to_chw},
                            {"layouts/chw-to-hwc", chw_to_hwc},
                            {"layouts/bgr-to-rgb", to_rgb<3>},
                            {"layouts/bgra-to-rgb", to_rgb<4>},
                            {"layouts/grey-to-rgb", grey_to_rgb},
                            {"layouts/normalise-to-chw", normalise_to_chw},
                            {"layouts/normalise-to-hwc", normalise_to_hwc},
                            {"layouts/normalise-to-int8", normalise_to_int8},
                            {"layouts/minus-128", minus_128},
                            {"layouts/fill-uint8", fill<u8, pixels * 3>},
                            {"layouts/fill-float32", fill<float, pixels * 12>},
                            {"layouts/fill-colour", fill_colour},
                            {"layouts/fill-quantized", fill_quantized},
                            {"fill/uint8-4KiB", fill<u8, 4096>},
                            {"fill/float32-4KiB", fill<float, 4096>},
                            {"fill/uint8-64KiB", fill<u8, 65536>},
                            {"fill/uint8-128MiB", fill<u8, std::size_t{128} << 20U>},
                            {"fill/float32-128MiB", fill<float, std::size_t{128} << 20U>},
                        });
}};

}  // namespace
}  // namespace bench
