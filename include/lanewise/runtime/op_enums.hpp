// Ops as run-time values. ops/list.hpp has the enumerators.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "../core/config.hpp"
#include "../ops/list.hpp"
#include "data_type.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LANEWISE_ENUMERATOR(name, object) name,
#define LANEWISE_NAME(name, object) #name,
#define LANEWISE_CASE(name, object) \
  case decltype(op)::name:          \
    return visit(std::type_identity<std::remove_const_t<decltype(object)>>{});
// NOLINTEND(bugprone-macro-parentheses)

namespace lanewise {

// GCC takes a scoped enumerator to shadow the function object of the same name.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

enum class unary_op : std::int32_t { LANEWISE_UNARY_OPS(LANEWISE_ENUMERATOR) };
enum class binary_op : std::int32_t { LANEWISE_BINARY_OPS(LANEWISE_ENUMERATOR) };

#pragma GCC diagnostic pop

namespace detail::inline LANEWISE_ISA {

inline constexpr const char* unary_op_names[] = {LANEWISE_UNARY_OPS(LANEWISE_NAME)};
inline constexpr const char* binary_op_names[] = {LANEWISE_BINARY_OPS(LANEWISE_NAME)};

// Returns visit(std::type_identity<Op>{}) for the op's function object. An unknown op counts as the
// first of its list.
template <class Visit>
LANEWISE_INLINE constexpr auto visit_op_type(unary_op op, const Visit& visit) {
  switch (op) {
    default:
      LANEWISE_UNARY_OPS(LANEWISE_CASE)
  }
}

template <class Visit>
LANEWISE_INLINE constexpr auto visit_op_type(binary_op op, const Visit& visit) {
  switch (op) {
    default:
      LANEWISE_BINARY_OPS(LANEWISE_CASE)
  }
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// The enumerator's spelling, or "unknown".
constexpr const char* name_of(unary_op op) noexcept {
  return detail::name_in(op, detail::unary_op_names);
}
constexpr const char* name_of(binary_op op) noexcept {
  return detail::name_in(op, detail::binary_op_names);
}

constexpr std::optional<unary_op> unary_op_named(std::string_view name) noexcept {
  return detail::find_name<unary_op>(name, detail::unary_op_names);
}
constexpr std::optional<binary_op> binary_op_named(std::string_view name) noexcept {
  return detail::find_name<binary_op>(name, detail::binary_op_names);
}

constexpr int parameter_count(unary_op op) noexcept {
  return detail::visit_op_type(
      op, []<class Op>(std::type_identity<Op>) { return Op::parameter_count; });
}

// An op that has no fast variant stays itself.
constexpr unary_op fast_variant(unary_op op) noexcept {
  constexpr std::string_view prefix = "fast_";
  std::int32_t value = 0;
  for (const std::string_view name : detail::unary_op_names) {
    if (name.starts_with(prefix) && name.substr(prefix.size()) == name_of(op))
      return unary_op{value};
    ++value;
  }
  return op;
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise

#undef LANEWISE_ENUMERATOR
#undef LANEWISE_NAME
#undef LANEWISE_CASE
