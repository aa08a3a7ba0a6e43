// Element types as run-time values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "../codecs/float8_e8m0.hpp"
#include "../core/config.hpp"
#include "../core/float8.hpp"
#include "../core/half.hpp"

namespace lanewise {

// GCC takes a scoped enumerator to shadow the type of the same name.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

// As wide as an int, so that a wrong number from a model file is refused and not wrapped.
enum class data_type : std::int32_t {
  float32,
  float16,
  bfloat16,
  float64,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  int64,
  boolean,  // one byte; any value but 0 is true
  uint32,
  uint64,
  float8_e4m3,
  float8_e5m2,
  float8_e8m0,
};

#pragma GCC diagnostic pop

namespace detail::inline LANEWISE_ISA {

inline constexpr const char* data_type_names[] = {
    "float32", "float16",     "bfloat16",    "float64",    "int8",    "uint8",
    "int16",   "uint16",      "int32",       "int64",      "boolean", "uint32",
    "uint64",  "float8_e4m3", "float8_e5m2", "float8_e8m0"};

template <class Enum, std::size_t Count>
constexpr bool is_named(Enum value, const char* const (&)[Count]) noexcept {
  return static_cast<std::size_t>(value) < Count;
}

template <class Enum, std::size_t Count>
constexpr const char* name_in(Enum value, const char* const (&names)[Count]) noexcept {
  return is_named(value, names) ? names[static_cast<std::size_t>(value)] : "unknown";
}

template <class Enum, std::size_t Count>
constexpr std::optional<Enum> find_name(std::string_view name,
                                        const char* const (&names)[Count]) noexcept {
  for (std::size_t i = 0; i < Count; ++i) {
    if (name == names[i]) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

// Returns visit(std::type_identity<T>{}) for the type's elements. An unknown type counts as bool.
template <class Visit>
LANEWISE_INLINE constexpr auto visit_type(data_type type, const Visit& visit) {
  switch (type) {
    case data_type::float32:
      return visit(std::type_identity<float>{});
    case data_type::float16:
      return visit(std::type_identity<float16>{});
    case data_type::bfloat16:
      return visit(std::type_identity<bfloat16>{});
    case data_type::float64:
      return visit(std::type_identity<double>{});
    case data_type::int8:
      return visit(std::type_identity<std::int8_t>{});
    case data_type::uint8:
      return visit(std::type_identity<std::uint8_t>{});
    case data_type::int16:
      return visit(std::type_identity<std::int16_t>{});
    case data_type::uint16:
      return visit(std::type_identity<std::uint16_t>{});
    case data_type::int32:
      return visit(std::type_identity<std::int32_t>{});
    case data_type::int64:
      return visit(std::type_identity<std::int64_t>{});
    case data_type::uint32:
      return visit(std::type_identity<std::uint32_t>{});
    case data_type::uint64:
      return visit(std::type_identity<std::uint64_t>{});
    case data_type::float8_e4m3:
      return visit(std::type_identity<float8_e4m3>{});
    case data_type::float8_e5m2:
      return visit(std::type_identity<float8_e5m2>{});
    case data_type::float8_e8m0:
      return visit(std::type_identity<float8_e8m0>{});
    case data_type::boolean:
      break;
  }
  return visit(std::type_identity<bool>{});
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// The enumerator's spelling, or "unknown".
constexpr const char* name_of(data_type type) noexcept {
  return detail::name_in(type, detail::data_type_names);
}

constexpr std::optional<data_type> data_type_named(std::string_view name) noexcept {
  return detail::find_name<data_type>(name, detail::data_type_names);
}

// The bytes of one element, or 0 for an unknown type.
constexpr std::size_t size_of(data_type type) noexcept {
  if (!detail::is_named(type, detail::data_type_names)) return 0;
  return detail::visit_type(type, []<class T>(std::type_identity<T>) { return sizeof(T); });
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
