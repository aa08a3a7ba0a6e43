// The two ends of the YOLOX detector.
#include "compare.hpp"
#include "jobs.hpp"

#include <cstdint>

namespace {

// The pixels of each 2 x 2 square go to four groups of channels.
template <class T>
bool space_to_depth(const char* name) {
  constexpr std::size_t side = 640, half = side / 2;
  const auto pixels = random_values<T>(3 * side * side, 0, 255);
  return compare<T>(
      name, pixels.size(), 0,
      [&](auto& out) {
        const auto image = lw::view(pixels, {1, 3, side, side});
        const auto stacked = lw::view(out, {1, 12, half, half});
        lw::status s;
        for (int k = 0; k < 4; ++k) {
          s.update(lw::copy(lw::slice(image, {lw::all, lw::all, {k % 2, {}, 2}, {k / 2, {}, 2}}),
                            lw::slice_axis(stacked, 1, {3 * k, 3 * k + 3})));
        }
        return s;
      },
      [&](auto& out) {
        T* to = out.data();
        for (std::size_t k = 0; k < 4; ++k) {
          for (std::size_t row = 0; row < 3 * half; ++row) {
            const T* from = &pixels[(2 * row + k % 2) * side + k / 2];
            for (std::size_t x = 0; x < half; ++x) *to++ = from[2 * x];
          }
        }
      });
}

}  // namespace

bool yolox_input() {
  const bool bytes = space_to_depth<std::uint8_t>("YOLOX input: uint8");
  return space_to_depth<float>("YOLOX input: float32") && bytes;
}

// Of each anchor's 85 numbers, the third and fourth are the logarithms of its width and height.
bool yolox_boxes() {
  constexpr std::size_t anchors = 8400;
  const auto head = random_values<std::int8_t>(anchors * 85, -128, 127);
  return compare<float>(
      "YOLOX boxes: slice, dequantize, exp", anchors * 2, 1e-6f,
      [&](auto& out) {
        const auto boxes = lw::view(head, {1, anchors, 85}, lw::quantization{0.05f, -3});
        return lw::apply(lw::exp, lw::slice_axis(boxes, -1, {2, 4}),
                         lw::view(out, {1, anchors, 2}));
      },
      [&](auto& out) {
        for (std::size_t anchor = 0; anchor < anchors; ++anchor) {
          for (std::size_t i = 0; i < 2; ++i) {
            out[2 * anchor + i] =
                std::exp(static_cast<float>(head[85 * anchor + 2 + i] + 3) * 0.05f);
          }
        }
      });
}
