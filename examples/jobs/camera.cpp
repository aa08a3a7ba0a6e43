// What most vision models want of a camera frame: BGR bytes become RGB planes of floats, less a
// mean and over a deviation for each channel.
#include "compare.hpp"
#include "jobs.hpp"

#include <array>
#include <cstdint>

bool camera_frame() {
  constexpr std::size_t height = 480, width = 640, pixels = height * width;
  static constexpr std::array mean{123.7f, 116.3f, 103.5f};
  static constexpr std::array scale{1 / 58.4f, 1 / 57.1f, 1 / 57.4f};
  const auto frame = random_values<std::uint8_t>(3 * pixels, 0, 255);
  return compare<float>(
      "camera: BGR to normalised RGB planes", frame.size(), 0,
      [&](auto& out) {
        const auto rgb = lw::flip(lw::view(frame, {height, width, 3}), -1);
        return lw::apply([](auto x, auto m, auto s) { return (x - m) * s; }, rgb, lw::view(mean),
                         lw::view(scale),
                         lw::permute(lw::view(out, {3, height, width}), {1, 2, 0}));
      },
      [&](auto& out) {
        float* __restrict const planes = out.data();
        const std::uint8_t* __restrict const bgr = frame.data();
        for (std::size_t i = 0; i < pixels; ++i) {
          for (std::size_t c = 0; c < 3; ++c)
            planes[c * pixels + i] = (static_cast<float>(bgr[3 * i + 2 - c]) - mean[c]) * scale[c];
        }
      });
}
