// Ops as run-time values.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "../core/config.hpp"
#include "data_type.hpp"

namespace lanewise {

// GCC takes a scoped enumerator to shadow the function object of the same name.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

enum class unary_op : std::int32_t {
  abs,
  neg,
  exp,
  log,
  sqrt,
  rsqrt,
  sin,
  cos,
  ceil,
  square,
  identity,
  logical_not,  // on booleans
  fast_exp,
  fast_log,
  fast_sqrt,
  fast_rsqrt,
  fast_sin,
  fast_cos,
  affine,  // takes a and b
  clamp,   // takes low and high
};

#pragma GCC diagnostic pop

namespace detail::inline LANEWISE_ISA {

inline constexpr const char* unary_op_names[] = {
    "abs",       "neg",        "exp",      "log",      "sqrt",        "rsqrt",    "sin",
    "cos",       "ceil",       "square",   "identity", "logical_not", "fast_exp", "fast_log",
    "fast_sqrt", "fast_rsqrt", "fast_sin", "fast_cos", "affine",      "clamp"};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// The enumerator's spelling, or "unknown".
constexpr const char* name_of(unary_op op) noexcept {
  return detail::name_in(op, detail::unary_op_names);
}

constexpr std::optional<unary_op> unary_op_named(std::string_view name) noexcept {
  return detail::find_name<unary_op>(name, detail::unary_op_names);
}

constexpr bool takes_parameters(unary_op op) noexcept {
  return op == unary_op::affine || op == unary_op::clamp;
}

// An op that has no fast variant stays itself.
constexpr unary_op fast_variant(unary_op op) noexcept {
  if (op < unary_op::exp || op > unary_op::cos) return op;
  return static_cast<unary_op>(static_cast<int>(op) - static_cast<int>(unary_op::exp) +
                               static_cast<int>(unary_op::fast_exp));
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
