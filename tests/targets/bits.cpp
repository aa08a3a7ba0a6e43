// The one program that every target runs: the recorded digests, and a call of each other kind
// beside a plain loop. Each further call is compiled a dozen times, so keep it short.
#include "check.hpp"
#include "reduce/digest.hpp"
#include "support/digest.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <cstring>

namespace targets {

constexpr bool fuses = lw::native::has_fma;

void check_digests() {
  constexpr auto all = support::digest_inputs::all;
  check(support::digest(all) == support::recorded_digest(all, fuses));
  check(support::activation_digest(all, support::apply_on<>) ==
        support::recorded_activation_digest(all, fuses));

  const auto sum = [](const auto& x, const auto& sums) { run(lw::reduce(lw::sum, x, sums)); };
  const auto rows = [](lw::row_op how, const auto& x, const auto& weight, const auto& y) {
    if (how == lw::row_op::softmax) run(lw::softmax(x, y));
    if (how == lw::row_op::log_softmax) run(lw::log_softmax(x, y));
    if (how == lw::row_op::rms_norm) run(lw::rms_norm(x, weight, y, 0.25F));
    if (how == lw::row_op::layer_norm) run(lw::layer_norm(x, weight, weight, y, 0.25F));
  };
  check(support::folds::fold_digest(sum, rows) == support::folds::recorded_fold_digest(fuses));
}

// support/double_digest.hpp draws its inputs with the C library's fma, which is wrong on some
// targets.
void check_doubles() {
  static double x[501];
  static double y[501];
  support::random rng{5};
  std::uint64_t hash = 0;
  const auto absorb = [&](const auto& op, int low, int high, std::uint64_t signs) {
    for (double& value : x) {
      const auto exponent = static_cast<std::uint64_t>(rng.between(low, high) + 1023);
      value = std::bit_cast<double>((rng.bits64() & (signs << 63 | ~0ULL >> 12)) | exponent << 52);
    }
    run(lw::apply(op, lw::view(x), lw::view(y)));
    for (const double value : y) {
      const auto bits = std::bit_cast<std::uint64_t>(value);
      hash = (hash ^ bits ^ bits >> 32) * 0x100000001b3U;
    }
  };
  absorb(lw::exp, -20, 9, 1);
  absorb(lw::log, -1023, 1023, 0);
  absorb(lw::sin, -8, 40, 1);
  check(hash == (fuses ? 0x37063cbc4bc8dfa5U : 0xf3a90d824d31888fU));
  check(__builtin_fabs(lw::sin(1e7) - 0.4205477931907825) < 1e-16);
}

// Each product is a little less than half a step of the sum, and a double would make it a tie.
void check_multiply_add() {
  if (!fuses) return;
  const float a[] = {1 + 0x1p-23F, -1 - 0x1p-23F, 0x1.000002p-75F, 1};
  const float b[] = {1 - 0x1p-23F, 1 - 0x1p-23F, 0x1.fffffcp-76F, 1};
  const float c[] = {0x1p24F + 2, 0x1p24F + 2, 0x1.000004p-127F, 0x1p24F + 2};
  for (int i = 0; i < 4; ++i) {  // one at a time, so that no neighbour sends it the careful way
    float y = 0;
    run(lw::apply(lw::affine(b[i], c[i]), lw::view(&a[i], {1}), lw::view(&y, {1})));
    check(is_near(y, i == 3 ? 0x1p24F + 4 : c[i]));
  }
}

void check_layouts() {
  constexpr int pixels = 67;
  static std::uint8_t image[pixels][3];
  static std::uint8_t planes[3][pixels];
  static float turned[pixels][3];
  static float scaled[3][pixels];
  support::random rng{6};
  for (auto& pixel : image) std::ranges::generate(pixel, [&] { return rng.bits() & 0xffU; });
  const auto by_channel = lw::permute(lw::view(&image[0][0], {pixels, 3}), {1, 0});
  const auto planar = lw::view(&planes[0][0], {3, pixels});
  run(lw::copy(lw::slice(by_channel, {lw::all, lw::range{{}, {}, -1}}), planar));

  // The scales lie at an odd address.
  const float scales[] = {0.5F, -2, 3};
  alignas(4) std::byte unaligned[1 + sizeof scales];
  std::memcpy(unaligned + 1, scales, sizeof scales);
  const auto odd = lw::view_as<const float>(unaligned + 1, {3, 1});
  run(lw::apply(lw::mul, by_channel, odd, lw::view(&scaled[0][0], {3, pixels})));
  run(lw::apply(lw::mul, by_channel, odd,
                lw::permute(lw::view(&turned[0][0], {pixels, 3}), {1, 0})));

  static std::uint8_t sums[3][pixels];
  std::int32_t totals[3];
  run(lw::apply(lw::add, planar, by_channel, lw::view(&sums[0][0], {3, pixels})));
  run(lw::reduce(lw::sum, planar, lw::view(&totals[0], {3, 1})));
  for (int c = 0; c < 3; ++c) {
    for (int i = 0; i < pixels; ++i) {
      const float product = static_cast<float>(image[i][c]) * scales[c];
      check(planes[c][pixels - 1 - i] == image[i][c] && is_near(scaled[c][i], product) &&
            is_near(turned[i][c], product) &&
            sums[c][i] == std::min(planes[c][i] + image[i][c], 255));
      totals[c] -= image[i][c];
    }
  }
  check(are(totals, {0, 0, 0}));
}

void check_indices() {
  const float x[] = {0.5F, -3, 7, 2, 7};
  float values[3];
  std::int32_t places[3];
  run(lw::top_k(lw::view(x), lw::view(values), lw::view(places)));
  check(are(places, {2, 4, 3}));
  places[0] = -4;
  run(lw::gather(lw::view(x), lw::view(places), lw::view(values), 0));
  check(are(values, {-3, 7, 2}));
  run(lw::cumsum(lw::view(values), lw::view(values)));
  check(are(values, {-3, 4, 6}));
}

// A type of the compiler's own, where it has one.
void check_halves() {
#if defined(__FLT16_MANT_DIG__)
  const float x[] = {1.5F, -0x1p-24F, 65520};
  _Float16 y[3];
  run(lw::copy(lw::view(x), lw::view(y)));
  std::uint16_t bits[3];
  std::memcpy(bits, y, sizeof bits);
  check(are(bits, {0x3e00, 0x8001, 0x7c00}));
#endif
}

void check_message() {
  char text[20];
  lw::status{lw::errc::overflow, "{} {}", 1e-5F, INT64_MAX >> 30}.message(text, sizeof text);
  check(std::strcmp(text, "1e-05 8589934591") == 0);
}

}  // namespace targets

int main() {
  targets::check_digests();
  targets::check_doubles();
  targets::check_multiply_add();
  targets::check_layouts();
  targets::check_indices();
  targets::check_halves();
  targets::check_message();
  return targets::report();
}
