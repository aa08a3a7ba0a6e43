// The tail of a detector like YOLOv8, from its int8 head to the best box. For each anchor, the head
// has 16 bins for each of four distances to the box's sides, and then a score for each class.
#include <lanewise/lanewise.hpp>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

namespace lw = lanewise;

int main() {
  constexpr std::size_t anchors = 8400, bins = 16, classes = 80, channels = 4 * bins + classes;

  // Nothing to see, but for class 17 at anchor 5000, whose sides lie at 3, 5, 7 and 9.
  std::vector<std::int8_t> stored(channels * anchors, -100);
  stored[(4 * bins + 17) * anchors + 5000] = 20;
  for (std::size_t side = 0; side < 4; ++side)
    stored[(side * bins + 3 + 2 * side) * anchors + 5000] = 60;
  const auto head = lw::view(stored, {channels, anchors}, lw::quantization{0.1f, 0});

  // A distance is the mean of the bins, weighted by their softmax.
  std::vector<float> odds(4 * bins * anchors), places(bins), distances(4 * anchors);
  std::iota(places.begin(), places.end(), 0.0f);
  const auto logits = lw::reshape(lw::slice(head, {{0, 4 * bins}}), {4, bins, anchors});
  const auto p = lw::view(odds, {4, bins, anchors});
  lw::status s = lw::softmax(lw::permute(logits, {0, 2, 1}), lw::permute(p, {0, 2, 1}));
  s.update(lw::reduce(lw::sum, lw::mul, p, lw::view(places, {bins, 1}),
                      lw::view(distances, {4, 1, anchors})));

  // The sigmoid rises, so only each anchor's best score needs one.
  std::vector<float> confidences(anchors);
  std::vector<std::uint8_t> labels(anchors);
  const auto scores = lw::slice(head, {{4 * bins, {}}});
  const auto confidence = lw::view(confidences, {1, anchors});
  s.update(lw::reduce(lw::maximum, scores, confidence));
  s.update(lw::apply(lw::sigmoid, confidence, confidence));
  s.update(lw::reduce(lw::argmax, scores, lw::view(labels, {1, anchors})));

  std::uint32_t best = 0;
  s.update(lw::reduce(lw::argmax, confidence, lw::view(&best, {1, 1})));
  if (!s.ok()) return std::puts(s.message().c_str()), 1;

  std::printf("anchor %u: class %d, confidence %.3f, sides at", best, labels[best],
              double{confidences[best]});
  bool as_expected = best == 5000 && labels[best] == 17;
  for (std::size_t side = 0; side < 4; ++side) {
    const float distance = distances[side * anchors + best];
    std::printf(" %.2f", double{distance});
    as_expected &= std::abs(distance - static_cast<float>(3 + 2 * side)) < 1e-3f;
  }
  std::puts("");
  return as_expected ? 0 : 1;
}
