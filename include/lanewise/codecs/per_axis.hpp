// Integers with one quantization for each index of an axis.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/quantization.hpp"
#include "integer.hpp"
#include "quantized.hpp"

namespace lanewise {

// The format that a view makes of a per_axis.
template <detail::narrow_integer T>
struct quantized_per_axis {
  using storage = T;

  detail::channel_map channels;  // for the library alone

  // The quantized axis of the view, or -1 if it was dropped and only index 0 is left.
  [[nodiscard]] LANEWISE_SHARED constexpr int axis() const noexcept { return channels.axis; }

  // The format of the elements at one index of that axis.
  [[nodiscard]] LANEWISE_SHARED constexpr quantized<T> at(std::int64_t index) const noexcept {
    return channels.at(index);
  }
};

namespace detail {

template <class Format>
concept per_axis_format = std::same_as<Format, quantized_per_axis<typename Format::storage>>;

}  // namespace detail
}  // namespace lanewise
