// A tensor_info, checked and lowered: what a view is to the typed interface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../call/arithmetic.hpp"
#include "../call/call.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/quantization.hpp"
#include "../core/slicing.hpp"
#include "../core/status.hpp"
#include "../views/tensor_view.hpp"
#include "data_type.hpp"
#include "tensor_info.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

enum class scheme : std::uint8_t { plain, per_tensor, per_axis };

inline layout layout_of(const tensor_info& info, const char* name) noexcept {
  const std::size_t size = size_of(info.type);
  if (size == 0) {
    return layout{{errc::invalid_argument, "the {} data type has the unknown value {}", name,
                   static_cast<int>(info.type)}};
  }
  if (info.strides.length() == 0) return {info.shape, size};
  return strided_layout(info.shape, info.strides, size);
}

// Any error is kept in where.error.
struct job_tensor {
  const char* name;  // see tensor_name
  data_type type;
  std::int64_t element_size;
  layout where;
  std::int64_t offset = 0;        // in elements, from the buffer's start to the element at index 0
  std::int64_t buffer_bytes = 0;  // the least that a buffer must hold; a slice does not lower it
  scheme scaled = scheme::plain;
  quantization whole;       // for scheme::per_tensor, else scale 1 and zero point 0
  channel_map channels{};   // for scheme::per_axis; it borrows the info's arrays
  integer_limits limits{};  // unless it is scheme::plain

  job_tensor(const tensor_info& info, const char* which) noexcept
      : name{which},
        type{info.type},
        element_size{static_cast<std::int64_t>(size_of(info.type))},
        where{layout_of(info, which)} {
    if (where.error.ok()) where.error.update(place(info.offset));
    if (where.error.ok()) where.error.update(bind(info.format));
  }

  void narrow(const window& kept) noexcept {
    offset += cut(where, kept);
    cut(channels, kept);
  }

  [[nodiscard]] LANEWISE_FOLDS std::int64_t first_byte() const noexcept {
    return offset * element_size;
  }

  [[nodiscard]] tensor lowered() const noexcept {
    return {&where,
            element_size,
            scaled == scheme::per_tensor ? &whole : nullptr,
            scaled == scheme::per_axis ? &channels : nullptr,
            limits,
            facts().integer_bits,
            alignment()};
  }

  // Becomes the signed integers that have its bits, unless it has plain integers already.
  void read_as_bits() noexcept {
    if (facts().integer_bits != 0) return;
    scaled = scheme::plain;
    type = element_size == 1   ? data_type::int8
           : element_size == 2 ? data_type::int16
           : element_size == 4 ? data_type::int32
                               : data_type::int64;
  }

  // For kernel::formats.
  [[nodiscard]] LANEWISE_FOLDS const void* format() const noexcept {
    return scaled == scheme::per_axis ? static_cast<const void*>(&channels) : &whole;
  }

  [[nodiscard]] format_facts facts() const noexcept {
    if (scaled != scheme::plain) return {};
    return visit_type(type, []<class T>(std::type_identity<T>) { return facts_of<plain<T>>; });
  }

  status check_size(std::size_t bytes) const noexcept {
    if (bytes >= static_cast<std::size_t>(buffer_bytes)) return {};
    return {errc::buffer_too_small, "the {} buffer is too short: it has {} bytes, and needs {}",
            name, bytes, buffer_bytes};
  }

  // The rest is for a buffer in host memory.

  [[nodiscard]] LANEWISE_FOLDS int alignment() const noexcept {
    return static_cast<int>(lesser<std::int64_t>(element_size, alignof(std::int64_t)));
  }

  [[nodiscard]] LANEWISE_FOLDS bool is_aligned(const std::byte* data) const noexcept {
    return (reinterpret_cast<std::uintptr_t>(data) & static_cast<unsigned>(alignment() - 1)) == 0;
  }

  [[nodiscard]] LANEWISE_FOLDS bool fits(const std::byte* data, std::size_t bytes) const noexcept {
    return bytes >= static_cast<std::size_t>(buffer_bytes) && data != nullptr;
  }

  status check_buffer(const std::byte* data, std::size_t bytes) const noexcept {
    if (buffer_bytes == 0 || fits(data, bytes)) return {};
    if (const status s = check_size(bytes); !s.ok()) return s;
    return {errc::null_data, "the {} buffer is null", name};
  }

 private:
  status place(std::int64_t first) noexcept {
    if (first < 0) return {errc::out_of_bounds, "the {} offset {} is negative", name, first};
    if (where.elements == 0) return {};
    const offset_range reach = offsets_of(where);
    if (first + reach.low < 0) {
      return {errc::out_of_bounds,
              "the {} starts before its buffer: its offset is {}, and its strides go back {}", name,
              first, -reach.low};
    }
    if (first >= max_span_bytes / element_size - reach.high) {
      return {errc::overflow, "the {} offset {} overflows the address space", name, first};
    }
    offset = first;
    buffer_bytes = (first + reach.high + 1) * element_size;
    return {};
  }

  status bind(const tensor_format& format) noexcept {
    const quantization* const one = format.per_tensor();
    const per_axis* const many = format.per_axis();
    if (one == nullptr && many == nullptr) return {};
    limits = visit_type(type, []<class T>(std::type_identity<T>) {
      if constexpr (narrow_integer<T>) return limits_of<T>;
      return integer_limits{};
    });
    if (limits.high == 0) {
      // A scale of 0 is how engines say that a tensor is not quantized.
      if (one != nullptr && *one == quantization{0, 0, one->rounding}) return {};
      return {errc::invalid_quantization, "the {} is {}, which cannot be quantized", name,
              name_of(type)};
    }
    scaled = one != nullptr ? scheme::per_tensor : scheme::per_axis;
    if (one == nullptr) return bind_channels(*many, where.extents, channels);
    whole = *one;
    return {};
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
