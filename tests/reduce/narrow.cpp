// Typed reductions of 8- and 16-bit data, which run on narrow lanes, against plain loops.
// workloads.cpp holds every type and kind against the wide lanes.
#include "model.hpp"
#include "placed.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace support::folds::narrow_tests {

// Calls check(x, expect) for seeded tensors and folded axes.
template <class T, class Check>
void for_random_calls(const Check& check) {
  random r{sizeof(T)};
  for (int trial = 0; trial < 150; ++trial) {
    const lw::shape whole{r.between(1, 3), r.pick({1, 2, 3, 21}), r.pick({1, 2}),
                          r.pick({1, 15, 16, 31, 33, 64, 80, 130, 300})};
    lw::shape kept = whole;
    lw::strides steps = whole;
    for (std::int64_t axis = 3, step = 1; axis >= 0; step *= kept[axis--]) {
      if (r.one_in(2)) kept[axis] = 1;
      steps[axis] = step;
    }
    const placed<T> x{r, whole, [&] { return static_cast<T>(r.bits()); }};
    const std::vector<int> values = x.template values<int>(whole);
    std::vector<std::vector<int>> sequences(static_cast<std::size_t>(kept.elements()));
    for (std::size_t i = 0; const std::int64_t owner : offsets_in(whole, kept, steps))
      sequences[static_cast<std::size_t>(owner)].push_back(values[i++]);
    INFO("trial " << trial);
    // reduce(the output) must give model(sequence).
    check(x, [&]<class Out>(Out /*type*/, const auto& reduce, const auto& model) {
      const placed<Out> out{r, kept};
      require_ok(reduce(out));
      std::vector<Out> expected;
      expected.reserve(sequences.size());
      for (const std::vector<int>& one : sequences)
        expected.push_back(static_cast<Out>(model(one)));
      REQUIRE(out.values(kept) == expected);
      REQUIRE(out.has_only_its_elements());
    });
  }
}

int total_of(const std::vector<int>& x) {
  int all = 0;
  for (const int next : x) all += next;
  return all;
}

TEST_CASE("int8 is folded as it is stored, plain or quantized", "[reductions]") {
  const lw::quantization q{0.37f, -5};
  for_random_calls<std::int8_t>([&](const auto& x, const auto& expect) {
    const auto to = [&](auto how, auto... format) {
      return [=, &x](const auto& out) { return lw::reduce(how, x.view(q), out.view(format...)); };
    };
    const auto decoded = [&](int stored) {
      return lw::mul(static_cast<float>(stored + 5), q.scale);
    };
    expect(0, [&](const auto& out) { return lw::reduce(lw::sum, x.view(), out.view()); }, total_of);
    expect(0, to(lw::argmax), [](const auto& all) { return place_of_extreme(all, true); });
    expect(std::int8_t{}, to(lw::maximum, q),
           [](const auto& all) { return std::ranges::max(all); });
    expect(0.0f, to(lw::minimum), [&](const auto& all) { return decoded(std::ranges::min(all)); });
    expect(0.0f, to(lw::mean), [&](const auto& all) {
      std::vector<float> reals(all.size());
      std::ranges::transform(all, reals.begin(), decoded);
      return mean_of(reals);
    });
  });
}

TEST_CASE("so is uint16", "[reductions]") {
  for_random_calls<std::uint16_t>([&](const auto& x, const auto& expect) {
    const auto to = [&](auto how) {
      return [=, &x](const auto& out) { return lw::reduce(how, x.view(), out.view()); };
    };
    expect(std::uint16_t{}, to(lw::mean),
           [](const auto& all) { return total_of(all) / std::ssize(all); });
    expect(0, to(lw::argmin), [](const auto& all) { return place_of_extreme(all, false); });
  });
}

}  // namespace support::folds::narrow_tests
