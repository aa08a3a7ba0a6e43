// The Snake activation of audio codecs, x + sin(a x)^2 / a, with one a for each channel.
#include "compare.hpp"
#include "jobs.hpp"

bool snake() {
  constexpr std::size_t channels = 96, samples = 122880;
  const auto alpha = random_values<float>(channels, 0.5f, 3);
  const auto signal = random_values<lw::bfloat16>(channels * samples, -4, 4);
  constexpr float bfloat16_step = 0x1p-7f;
  return compare<lw::bfloat16>(
      "Snake, bfloat16", signal.size(), bfloat16_step,
      [&](auto& out) {
        const auto x = lw::view(signal, {1, channels, samples});
        return lw::apply([](auto v, auto a) { return v + lw::square(lw::sin(a * v)) / a; }, x,
                         lw::view(alpha, {channels, 1}), lw::view(out, x.shape()));
      },
      [&](auto& out) {
        for (std::size_t c = 0; c < channels; ++c) {
          for (std::size_t i = c * samples; i < (c + 1) * samples; ++i) {
            const auto v = static_cast<float>(signal[i]);
            const float wave = std::sin(alpha[c] * v);
            out[i] = lw::bfloat16{v + wave * wave / alpha[c]};
          }
        }
      });
}
