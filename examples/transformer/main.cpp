// Generates tokens, and prints the speed and a digest of all logits. Only a seed changes it.
#include "cpu.hpp"
#include "decoder.hpp"
#if TRANSFORMER_HAS_OPENCL
#include "opencl.hpp"
#endif

#include <bit>
#include <charconv>
#include <chrono>
#include <cinttypes>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <string_view>

namespace {

using namespace transformer;

constexpr int prompt = 40;

constexpr const char* usage =
    "usage: lanewise-transformer [--backend native|scalar|opencl] [--threads 1..256]\n"
    "                            [--batch 1..40] [--seed N] [--logits FILE] [--expect DIGEST]\n"
    "  --batch   how many of the prompt's 40 tokens go in at once\n"
    "  --seed    from 1 up: draws each token at random, where otherwise the likeliest is taken\n"
    "  --logits  writes them all, as raw float32\n"
    "  --expect  fails if the digest is another\n";

// 0 unless the text is a number from 1 to `most`.
int number_in(const std::string& text, int most) {
  int n = 0;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, n).ptr == end && n >= 1 && n <= most ? n : 0;
}

// FNV-1a, a word at a time.
std::string digest_of(const std::vector<float>& values) {
  std::uint64_t digest = 0xcbf29ce484222325U;
  for (const float x : values) digest = (digest ^ std::bit_cast<std::uint32_t>(x)) * 0x100000001b3U;
  char text[17];
  std::snprintf(text, sizeof(text), "%016" PRIx64, digest);
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  std::map<std::string, std::string> options{{"--backend", "native"}, {"--threads", "1"},
                                             {"--batch", "40"},       {"--seed", ""},
                                             {"--logits", ""},        {"--expect", ""}};
  int next = 1;
  for (; next + 1 < argc && options.contains(argv[next]); next += 2)
    options[argv[next]] = argv[next + 1];
  const std::map<std::string, void (*)(decoder&, int, int, int)> backends{
#if TRANSFORMER_HAS_OPENCL
      {"opencl", generate_on_opencl},
#endif
      {"native", generate_on_cpu<lw::native>},
      {"scalar", generate_on_cpu<lw::scalar>}};
  const int threads = number_in(options["--threads"], 256);
  const int batch = number_in(options["--batch"], prompt);
  const int seed = number_in(options["--seed"], INT_MAX);
  const bool is_bad_seed = seed == 0 && !options["--seed"].empty();
  if (next != argc || threads == 0 || batch == 0 || is_bad_seed ||
      !backends.contains(options["--backend"]))
    return std::fputs(usage, stderr), 2;

  decoder model;
  if (seed != 0) model.sampling.emplace(static_cast<std::uint32_t>(seed));
  for (std::size_t i = 0; i < prompt; ++i)
    model.tokens[i] = static_cast<std::int32_t>((i * i * 7 + 1) % vocabulary);
  const auto start = std::chrono::steady_clock::now();
  backends.at(options["--backend"])(model, prompt, batch, threads);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  const std::vector<float>& logits = model.logits.elements;
  const std::string digest = digest_of(logits);
  std::printf("tokens:");
  for (const std::int32_t token : model.tokens) std::printf(" %" PRId32, token);
  std::printf("\nspeed: %.0f tokens a second\ndigest: %s\n", context / taken.count(),
              digest.c_str());
  if (const std::string& name = options["--logits"]; !name.empty()) {
    std::ofstream file{name, std::ios::binary};
    file.write(reinterpret_cast<const char*>(logits.data()), 4 * std::ssize(logits));
    if (!file.flush()) return std::fprintf(stderr, "cannot write %s\n", name.c_str()), 1;
  }
  return options["--expect"].empty() || options["--expect"] == digest ? 0 : 1;
}
