// The result of a call: success, or an error that names its cause.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>

#include "config.hpp"
#include "message.hpp"

namespace lanewise {

enum class errc : std::uint8_t {
  ok,
  invalid_argument,
  invalid_shape,
  shape_mismatch,
  overflow,
  null_data,
  misaligned,
  buffer_too_small,
  invalid_slice,
  out_of_bounds,
  invalid_quantization,
  overlap,
  unsupported,
  out_of_memory,
  device_error,
};

class [[nodiscard]] status {
 public:
  LANEWISE_SHARED constexpr status() noexcept : code_{errc::ok}, pattern_{nullptr}, none_{} {}

  // Each `{}` in the pattern stands for the next value: an integer, a float or a C string.
  // The pattern and the strings are borrowed, and are meant to be literals.
  template <class... Values>
    requires(sizeof...(Values) <= detail::message_values::capacity)
  LANEWISE_SHARED constexpr status(errc code, const char* pattern, Values... values) noexcept
      : code_{code}, pattern_{pattern}, values_{} {
    (values_.add(values), ...);
  }

  [[nodiscard]] LANEWISE_SHARED constexpr bool ok() const noexcept { return code_ == errc::ok; }
  [[nodiscard]] LANEWISE_SHARED constexpr errc code() const noexcept { return code_; }

  // Like snprintf: writes at most `size` bytes, the terminator included, and returns the length
  // of the whole message.
  LANEWISE_SHARED std::size_t message(char* buffer, std::size_t size) const noexcept {
    if (pattern_ == nullptr) return detail::format_message(buffer, size, "ok", {});
    return detail::format_message(buffer, size, pattern_, values_);
  }

  [[nodiscard]] LANEWISE_SHARED std::string message() const {
    std::string text(message(nullptr, 0), '\0');
    message(text.data(), text.size() + 1);
    return text;
  }

  // Keeps the first error of several calls.
  LANEWISE_SHARED constexpr void update(const status& other) noexcept {
    if (ok() && !other.ok()) *this = other;
  }

 private:
  errc code_;
  const char* pattern_;
  // A plain success has no pattern and no values: clearing them would show in a small call.
  union {
    char none_;
    detail::message_values values_;
  };
};

}  // namespace lanewise
