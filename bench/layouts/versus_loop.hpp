// A contest between one call of lanewise and the loop that a user would write in its place. The
// loops take __restrict pointers, know channel counts of 2 to 4, and quantize by a reciprocal.
#pragma once

#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "ours/require.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace bench {

namespace lw = lanewise;

// Hides a number from the compiler, as if it came from a model file.
template <class T>
T unknown(T value) {
  __asm__("" : "+m"(value));
  return value;
}

// For a float that is not NaN.
template <class T>
T quantize(float x, float reciprocal, int zero_point) {
  constexpr float low = std::numeric_limits<T>::min();
  constexpr float high = std::numeric_limits<T>::max();
  const float steps = std::nearbyint(x * reciprocal) + static_cast<float>(zero_point);
  return static_cast<T>(static_cast<int>(std::min(std::max(steps, low), high)));
}

// `call` gives a status, and both it and `loop` write the same elements of `out`. The two may
// differ by `tolerance`, since a loop rounds in its own way.
template <class T, class Call, class Loop>
contest versus_loop(std::string description, const buffer<T>& out, const Call& call,
                    const Loop& loop, double tolerance = 0) {
  contest c{std::move(description), out.size(), out.bytes()};
  c.add("lanewise", role::ours, [call] { require(call()); }).check = [=] {
    const buffer<T> ours(out.size());
    std::ranges::copy(out.span(), ours.data());
    loop();
    return holds_throughout(out.size(), [&](std::size_t i) {
      return std::ranges::equal(std::as_bytes(std::span{&ours[i], 1}),
                                std::as_bytes(std::span{&out[i], 1})) ||
             std::abs(static_cast<double>(ours[i]) - static_cast<double>(out[i])) <= tolerance;
    });
  };
  c.add("plain loop", role::yardstick, loop);
  c.comparisons = {against("lanewise", "plain loop")};
  return c;
}

}  // namespace bench
