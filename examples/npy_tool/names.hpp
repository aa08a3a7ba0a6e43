#pragma once

// The types and ops, by name. One that the library's enums gain needs no change here.

#include <lanewise/runtime/validate.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace npy_tool {

// Every enumerator of a data_type or an op.
template <class Enum>
std::vector<Enum> all() {
  std::vector<Enum> values;
  for (int i = 0; lanewise::name_of(Enum{i}) != std::string_view{"unknown"}; ++i) {
    values.push_back(Enum{i});
  }
  return values;
}

// Such as "float32 float16 bfloat16".
inline std::string names_of(const std::vector<lanewise::data_type>& types) {
  std::string names;
  for (const auto type : types) names.append(names.empty() ? "" : " ") += lanewise::name_of(type);
  return names;
}

// NumPy's letter for the kind of a type. What NumPy lacks travels as 'V', raw bytes.
inline char kind_of(lanewise::data_type type) {
  const std::string_view name = lanewise::name_of(type);
  const std::string bits = std::to_string(8 * lanewise::size_of(type));
  for (const std::string family : {"float", "int", "uint"}) {
    if (name == family + bits) return family[0];
  }
  return type == lanewise::data_type::boolean ? 'b' : 'V';
}

inline bool is_integer(lanewise::data_type type) {
  return kind_of(type) == 'i' || kind_of(type) == 'u';
}

// NumPy's name for it, since `maximum` and `minimum` are binary ops.
inline std::string numpy_name(lanewise::reduce_op how) {
  const std::string name = lanewise::name_of(how);
  return name.ends_with("imum") ? name.substr(0, 3) : name;
}

// The arguments of a norm that are operands: a weight, and a bias.
inline std::size_t weight_count(lanewise::row_op how) {
  return how == lanewise::row_op::layer_norm ? 2 : how == lanewise::row_op::rms_norm ? 1 : 0;
}

// The ops that are in none of the library's enums of ops.
struct extra_op {
  std::string_view name;
  std::string_view arguments;  // as --help shows them
  std::size_t operands;        // the first so many arguments are arrays
  std::size_t least, most;     // arguments in all
};

inline constexpr extra_op extra_ops[] = {
    {"where", "(Y,Y)", 2, 2, 2},           {"lookup", "(Y)", 1, 1, 1},
    {"gather", "(INDICES,AXIS)", 1, 2, 2}, {"scatter", "(INDICES,Y,AXIS)", 2, 3, 3},
    {"top_k", "(K,AXIS)", 0, 1, 2},        {"arg_top_k", "(K,AXIS)", 0, 1, 2},
    {"cumsum", "(AXIS)", 0, 0, 1},         {"iota", "(START,STEP)", 0, 0, 2}};

// Null if there is none.
inline const extra_op* extra_op_named(std::string_view name) {
  const extra_op* const found = std::ranges::find(extra_ops, name, &extra_op::name);
  return found == std::end(extra_ops) ? nullptr : found;
}

// How many of an op's first arguments are arrays.
inline std::size_t operand_count(std::string_view name) {
  if (const auto how = lanewise::row_op_named(name)) return weight_count(*how);
  if (const extra_op* const op = extra_op_named(name)) return op->operands;
  return lanewise::binary_op_named(name) ? 1 : 0;
}

inline bool is_comparison(lanewise::binary_op op) {
  return op >= lanewise::binary_op::equal && op <= lanewise::binary_op::greater_equal;
}

// As a .npy header spells it, after the byte order: "f4".
inline std::string code_of(lanewise::data_type type) {
  return kind_of(type) + std::to_string(lanewise::size_of(type));
}

// By the library's name, or by one of NumPy's: "float32", "f4", "f" or "single".
inline std::optional<lanewise::data_type> type_named(std::string_view name) {
  static constexpr std::string_view aliases[][2] = {
      {"bool", "b1"}, {"?", "b1"}, {"half", "f2"}, {"single", "f4"}, {"double", "f8"}, {"e", "f2"},
      {"f", "f4"},    {"d", "f8"}, {"b", "i1"},    {"B", "u1"},      {"h", "i2"},      {"H", "u2"},
      {"i", "i4"},    {"I", "u4"}, {"q", "i8"},    {"Q", "u8"}};
  for (const auto& [alias, code] : aliases) {
    if (name == alias) name = code;
  }
  for (const auto type : all<lanewise::data_type>()) {
    if (kind_of(type) != 'V' && name == code_of(type)) return type;
  }
  return lanewise::data_type_named(name);
}

}  // namespace npy_tool
