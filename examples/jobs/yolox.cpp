// The two ends of the YOLOX detector.
#include "compare.hpp"
#include "jobs.hpp"

#include <cstdint>
#include <utility>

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

// The head gives 85 numbers for each cell of three grids: where in the cell a box's centre is, the
// logarithms of its size in cells, and the logits that there is an object and of its 80 classes.
// They become a box in pixels, and a score for each class.
bool yolox_decoding() {
  constexpr std::size_t anchors = 8400;
  std::vector<float> cells;    // the x and the y of each anchor
  std::vector<float> strides;  // the pixels to one of its cells
  for (const int stride : {8, 16, 32}) {
    const int side = 640 / stride;
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        cells.insert(cells.end(), {static_cast<float>(x), static_cast<float>(y)});
        strides.push_back(static_cast<float>(stride));
      }
    }
  }
  const auto head = random_values<std::int8_t>(anchors * 85, -128, 127);
  std::vector<float> objects(anchors);
  return compare<float>(
      "YOLOX decoding: boxes and scores", anchors * 84, 2e-6f,
      [&](auto& out) {
        const auto raw = lw::view(head, {anchors, 85}, lw::quantization{0.05f, -3});
        const auto decoded = lw::view(out, {anchors, 84});
        const auto object = lw::view(objects, {anchors, 1});
        const auto columns = [](const auto& v, int first, int end) {
          return lw::slice_axis(v, 1, {first, end});
        };
        auto s = lw::apply(
            [](auto centre, auto size, auto cell, auto stride) {
              return std::pair{(centre + cell) * stride, lw::exp(size) * stride};
            },
            columns(raw, 0, 2), columns(raw, 2, 4), lw::view(cells, {anchors, 2}),
            lw::view(strides, {anchors, 1}),
            lw::outputs(columns(decoded, 0, 2), columns(decoded, 2, 4)));
        s.update(lw::apply(lw::sigmoid, columns(raw, 4, 5), object));
        s.update(lw::apply([](auto logit, auto chance) { return lw::sigmoid(logit) * chance; },
                           columns(raw, 5, 85), object, columns(decoded, 4, 84)));
        return s;
      },
      [&](auto& out) {
        const auto sigmoid = [](float x) { return 1 / (1 + std::exp(-x)); };
        for (std::size_t anchor = 0; anchor < anchors; ++anchor) {
          const auto raw = [&](std::size_t i) {
            return static_cast<float>(head[85 * anchor + i] + 3) * 0.05f;
          };
          float* const to = &out[84 * anchor];
          for (std::size_t i = 0; i < 2; ++i) {
            to[i] = std::fma(raw(i), strides[anchor], cells[2 * anchor + i] * strides[anchor]);
            to[2 + i] = std::exp(raw(2 + i)) * strides[anchor];
          }
          const float object = sigmoid(raw(4));
          for (std::size_t i = 0; i < 80; ++i) to[4 + i] = sigmoid(raw(5 + i)) * object;
        }
      });
}
