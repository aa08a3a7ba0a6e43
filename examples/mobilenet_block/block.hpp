// A small network with the steps of a MobileNetV3, from a camera frame to the probabilities of ten
// classes. The same calls serve int8 and float16: only the views' formats differ.
#pragma once

#include <lanewise/lanewise.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace mobilenet {

namespace lw = lanewise;

inline constexpr int frame_height = 72, frame_width = 96;  // in RGBA pixels
inline constexpr int crop = 64, patch = 4, side = crop / patch, channels = 24, classes = 10;

// The weights or the results of one step. In float16, the scale is 1 and the zero point 0.
template <class T>
struct tensor {
  std::string name;
  lw::quantization quantization;
  std::vector<T> elements;
};

// The next of a linear congruential generator's bytes.
inline int next_byte(std::uint32_t& state) {
  state = state * 1664525 + 1013904223;
  return static_cast<int>(state >> 24);
}

// A gradient with noise, which stands in for a picture.
inline std::vector<std::uint8_t> camera_frame() {
  std::uint32_t state = 7;
  std::vector<std::uint8_t> frame;
  for (int y = 0; y < frame_height; ++y) {
    for (int x = 0; x < frame_width; ++x) {
      for (const int level : {2 * x, 2 * y, 190 - x - y, 192})
        frame.push_back(static_cast<std::uint8_t>(level + next_byte(state) / 4));
    }
  }
  return frame;
}

// T is std::int8_t or lw::float16.
template <class T>
class network {
 public:
  std::deque<tensor<T>> tensors;  // in the order of their making; the last has the probabilities

  // The steps run on a `device`: anything with the members apply, reduce and softmax, each of which
  // takes what the lanewise call takes.
  void run(auto& device, const std::vector<std::uint8_t>& frame) {
    // Crop, drop alpha, normalise and convert, in one pass.
    constexpr int top = (frame_height - crop) / 2, left = (frame_width - crop) / 2;
    const auto rgb =
        lw::slice(lw::view(frame, {frame_height, frame_width, 4}), {top, left, 0}, {crop, crop, 3});
    const float mean[] = {123.7f, 116.3f, 103.5f}, gain[] = {1 / 58.4f, 1 / 57.1f, 1 / 57.4f};
    const auto input = make("input", {crop, crop, 3}, {0.0187f, -14});
    device.apply([](auto x, auto m, auto g) { return (x - m) * g; }, rgb, lw::view(mean),
                 lw::view(gain), input);

    // An engine has its own convolutions. Here, sums of products stand in for them.
    const auto stem = make("stem", {side, side, channels}, {0.05f, 3});
    device.reduce(lw::sum, lw::mul, lw::reshape(input, {side, patch, side, patch * 3, 1}),
                  seeded("stem_weights", {patch, 1, patch * 3, channels}, 1 / 400.0f),
                  lw::reshape(stem, {side, 1, side, 1, channels}));
    const auto features = make("features", {side, side, channels}, {0.027f, -114});
    device.apply(lw::hard_swish, stem, features);

    // Squeeze and excite: a gate for each channel, from the means of all channels.
    const auto squeezed = make("squeezed", {1, 1, channels}, {0.008f, -100});
    device.reduce(lw::mean, features, squeezed);
    const auto excited = make("excited", {channels, 1}, {0.04f, 0});
    device.reduce(lw::sum, lw::mul, seeded("gate_weights", {channels, channels}, 1 / 100.0f),
                  lw::reshape(squeezed, {channels}), excited);
    const auto gate = make("gate", {channels}, {1 / 256.0f, -128});
    device.apply(lw::hard_sigmoid, lw::reshape(excited, {channels}), gate);
    const auto gated = make("gated", {side, side, channels}, {0.02f, -109});
    device.apply(lw::mul, features, gate, gated);

    const auto residual = make("residual", {side, side, channels}, {0.07f, -35});
    device.apply(lw::add, gated, stem, residual);

    // The greatest of each 2 by 2 window, and then the mean of all windows.
    const auto pooled = make("pooled", {side / 2, 1, side / 2, 1, channels}, {0.07f, -35});
    device.reduce(lw::maximum, lw::reshape(residual, {side / 2, 2, side / 2, 2, channels}), pooled);
    const auto summary = make("summary", {1, channels}, {0.02f, -50});
    device.reduce(lw::mean, lw::reshape(pooled, {-1, channels}), summary);

    const auto logits = make("logits", {classes, 1}, {0.04f, 0});
    device.reduce(lw::sum, lw::mul, seeded("class_weights", {classes, channels}, 1 / 300.0f),
                  summary, logits);
    device.softmax(lw::reshape(logits, {classes}),
                   make("probabilities", {classes}, {1 / 256.0f, -128}));
  }

 private:
  // Adds a tensor, and gives a view of it. Only int8 is quantized.
  auto make(const char* name, const lw::shape& shape, const lw::quantization& quantization) {
    tensor<T>& t = tensors.emplace_back(tensor<T>{name, {1, 0}, {}});
    t.elements.resize(static_cast<std::size_t>(shape.elements()));
    if constexpr (std::same_as<T, std::int8_t>) {
      t.quantization = quantization;
      return lw::view(t.elements, shape, quantization);
    } else {
      return lw::view(t.elements, shape);
    }
  }

  // Adds weights of -128 to 127 times the scale.
  auto seeded(const char* name, const lw::shape& shape, float scale) {
    const auto weights = make(name, shape, {scale, 0});
    const float unit = std::same_as<T, std::int8_t> ? 1 : scale;
    for (T& x : tensors.back().elements)
      x = static_cast<T>(static_cast<float>(next_byte(state_) - 128) * unit);
    return weights;
  }

  std::uint32_t state_ = 1;
};

}  // namespace mobilenet
