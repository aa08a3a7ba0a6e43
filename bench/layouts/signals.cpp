// layouts/: the jobs of an audio or radio pipeline.
#include "layouts/versus_loop.hpp"

namespace bench {
namespace {

using i16 = std::int16_t;

constexpr lw::quantization pcm{1.0F / 32768};

[[gnu::noinline]] void split_stereo(const i16* __restrict in, float* __restrict out,
                                    std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) {
    out[i] = static_cast<float>(in[2 * i]) * pcm.scale;
    out[n + i] = static_cast<float>(in[2 * i + 1]) * pcm.scale;
  }
}

template <std::size_t Frames>
contest stereo_to_planes() {
  const auto in = uniform<i16>(2 * Frames, -32768, 32767);
  const buffer<float> out(2 * Frames);
  const auto from = lw::view(in.data(), {Frames, 2}, pcm);
  const auto to = lw::permute(lw::view(out.data(), {2, Frames}), {1, 0});
  return versus_loop(
      "int16 stereo to two float32 planes, " + with_commas(Frames) + " frames", out,
      [=] { return lw::copy(from, to); },
      [=] { split_stereo(in.data(), out.data(), unknown(Frames)); });
}

[[gnu::noinline]] void merge_stereo(const float* __restrict in, i16* __restrict out,
                                    std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) {
    out[2 * i] = quantize<i16>(in[i], 32768, 0);
    out[2 * i + 1] = quantize<i16>(in[n + i], 32768, 0);
  }
}

contest planes_to_stereo() {
  constexpr std::size_t frames = 48000;
  const auto in = uniform<float>(2 * frames, -1.1F, 1.1F);
  const buffer<i16> out(2 * frames);
  const auto from = lw::permute(lw::view(in.data(), {2, frames}), {1, 0});
  const auto to = lw::view(out.data(), {frames, 2}, pcm);
  return versus_loop(
      "two float32 planes to int16 stereo, 48,000 frames", out, [=] { return lw::copy(from, to); },
      [=] { merge_stereo(in.data(), out.data(), unknown(frames)); }, 1);
}

[[gnu::noinline]] void cut_frames(const i16* __restrict in, const float* __restrict window,
                                  float* __restrict out, std::size_t frames, std::size_t length,
                                  std::size_t hop) {
  for (std::size_t f = 0; f < frames; ++f) {
    for (std::size_t i = 0; i < length; ++i)
      out[f * length + i] = static_cast<float>(in[f * hop + i]) * pcm.scale * window[i];
  }
}

contest windowed_frames() {
  constexpr std::size_t frames = 98;
  constexpr std::size_t length = 400;
  constexpr std::size_t hop = 160;
  const auto in = uniform<i16>(16000, -32768, 32767);
  const auto window = uniform<float>(length, 0, 1);
  const buffer<float> out(frames * length);
  const auto from = lw::strided_view(in.data(), {frames, length}, {hop, 1}, pcm);
  const auto weights = lw::view(window.data(), {length});
  const auto to = lw::view(out.data(), {frames, length});
  return versus_loop(
      "int16, 98 frames of 400 with hop 160, times a window", out,
      [=] { return lw::apply(lw::mul, from, weights, to); },
      [=] {
        cut_frames(in.data(), window.data(), out.data(), unknown(frames), unknown(length),
                   unknown(hop));
      });
}

[[gnu::noinline]] void magnitudes(const float* __restrict in, float* __restrict out,
                                  std::size_t n) {
  for (std::size_t i = 0; i < n; ++i)
    out[i] = std::sqrt(in[2 * i] * in[2 * i] + in[2 * i + 1] * in[2 * i + 1]);
}

contest complex_magnitude() {
  constexpr std::size_t count = std::size_t{98} * 201;
  const auto in = uniform<float>(2 * count, -1, 1);
  const buffer<float> out(count);
  const auto pairs = lw::view(in.data(), {count, 2});
  const auto real = lw::index_axis(pairs, 1, 0);
  const auto imaginary = lw::index_axis(pairs, 1, 1);
  const auto to = lw::view(out.data(), {count});
  return versus_loop(
      "magnitude of 19,698 interleaved complex float32", out,
      [=] {
        return lw::apply([](auto re, auto im) { return lw::sqrt(lw::fma(re, re, im * im)); }, real,
                         imaginary, to);
      },
      [=] { magnitudes(in.data(), out.data(), unknown(count)); }, 1e-6);
}

const group signals_group{[](suite& all) {
  all.insert(all.end(), {
                            {"layouts/stereo-to-planes", stereo_to_planes<48000>},
                            {"layouts/stereo-160-frames", stereo_to_planes<160>},
                            {"layouts/planes-to-stereo", planes_to_stereo},
                            {"layouts/windowed-frames", windowed_frames},
                            {"layouts/complex-magnitude", complex_magnitude},
                        });
}};

}  // namespace
}  // namespace bench
