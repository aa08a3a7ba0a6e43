#include <lanewise/lanewise.hpp>

#include <cstdint>

#include "fast_math.hpp"
#include "support/op_table.hpp"

namespace lw = lanewise;

bool apply_named(std::string_view op, std::span<const float> in, std::span<float> out) {
  bool ran = false;
  support::for_each_op([&](const support::op_spec& spec, auto function) {
    if (spec.name == op) ran = lw::apply(function, lw::view(in), lw::view(out)).ok();
  });
  return ran;
}

bool divide_by_three(std::span<const float> in, std::span<float> out) {
  return lw::apply([](auto v) { return v / 3; }, lw::view(in), lw::view(out)).ok();
}

bool accepts_scale(float scale) {
  const std::int8_t in = 1;
  float out = 0;
  return lw::copy(lw::view(&in, {1}, lw::quantization{scale, 0}), lw::view(&out, {1})).ok();
}
