// model/: steps of real models that compute as well as slice, beside the loop they would replace.
#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "ours/require.hpp"

#include <bit>
#include <cmath>

namespace bench {
namespace {

namespace lw = lanewise;

// The plain loop's output is also what ours is checked against.
template <class T, class Ours, class Loop>
contest model_contest(const std::string& description, const buffer<T>& out, float tolerance,
                      const Ours& ours, const Loop& loop) {
  loop();
  const buffer<T> expected(out.size());
  std::ranges::copy(out.span(), expected.data());
  contest c{description, out.size(), out.bytes()};
  c.add("lanewise", role::ours, ours).check = [=] {
    return holds_throughout(out.size(), [&](std::size_t i) {
      const auto wanted = static_cast<float>(expected[i]);
      return std::abs(static_cast<float>(out[i]) - wanted) <= tolerance * (1 + std::abs(wanted));
    });
  };
  c.add("plain loop", role::yardstick, loop);
  c.comparisons = {against("lanewise", "plain loop")};
  return c;
}

constexpr float float32_tolerance = 1e-6F;

contest log_mel() {
  constexpr float scale = 0.10857362F;  // log10(e) / 4
  const auto in = uniform<float>(std::size_t{80} * 3000, 0, 50);
  const buffer<float> out(in.size());
  const auto ours = [=] {
    require(lw::apply(lw::clamp(1e-10F, HUGE_VALF) | lw::log | lw::affine(scale, 1.0F),
                      lw::view(in.data(), {80, 3000}), lw::view(out.data(), {80, 3000})));
  };
  const auto loop = [=] {
    std::ranges::transform(in.span(), out.data(),
                           [](float x) { return (std::log(std::max(x, 1e-10F)) * scale) + 1; });
  };
  return model_contest("float32 [80, 3000], clamp | log | affine", out, float32_tolerance, ours,
                       loop);
}

contest box_sizes() {
  constexpr std::size_t boxes = 8400;
  const auto in = uniform<std::int8_t>(boxes * 85, -128, 127);
  const buffer<float> out(boxes * 2);
  const auto ours = [=] {
    const auto all = lw::view(in.data(), {1, 8400, 85}, lw::quantization{0.05F, -3});
    require(lw::apply(lw::exp, lw::slice(all, {lw::all, lw::all, {2, 4}}),
                      lw::view(out.data(), {1, 8400, 2})));
  };
  const auto loop = [=] {
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] = std::exp(static_cast<float>(in[(i / 2 * 85) + 2 + (i % 2)] + 3) * 0.05F);
    }
  };
  return model_contest("int8 [1, 8400, 85][..., 2:4], exp, to float32", out, float32_tolerance,
                       ours, loop);
}

contest rms_norm(int tokens) {
  const auto in = uniform<float>(static_cast<std::size_t>(tokens), 0.01F, 4);
  const buffer<float> out(in.size());
  const auto ours = [=] {
    require(lw::apply(lw::affine(1.0F, 1e-5F) | lw::rsqrt, lw::view(in.data(), {1, tokens, 1}),
                      lw::view(out.data(), {1, tokens, 1})));
  };
  const auto loop = [=] {
    std::ranges::transform(in.span(), out.data(), [](float x) { return 1 / std::sqrt(x + 1e-5F); });
  };
  return model_contest("float32 [1, " + std::to_string(tokens) + ", 1], affine | rsqrt", out,
                       float32_tolerance, ours, loop);
}

contest rotate_half() {
  const auto in = uniform<lw::float16>(std::size_t{32} * 128 * 96, -4, 4);
  const buffer<lw::float16> out(in.size());
  const auto ours = [=] {
    const auto from = lw::view(in.data(), {1, 32, 128, 96});
    const auto to = lw::view(out.data(), {1, 32, 128, 96});
    require(
        lw::apply(lw::neg, lw::slice_axis(from, -1, {48, 96}), lw::slice_axis(to, -1, {0, 48})));
    require(lw::copy(lw::slice_axis(from, -1, {0, 48}), lw::slice_axis(to, -1, {48, 96})));
  };
  const auto loop = [=] {
    for (std::size_t row = 0; row < out.size(); row += 96) {
      for (std::size_t i = row; i < row + 48; ++i) {
        out[i] = lw::float16::from_bits(std::bit_cast<std::uint16_t>(in[i + 48]) ^ 0x8000U);
        out[i + 48] = in[i];
      }
    }
  };
  return model_contest("float16 [1, 32, 128, 96], halves swapped and one negated", out, 0, ours,
                       loop);
}

contest rotary_angles() {
  const auto in = uniform<float>(std::size_t{4096} * 48, 0, 4095);
  const buffer<float> out(in.size());
  const auto ours = [=] {
    require(lw::apply(lw::sin, lw::view(in.data(), {4096, 48}), lw::view(out.data(), {4096, 48})));
  };
  const auto loop = [=] {
    std::ranges::transform(in.span(), out.data(), [](float x) { return std::sin(x); });
  };
  return model_contest("float32 [4096, 48], sin of angles up to 4095", out, float32_tolerance, ours,
                       loop);
}

contest snake() {
  constexpr std::size_t length = 122880;
  const auto alpha = uniform<float>(96, 0.5F, 2);
  const auto in = uniform<lw::bfloat16>(alpha.size() * length, -4, 4);
  const buffer<lw::bfloat16> out(in.size());
  const auto ours = [=] {
    for (std::size_t c = 0; c < alpha.size(); ++c) {
      const auto op = [a = alpha[c]](auto x) { return x + (lw::square(lw::sin(x * a)) / a); };
      require(
          lw::apply(op, lw::view(&in[c * length], {length}), lw::view(&out[c * length], {length})));
    }
  };
  const auto loop = [=] {
    for (std::size_t i = 0; i < out.size(); ++i) {
      const auto x = static_cast<float>(in[i]);
      const float a = alpha[i / length];
      const float sine = std::sin(x * a);
      out[i] = lw::bfloat16(x + (sine * sine / a));
    }
  };
  return model_contest("bfloat16 [1, 96, 122880], x + sin(a x)^2 / a", out, 0x1p-7F, ours, loop);
}

contest crop_and_dequantize() {
  constexpr std::size_t kept = std::size_t{224} * 3;
  const auto in = uniform<std::uint8_t>(std::size_t{256} * 256 * 3, 0, 255);
  const buffer<float> out(224 * kept);
  const auto ours = [=] {
    const auto frame = lw::view(in.data(), {256, 256, 3}, lw::quantization{0.0078125F, 128});
    require(lw::copy(lw::slice(frame, {{16, 240}, {16, 240}, lw::all}),
                     lw::view(out.data(), {224, 224, 3})));
  };
  const auto loop = [=] {
    for (std::size_t y = 0; y < 224; ++y) {
      const std::uint8_t* const row = &in[(((y + 16) * 256) + 16) * 3];
      std::transform(row, row + kept, &out[y * kept],
                     [](int q) { return static_cast<float>(q - 128) * 0.0078125F; });
    }
  };
  return model_contest("uint8 [256, 256, 3][16:240, 16:240] to float32", out, 0, ours, loop);
}

void add_models(suite& all) {
  all.push_back({"model/whisper-log-mel", log_mel});
  all.push_back({"model/yolox-boxes", box_sizes});
  for (const int tokens : {1, 16}) {
    all.push_back({"model/rms-norm-" + std::to_string(tokens), [=] { return rms_norm(tokens); }});
  }
  all.push_back({"model/rotary-halves", rotate_half});
  all.push_back({"model/rotary-angles", rotary_angles});
  all.push_back({"model/snake", snake});
  all.push_back({"model/camera-crop", crop_and_dequantize});
}

const group models_group{add_models};

}  // namespace
}  // namespace bench
