#include "model.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>

namespace support {
namespace {

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
void store(T value, std::byte* to) {
  std::memcpy(to, &value, sizeof(T));
}

// A float of 16 bits, from its definition.
struct half_layout {
  int fraction_bits;
  int bias;

  explicit half_layout(encoding kind)
      : fraction_bits{kind == encoding::ieee ? 10 : 7}, bias{kind == encoding::ieee ? 15 : 127} {}

  [[nodiscard]] int infinity() const { return (2 * bias + 1) << fraction_bits; }

  [[nodiscard]] double value_of(int bits) const {
    const int rest = bits & 0x7fff;
    if (rest > infinity()) return std::numeric_limits<double>::quiet_NaN();
    const int field = std::max(rest >> fraction_bits, 1);
    const double size = rest == infinity() ? std::numeric_limits<double>::infinity()
                                           : std::ldexp(rest - ((field - 1) << fraction_bits),
                                                        field - bias - fraction_bits);
    return bits == rest ? size : -size;
  }

  [[nodiscard]] int bits_of(double x) const {
    if (std::isnan(x)) return 0x7fff;
    const int sign = std::signbit(x) ? 0x8000 : 0;
    const int exponent = std::max(std::ilogb(x), 1 - bias);
    if (exponent > bias) return sign | infinity();
    const double steps = std::nearbyint(std::ldexp(std::abs(x), fraction_bits - exponent));
    return sign | (((exponent + bias - 1) << fraction_bits) + static_cast<int>(steps));
  }
};

std::int64_t saturate(double whole) {
  if (whole >= 0x1p63) return INT64_MAX;
  return whole < -0x1p63 ? INT64_MIN : static_cast<std::int64_t>(whole);
}

}  // namespace

void format_model::quantize(const lanewise::quantization& q) {
  scales = {q.scale};
  zero_points = {static_cast<std::int32_t>(q.zero_point)};
  rounding = q.rounding;
}

std::int64_t format_model::highest() const {
  return INT64_MAX >> (64 - 8 * size - (kind == encoding::unsigned_integer ? 1 : 0));
}

std::int64_t format_model::lowest() const {
  return kind == encoding::unsigned_integer ? 0 : -highest() - 1;
}

std::string format_model::name() const {
  constexpr const char* kinds[] = {"float", "bfloat", "int", "uint", "bits"};
  std::ostringstream text;
  text << kinds[static_cast<int>(kind)] << 8 * size;
  if (axis >= 0) {
    text << " per axis " << axis;
  } else if (!scales.empty()) {
    text << " scale " << std::hexfloat << scales[0] << " zero point " << zero_points[0];
  }
  if (rounding == lanewise::rounding::ties_to_even) text << " ties to even";
  return text.str();
}

std::int64_t format_model::load_integer(const std::byte* from) const {
  if (size == 8) return load<std::int64_t>(from);
  const std::int64_t bits = size == 1   ? load<std::uint8_t>(from)
                            : size == 2 ? load<std::uint16_t>(from)
                                        : load<std::uint32_t>(from);
  return bits > highest() ? bits + 2 * lowest() : bits;
}

void format_model::store_saturated(std::int64_t value, std::byte* to) const {
  value = std::clamp(value, lowest(), highest());
  std::memcpy(to, &value, size);  // every target is little-endian
}

double format_model::decode(const std::byte* from, std::size_t channel, bool in_double) const {
  if (is_plain_integer()) {
    const std::int64_t value = load_integer(from);
    return in_double ? static_cast<double>(value) : static_cast<float>(value);
  }
  if (is_integer()) {
    const std::int64_t zero_point = zero_points.empty() ? 0 : zero_points[channel];
    const std::int64_t steps = load_integer(from) - zero_point;
    if (in_double) return static_cast<double>(steps) * scales[channel];
    return static_cast<float>(steps) * scales[channel];
  }
  if (size == 2) return half_layout{kind}.value_of(load<std::uint16_t>(from));
  return size == 4 ? load<float>(from) : load<double>(from);
}

void format_model::encode(double x, std::size_t channel, std::byte* to, bool in_double) const {
  if (is_plain_integer()) return store_saturated(std::isnan(x) ? 0 : saturate(std::trunc(x)), to);
  if (is_integer()) {
    const double wide = std::isnan(x) ? 0 : x / scales[channel];
    const double quotient = in_double ? wide : static_cast<float>(wide);
    const double steps =
        rounding == lanewise::rounding::ties_away ? std::round(quotient) : std::nearbyint(quotient);
    return store_saturated(saturate(steps + (zero_points.empty() ? 0 : zero_points[channel])), to);
  }
  if (size == 2) return store(static_cast<std::uint16_t>(half_layout{kind}.bits_of(x)), to);
  return size == 4 ? store(static_cast<float>(x), to) : store(x, to);
}

}  // namespace support
