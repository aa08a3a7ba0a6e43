// Error bounds and equal bits, on samples of float32. `./dev accuracy` checks every input.
#include "support/catch.hpp"
#include "support/float_ops.hpp"
#include "support/random.hpp"
#include "support/ulp.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

namespace support::accuracy_tests {

void add_neighbours(std::vector<float>& inputs, double centre, std::uint32_t reach) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(centre));
  for (std::uint32_t i = 0; i <= 2 * reach; ++i) {
    inputs.push_back(std::bit_cast<float>(bits - reach + i));
    inputs.push_back(-inputs.back());
  }
}

std::vector<float> sample_inputs() {
  std::vector<float> inputs;
  for (std::uint64_t bits = 0; bits >> 32 == 0; bits += 131071) {
    inputs.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  random rng{1};
  for (int i = 0; i < 25000; ++i) inputs.push_back(rng.with_exponent(-4, i % 4 == 0 ? 22 : 6));
  // From 0 to infinity, the places where kernels split their range.
  for (int exponent = -150; exponent <= 128; ++exponent) {
    for (const double m : {1.0, 1.5, std::numbers::sqrt2}) {
      add_neighbours(inputs, std::ldexp(m, exponent), 2);
    }
  }
  for (int n = 1; n <= 302; ++n) add_neighbours(inputs, n * std::numbers::ln2 / 2, 3);
  for (int n = 1; n <= 210; ++n) add_neighbours(inputs, n * 0.5, 1);
  for (double n = 1; n < 1e7; n = std::ceil(n * 1.01)) {
    add_neighbours(inputs, n * std::numbers::pi / 4, 1);
  }
  add_neighbours(inputs, 1, 500);
  for (const double split : {0.671875, 0.9375, 1.34375, 5.2, 10.915, 14.84, 110.2, 125.0, 150.0}) {
    add_neighbours(inputs, split, 20);
  }
  return inputs;
}

// Of each binade from 2^0 up, a float very near a multiple of pi / 2, where the reduction cancels
// most: its mantissa is a denominator of the continued fraction of 2^e / (pi / 2).
std::vector<float> hard_angles() {
  std::vector<float> angles;
  for (int exponent = -23; exponent <= 104; ++exponent) {
    const double unit = std::ldexp(1, exponent);
    double rest = std::abs(std::atan(std::tan(2 * unit))) / std::numbers::pi;
    for (double before = 0, mantissa = 1; mantissa < 0x1p24;) {
      angles.push_back(static_cast<float>(mantissa * unit));
      const double term = std::floor(1 / rest);
      rest = 1 / rest - term;
      before = std::exchange(mantissa, term * mantissa + before);
    }
  }
  return angles;
}

void check_bound(const float_op& op, const std::vector<float>& inputs) {
  const std::vector<float> results = op.native(inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const double exact = op.spec.reference(inputs[i]);
    if (native_flushes && involves_subnormal(inputs[i], exact)) continue;
    if (!within_bound(inputs[i], results[i], exact, op.spec.max_ulp)) {
      FAIL(op.spec.name << std::hexfloat << ' ' << inputs[i] << " is " << exact << ", not "
                        << results[i]);
    }
  }
}

TEST_CASE("every unary op of the list has a row in the op table", "[ops]") {
#define NAME_OF(name, object) #name,
  for (std::string name : {LANEWISE_UNARY_OPS(NAME_OF)}) {
#undef NAME_OF
    // composition.cpp tests these four.
    if (name == "identity" || name == "logical_not" || name == "affine" || name == "clamp")
      continue;
    if (name.starts_with("fast_")) name.replace(4, 1, "::");
    CAPTURE(name);
    CHECK(
        std::ranges::any_of(float_ops(), [&](const float_op& op) { return op.spec.name == name; }));
  }
}

TEST_CASE("each op keeps its bound against double libm", "[ops]") {
  const std::vector<float> inputs = sample_inputs();
  for (const float_op& op : float_ops()) check_bound(op, inputs);
}

TEST_CASE("sin and cos keep their bound next to their zeros, in every binade", "[ops]") {
  const std::vector<float> angles = hard_angles();
  const auto is_hard = [](double x) { return x > 1e6 && std::abs(std::sin(2 * x)) < 1e-6; };
  REQUIRE(std::ranges::count_if(angles, is_hard) > 100);
  for (const float_op& op : float_ops()) {
    if (op.spec.name.ends_with("sin") || op.spec.name.ends_with("cos")) check_bound(op, angles);
  }
}

TEST_CASE("abs and neg touch only the sign bit", "[ops]") {
  const std::vector<float> inputs = sample_inputs();
  for (const float_op& op : float_ops()) {
    if (!op.spec.sign_only) continue;
    const std::vector<float> results = op.native(inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto bits = std::bit_cast<std::uint32_t>(inputs[i]);
      const bool negative = op.spec.reference(bits >> 31 != 0 ? -1 : 1) < 0;
      if (std::bit_cast<std::uint32_t>(results[i]) !=
          (negative ? bits | 1U << 31 : bits << 1 >> 1)) {
        FAIL(op.spec.name << " of the bits " << std::hex << bits);
      }
    }
  }
}

TEST_CASE("an op called on a float keeps its bound, and a plain one gives the same bits", "[ops]") {
  const std::vector<float> inputs = sample_inputs();
  for (const float_op& op : float_ops()) {
    const std::vector<float> results = op.native(inputs);
    for (std::size_t i = 0; i < inputs.size(); i += 7) {
      const float single = op.on_float(inputs[i]);
      const double exact = op.spec.reference(inputs[i]);
      const bool may_differ = op.spec.is_fast() || !native_fuses ||
                              (native_flushes && involves_subnormal(inputs[i], exact));
      if (!within_bound(inputs[i], single, exact, op.spec.max_ulp) ||
          !(may_differ || same_value(single, results[i]))) {
        FAIL(op.spec.name << std::hexfloat << ' ' << inputs[i] << " is " << exact << ": " << single
                          << " on a float, " << results[i] << " on lanes");
      }
    }
  }
}

}  // namespace support::accuracy_tests
