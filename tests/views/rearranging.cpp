// reshape, permute and index_axis.
#include "numbered.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

#include <cstddef>
#include <cstdint>

namespace support::rearranging_tests {

using lw::errc;

numbered_view numbered_as(const layout& l) {
  return lw::strided_view(numbered({1}).data() + 50000, l.shape, l.strides);
}

indices elements_of(const layout& l, std::int64_t first = 0) {
  indices elements = l.offsets();
  for (std::int64_t& e : elements) e += 50000 + first;
  return elements;
}

TEST_CASE("permute and index_axis on random layouts", "[views]") {
  random rng{23};
  for (int round = 0; round < 400; ++round) {
    const layout l = random_layout(rng, random_shape(rng, 200), true);
    const std::int64_t rank = std::ssize(l.shape);
    indices order = random_order(rng, l.shape.size());
    layout permuted;
    for (std::int64_t& axis : order) {
      permuted.shape.push_back(l.shape[static_cast<std::size_t>(axis)]);
      permuted.strides.push_back(l.strides[static_cast<std::size_t>(axis)]);
      if (rng.one_in(3)) axis -= rank;
    }
    check_view(lw::permute(numbered_as(l), order), permuted.shape, elements_of(permuted));

    if (rank == 0 || l.offsets().empty()) continue;
    const std::int64_t axis = rng.between(0, rank - 1);
    const std::int64_t extent = l.shape[static_cast<std::size_t>(axis)];
    const std::int64_t index = rng.between(0, extent - 1);
    layout rest = l;
    rest.shape.erase(rest.shape.begin() + static_cast<int>(axis));
    rest.strides.erase(rest.strides.begin() + static_cast<int>(axis));
    check_view(lw::index_axis(numbered_as(l), axis - rng.between(0, 1) * rank,
                              index - rng.between(0, 1) * extent),
               rest.shape, elements_of(rest, index * l.strides[static_cast<std::size_t>(axis)]));
  }
}

TEST_CASE("reshape keeps the order, and fails only if no strides can give it", "[views]") {
  random rng{24};
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    indices from(rng.pick<std::size_t>({1, 2, 3, 4}), 1);
    indices to(rng.pick<std::size_t>({1, 2, 3, 5}), 1);
    for (std::int64_t factors = rng.between(0, 5); factors > 0; --factors) {
      const int prime = rng.pick({2, 2, 3});
      from[rng.bits() % from.size()] *= prime;
      to[rng.bits() % to.size()] *= prime;
    }
    const layout l = random_layout(rng, from, true);
    const indices offsets = l.offsets();

    // The first step along each axis leaves no choice of strides.
    layout only = dense(to);
    for (std::int64_t& stride : only.strides) {
      stride = offsets[static_cast<std::size_t>(stride) % offsets.size()];
    }
    indices asked = to;
    if (rng.one_in(2)) asked[rng.bits() % to.size()] = -1;
    INFO(l.name() << " to " << only.name());
    const numbered_view v = lw::reshape(numbered_as(l), asked);
    if (only.offsets() == offsets) {
      check_view(v, to, elements_of(l));
    } else {
      check_bad_view(v, errc::invalid_shape, {"without a copy"});
      ++refused;
    }
  }
  CHECK(refused > 100);
  check_view(lw::reshape(numbered({1, 1}), {}), {}, {0});
  check_view(lw::reshape(numbered({4, 0}), {2, -1, 5}), {2, 0, 5}, {});
}

TEST_CASE("a bad rearrangement names the cause", "[views]") {
  const numbered_view v = numbered({2, 6});
  check_bad_view(lw::reshape(v, {13}), errc::shape_mismatch, {"12", "13"});
  check_bad_view(lw::reshape(v, {5, -1}), errc::shape_mismatch, {"12", "groups of 5"});
  check_bad_view(lw::reshape(v, {-1, -1}), errc::invalid_shape, {"-1"});
  check_bad_view(lw::reshape(numbered({0}), {0, -1}), errc::invalid_shape, {"-1"});
  check_bad_view(lw::permute(v, {0}), errc::invalid_argument, {"rank 2", "1 ax"});
  check_bad_view(lw::permute(v, {1, -1}), errc::invalid_argument, {"repeats axis 1"});
  check_bad_view(lw::permute(v, {0, 2}), errc::out_of_bounds, {"axis 2"});
  check_bad_view(lw::index_axis(v, 1, 6), errc::out_of_bounds, {"index 6", "axis 1"});
  check_bad_view(lw::index_axis(v, 0, -3), errc::out_of_bounds, {"index -3", "axis 0"});
  check_bad_view(lw::index_axis(numbered({}), 0, 0), errc::out_of_bounds, {"rank 0"});
}

}  // namespace support::rearranging_tests
