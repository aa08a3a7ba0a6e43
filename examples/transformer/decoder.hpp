// A small Llama-style decoder with seeded weights, written with lanewise calls alone.
#pragma once

#include "sampler.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace transformer {

inline constexpr int vocabulary = 600, context = 80, layer_count = 3, hidden = 512;
inline constexpr int heads = 3, head_size = 64, half = head_size / 2, width = heads * head_size;
inline constexpr float epsilon = 1e-5f;

inline void require(const lw::status& s) {
  if (s.ok()) return;
  std::fprintf(stderr, "%s\n", s.message().c_str());
  std::_Exit(1);
}

// An array that owns its elements.
template <class T>
struct tensor {
  lw::shape shape;
  std::vector<T> elements = std::vector<T>(static_cast<std::size_t>(shape.elements()));

  auto all() { return lw::view(elements, shape); }
  auto rows(std::int64_t first, std::int64_t end) { return lw::slice(all(), {{first, end}}); }
};

// Evenly spread from centre - reach to centre + reach, by a linear congruential generator.
template <class T>
tensor<T> seeded(std::uint32_t& state, const lw::shape& shape, float reach, float centre = 0) {
  tensor<T> t{shape};
  for (T& x : t.elements) {
    state = state * 1664525 + 1013904223;
    x = T{centre + reach * (static_cast<float>(state >> 16) / 32768 - 1)};
  }
  return t;
}

struct layer {
  tensor<float> attention_norm, mlp_norm;
  tensor<lw::float16> query, key, value, output, gate, up, down;
  tensor<lw::float16> keys{{context, width}}, values{{context, width}};  // the cache

  explicit layer(std::uint32_t& state)
      : attention_norm{seeded<float>(state, {width}, 0.25f, 1)},
        mlp_norm{seeded<float>(state, {width}, 0.25f, 1)},
        query{seeded<lw::float16>(state, {width, width}, 0.25f)},
        key{seeded<lw::float16>(state, {width, width}, 0.25f)},
        value{seeded<lw::float16>(state, {width, width}, 0.125f)},
        output{seeded<lw::float16>(state, {width, width}, 0.125f)},
        gate{seeded<lw::float16>(state, {hidden, width}, 0.125f)},
        up{seeded<lw::float16>(state, {hidden, width}, 0.125f)},
        down{seeded<lw::float16>(state, {width, hidden}, 0.125f)} {}
};

// Its steps run on a `device`: anything with the members apply, reduce, softmax, rms_norm and
// gather, each of which takes what the lanewise call takes and returns when the results are there,
// and `once`, which runs a function on one thread of the host.
class decoder {
 public:
  std::vector<std::int32_t> tokens = std::vector<std::int32_t>(context + 1);
  tensor<float> logits{{context, vocabulary}};
  std::optional<sampler> sampling;  // without it, the likeliest token is taken

  decoder() {
    for (int i = 0; i < layer_count; ++i) layers_.emplace_back(state_);
    require(lw::iota(places_.all()));
  }

  // Takes in the first `prompt` tokens, so many at a time, and then fills the context.
  void generate(auto& device, int prompt, int at_a_time) {
    const auto turn = [](auto place, auto pair) {
      const auto angle = place * lw::exp(pair * -0.28782314f);  // 10000 ^ (-pair / half)
      return std::pair{lw::cos(angle), lw::sin(angle)};
    };
    device.apply(turn, lw::reshape(places_.all(), {context, 1, 1}), places_.rows(0, half),
                 lw::outputs(cosines_.all(), sines_.all()));
    for (int first = 0, end = 0; first < context; first = end) {
      end = first < prompt ? std::min(first + at_a_time, prompt) : first + 1;
      forward(device, first, end);
      if (end < prompt) continue;
      const auto last = logits.rows(end - 1, end);
      std::int32_t* const next = tokens.data() + end;
      if (sampling) {
        device.once([&] { require(sampling->draw(last, *next)); });
      } else {
        device.reduce(lw::argmax, last, lw::view(next, {1, 1}));
      }
    }
  }

 private:
  // Gives the logits of the tokens from `first` to `end`.
  void forward(auto& device, int first, int end) {
    const int count = end - first;
    const auto x = x_.rows(0, count), y = y_.rows(0, count), q = q_.rows(0, count);
    const auto k = k_.rows(0, count), gate = gate_.rows(0, count), up = up_.rows(0, count);
    const auto project = [&](tensor<lw::float16>& weights, const auto& in, const auto& out) {
      device.reduce(lw::sum, lw::mul, weights.all(), lw::reshape(in, {count, 1, weights.shape[1]}),
                    lw::reshape(out, {count, weights.shape[0], 1}));
    };
    const auto rotate = [&](const auto& in, const auto& out) {
      const auto part = [&](const auto& v, int from) {
        return lw::slice_axis(lw::reshape(v, {count, heads, head_size}), 2, {from, from + half});
      };
      device.apply(
          [](auto a, auto b, auto c, auto s) { return std::pair{a * c - b * s, a * s + b * c}; },
          part(in, 0), part(in, half), cosines_.rows(first, end), sines_.rows(first, end),
          lw::outputs(part(out, 0), part(out, half)));
    };

    device.gather(embedding_.all(), lw::view(tokens.data() + first, {count, 1}), x, 0);
    for (layer& l : layers_) {
      device.rms_norm(x, l.attention_norm.all(), y, epsilon);
      project(l.query, y, q);
      project(l.key, y, k);
      project(l.value, y, l.values.rows(first, end));
      rotate(q, q);
      rotate(k, l.keys.rows(first, end));
      attend(device, l, first, end);
      project(l.output, y, q);
      device.apply(lw::add, x, q, x);

      device.rms_norm(x, l.mlp_norm.all(), y, epsilon);
      project(l.gate, y, gate);
      project(l.up, y, up);
      device.apply([](auto g, auto u) { return lw::silu(g) * u; }, gate, up, gate);
      project(l.down, gate, y);
      device.apply(lw::add, x, y, x);
    }
    device.rms_norm(x, last_norm_.all(), y, epsilon);
    project(unembedding_, y, logits.rows(first, end));
  }

  // From q_ to y_. A masked score adds an exact 0 to each sum, which leaves its bits as they were.
  void attend(auto& device, layer& l, int first, int end) {
    const int count = end - first;
    const auto by_head = [&](tensor<lw::float16>& cache) {
      return lw::permute(lw::reshape(cache.rows(0, end), {end, heads, head_size}), {1, 0, 2});
    };
    const auto of_tokens = [&](tensor<float>& t) {
      return lw::view(t.elements, {count, heads, 1, head_size});
    };
    const auto scores = lw::view(scores_.elements, {count, heads, end, 1});
    const auto rows = lw::view(scores_.elements, {count, heads, end});
    const auto masked = [](auto score, auto key_place, auto own_place) {
      return lw::select(key_place <= own_place, score * 0.125f,  // 1 / sqrt(head_size)
                        -std::numeric_limits<float>::infinity());
    };
    device.reduce(lw::sum, lw::mul, by_head(l.keys), of_tokens(q_), scores);
    device.softmax(masked, rows, places_.rows(0, end),
                   lw::reshape(places_.rows(first, end), {count, 1, 1}), rows);
    device.reduce(lw::sum, lw::mul, by_head(l.values), scores, of_tokens(y_));
  }

  std::uint32_t state_ = 1;
  tensor<lw::float16> embedding_ = seeded<lw::float16>(state_, {vocabulary, width}, 1);
  tensor<lw::float16> unembedding_ = seeded<lw::float16>(state_, {vocabulary, width}, 0.125f);
  tensor<float> last_norm_ = seeded<float>(state_, {width}, 0.25f, 1);
  std::vector<layer> layers_;

  tensor<float> places_{{context}}, cosines_{{context, 1, half}}, sines_{{context, 1, half}};
  tensor<float> x_{{context, width}}, y_{{context, width}}, q_{{context, width}};
  tensor<float> k_{{context, width}}, gate_{{context, hidden}}, up_{{context, hidden}};
  tensor<float> scores_{{context, heads, context}};
};

}  // namespace transformer
