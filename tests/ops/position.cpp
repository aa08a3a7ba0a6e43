// An element's result depends on nothing but its value.
#include "support/catch.hpp"
#include "support/float_ops.hpp"
#include "support/random.hpp"
#include "support/ulp.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <vector>

namespace support::position_tests {

TEST_CASE("a result is the same alone and among any neighbours", "[ops]") {
  random rng{2};
  // Runs of ordinary values fill whole vectors, which then take no rare path.
  std::vector<float> inputs(3000);
  const auto elements = random_elements(rng, model_of<lw::plain<float>>(), inputs.size());
  std::memcpy(inputs.data(), elements.data(), elements.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (i < 2000 && !rng.one_in(200)) inputs[i] = std::abs(rng.with_exponent(-8, 5));
  }
  for (const float_op& op : float_ops()) {
    const std::vector<float> together = op.native(inputs);
    for (std::size_t i = 0; i < inputs.size(); i += 17) {
      const float beside_rare[] = {1e30f, inputs[i], -1e-40f};
      if (!same_value(together[i], op.native({&inputs[i], 1})[0]) ||
          !same_value(together[i], op.native(beside_rare)[1])) {
        FAIL(op.spec.name << " of " << std::hexfloat << inputs[i]);
      }
    }
    // Pieces of every length up to the widest block.
    for (std::size_t first = 0, count = 1; first + count <= inputs.size(); first += count++) {
      if (!std::ranges::equal(op.native({&inputs[first], count}),
                              std::span{together}.subspan(first, count), same_value)) {
        FAIL(op.spec.name << " of " << count << " elements");
      }
    }
  }
}

TEST_CASE("a result is the same in any layout and any number of parts", "[ops]") {
  random rng{3};
  for (const float_op& op : float_ops()) {
    CAPTURE(op.spec.name);
    job j = op.native;
    j.model.on_float32 = &op.native;
    j.flushes_subnormals = false;  // what is flushed must be flushed everywhere
    for (int round = 0; round < 12; ++round) {
      const indices shape = random_shape(rng, 600);
      verify(j, {random_layout(rng, shape, true), random_layout(rng, shape, false), 1 + round % 3});
    }
  }
}

}  // namespace support::position_tests
