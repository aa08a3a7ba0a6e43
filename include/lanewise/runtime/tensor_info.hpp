// A tensor described without its data.
#pragma once

#include <cstdint>
#include <span>

#include "../core/config.hpp"
#include "../core/quantization.hpp"
#include "../core/shape.hpp"
#include "data_type.hpp"

namespace lanewise {

// What stored integers stand for: themselves, or what a quantization or a per_axis says.
class tensor_format {
 public:
  LANEWISE_SHARED constexpr tensor_format() noexcept : kind_{kind::plain}, channels_{none} {}
  LANEWISE_SHARED constexpr tensor_format(const quantization& whole) noexcept
      : kind_{kind::per_tensor}, whole_{whole}, channels_{none} {}
  LANEWISE_SHARED constexpr tensor_format(const lanewise::per_axis& channels) noexcept
      : kind_{kind::per_axis}, channels_{channels} {}

  // Each is null unless the format is of that kind.
  [[nodiscard]] LANEWISE_SHARED constexpr const quantization* per_tensor() const noexcept {
    return kind_ == kind::per_tensor ? &whole_ : nullptr;
  }
  [[nodiscard]] LANEWISE_SHARED constexpr const lanewise::per_axis* per_axis() const noexcept {
    return kind_ == kind::per_axis ? &channels_ : nullptr;
  }

 private:
  enum class kind : std::uint8_t { plain, per_tensor, per_axis };
  static constexpr lanewise::per_axis none{0, std::span<const float>{}};

  kind kind_;
  quantization whole_;
  lanewise::per_axis channels_;
};

// It borrows the arrays of a per_axis; a workload made from it copies them.
struct tensor_info {
  data_type type;
  lanewise::shape shape;
  tensor_format format;
  lanewise::strides strides;  // in elements; none means dense and row-major
  std::int64_t offset;        // in elements, from the buffer's start to the element at index 0

  LANEWISE_SHARED constexpr tensor_info() noexcept : tensor_info(data_type::float32, {0}) {}

  template <detail::integer Offset = int>
  LANEWISE_SHARED constexpr tensor_info(data_type element, const lanewise::shape& extents,
                                        const tensor_format& meaning = {},
                                        const lanewise::strides& steps = {},
                                        Offset first = 0) noexcept
      : type{element},
        shape{extents},
        format{meaning},
        strides{steps},
        offset{detail::saturate_index(first)} {}
};

}  // namespace lanewise
