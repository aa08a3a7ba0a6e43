// Whisper's front end drops the spectrogram's last frame, and after the mel filters takes
// (log10(max(x, 1e-10)) + 4) / 4.
#include "compare.hpp"
#include "jobs.hpp"

#include <numbers>

bool log_mel() {
  constexpr std::size_t bins = 201, mels = 80, frames = 3000;

  const auto spectrum = random_values<float>(bins * (frames + 1), 0, 100);
  const bool sliced = compare<float>(
      "log-mel: drop the last frame", bins * frames, 0,
      [&](auto& out) {
        const auto kept = lw::slice(lw::view(spectrum, {bins, frames + 1}), {lw::all, {{}, -1}});
        return lw::copy(kept, lw::view(out, {bins, frames}));
      },
      [&](auto& out) {
        for (std::size_t bin = 0; bin < bins; ++bin) {
          std::copy_n(&spectrum[bin * (frames + 1)], frames, &out[bin * frames]);
        }
      });

  auto power = random_values<float>(mels * frames, 0, 100);
  std::fill_n(power.begin(), 500, 0.0f);  // silence
  const auto to_log =
      lw::clamp(1e-10f, INFINITY) | lw::log | lw::affine(std::numbers::log10e / 4, 1);
  const bool scaled = compare<float>(
      "log-mel: clamp, log, scale", power.size(), 1e-6f,
      [&](auto& out) { return lw::apply(to_log, lw::view(power), lw::view(out)); },
      [&](auto& out) {
        for (std::size_t i = 0; i < power.size(); ++i) {
          out[i] = std::log(std::max(power[i], 1e-10f)) * (std::numbers::log10e_v<float> / 4) + 1;
        }
      });
  return sliced && scaled;
}
