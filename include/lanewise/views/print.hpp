// Shapes, views and statuses as text.
#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/float8.hpp"
#include "../core/half.hpp"
#include "../core/shape.hpp"
#include "../core/status.hpp"
#include "tensor_view.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <class... Values>
std::string text(const char* pattern, Values... values) {
  return status{errc::ok, pattern, values...}.message();
}

template <class T>
std::string element_name() {
  if constexpr (std::same_as<T, bool>) {
    return "boolean";
  } else if constexpr (std::same_as<T, bfloat16>) {
    return "bfloat16";
  } else if constexpr (std::same_as<T, float8_e4m3>) {
    return "float8_e4m3";
  } else if constexpr (std::same_as<T, float8_e5m2>) {
    return "float8_e5m2";
  } else if constexpr (std::same_as<T, float8_e8m0>) {
    return "float8_e8m0";
  } else if constexpr (std::floating_point<T> || std::same_as<T, float16>) {
    return text("float{}", 8 * sizeof(T));
  } else if constexpr (std::integral<T>) {
    return text(std::is_signed_v<T> ? "int{}" : "uint{}", 8 * sizeof(T));
  } else {
    return text("bytes{}", sizeof(T));
  }
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// As "[1, 3, 640]".
inline std::string to_string(const index_list& list) {
  std::string result = "[";
  for (int axis = 0; axis < list.rank(); ++axis)
    result += detail::text(axis == 0 ? "{}" : ", {}", list[axis]);
  return result + "]";
}

// As "int8[1, 3, 640] scale 0.05 zero point -3".
template <class T, class Format>
std::string to_string(const tensor_view<T, Format>& v) {
  const std::string name = detail::element_name<detail::storage_of<T>>();
  if (!v.status().ok()) return name + " with an error: " + v.status().message();
  std::string result = name + lanewise::to_string(v.shape());
  if constexpr (std::derived_from<Format, quantization>) {
    result += detail::text(" scale {} zero point {}", v.format().scale, v.format().zero_point);
  } else if constexpr (detail::per_axis_format<Format>) {
    result += v.format().axis() < 0 ? " quantized"
                                    : detail::text(" quantized on axis {}", v.format().axis());
  }
  return result;
}

inline std::string to_string(const status& s) { return s.message(); }

template <class Traits, std::derived_from<index_list> List>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const List& list) {
  return out << lanewise::to_string(list);
}

template <class Traits, class T, class Format>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const tensor_view<T, Format>& v) {
  return out << lanewise::to_string(v);
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const status& s) {
  return out << s.message();
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
