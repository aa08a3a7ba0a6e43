// The values at which an encoder's result changes.
#pragma once

#include "model.hpp"
#include "random.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace support {

// Adds x and its two neighbours of type T.
template <class T>
void add_around(std::vector<double>& values, double x) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  const auto centre = static_cast<T>(x);
  values.insert(values.end(),
                {centre, std::nextafter(centre, infinity), std::nextafter(centre, -infinity)});
}

// Values of type T, float or double, on and beside the ties of a format, or the whole numbers of a
// plain integer: all of them for a half float or a byte, and a sample for a wider integer.
template <class T>
std::vector<double> boundaries(const format_model& format) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<double> values{0.0, -0.0, infinity, -infinity, std::nan(""), -std::nan("")};
  for (int exponent = -150; exponent <= 129; ++exponent) {
    add_around<T>(values, std::ldexp(1, exponent));
    add_around<T>(values, std::ldexp(-1, exponent));
  }
  random rng{9};
  if (format.is_integer()) {
    const double scale = format.scales.empty() ? 1 : format.scales[0];
    const double zero = format.zero_points.empty() ? 0 : format.zero_points[0];
    const double tie = format.scales.empty() ? 0 : 0.5;
    for (int i = -260; i <= 260; ++i) {
      for (const double base : {static_cast<double>(format.lowest()) - zero, 0.0,
                                static_cast<double>(format.highest()) - zero}) {
        add_around<T>(values, (base + i + tie) * scale);
      }
    }
    for (int i = 0; format.size > 1 && i < 700; ++i) {
      const double whole = std::trunc(rng.with_exponent(0, 8 * static_cast<int>(format.size)));
      add_around<T>(values, (whole + tie) * scale);
    }
  } else if (format.size == 2) {
    const auto value_of = [&](std::uint16_t bits) {
      return format.decode(reinterpret_cast<const std::byte*>(&bits), 0, true);
    };
    double half_step = 0;
    for (std::uint16_t bits = 0; std::isfinite(value_of(bits)); ++bits) {
      const double next = value_of(static_cast<std::uint16_t>(bits + 1));
      if (std::isfinite(next)) half_step = (next - value_of(bits)) / 2;
      add_around<T>(values, (value_of(bits) + half_step) * rng.pick({1, -1}));
    }
  }
  for (int i = 0; i < 700; ++i) values.push_back(rng.with_exponent(-30, 30) / T{3});
  return values;
}

}  // namespace support
