// What stored values mean, in plain C++ that shares no code with the library.
#pragma once

#include <lanewise/core/quantization.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace support {

enum class encoding : std::uint8_t { ieee, bfloat, signed_integer, unsigned_integer, opaque };

// A format, described at run time.
struct format_model {
  encoding kind;
  std::size_t size;
  std::vector<float> scales{};  // none if plain, one if quantized as a whole
  std::vector<std::int32_t> zero_points{};
  lanewise::rounding rounding = lanewise::rounding::ties_away;
  int axis = -1;  // if quantized per axis

  void quantize(const lanewise::quantization& q);

  [[nodiscard]] bool is_integer() const {
    return kind == encoding::signed_integer || kind == encoding::unsigned_integer;
  }
  [[nodiscard]] bool is_plain_integer() const { return is_integer() && scales.empty(); }
  [[nodiscard]] bool is_double() const { return kind == encoding::ieee && size == 8; }
  [[nodiscard]] std::int64_t lowest() const;
  [[nodiscard]] std::int64_t highest() const;
  [[nodiscard]] std::string name() const;

  [[nodiscard]] std::int64_t load_integer(const std::byte* from) const;
  void store_saturated(std::int64_t value, std::byte* to) const;

  // `in_double` is for a call with a double on either side; else the result is a float32 value.
  [[nodiscard]] double decode(const std::byte* from, std::size_t channel, bool in_double) const;
  void encode(double x, std::size_t channel, std::byte* to, bool in_double = false) const;
};

}  // namespace support
