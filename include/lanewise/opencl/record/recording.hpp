// The OpenCL C functions and tables of one program, as the recorder back end writes them.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// A variable of the recorded function. T is float, double, std::int32_t or bool.
template <class T>
struct symbol {
  int id;
};

template <class T>
inline constexpr std::string_view type_name = std::same_as<T, float>    ? "float"
                                              : std::same_as<T, double> ? "double"
                                              : std::same_as<T, bool>   ? "bool"
                                                                        : "int";

inline std::string unsigned_type(std::int64_t size) {
  return size == 1 ? "uchar" : size == 2 ? "ushort" : size == 4 ? "uint" : "ulong";
}

inline std::string hexadecimal(std::uint64_t bits) {
  char digits[16];
  return {digits, std::to_chars(digits, digits + sizeof(digits), bits, 16).ptr};
}

// A back end's functions are static, so they write to the thread's newest recording.
class recording {
 public:
  std::string definitions;             // tables, and the functions that have been ended
  std::string statements;              // the body of the function under way
  std::vector<std::uint32_t> numbers;  // what the functions read from n->at
  bool uses_double = false;
  bool divides = false;

  recording() : outer_{std::exchange(newest(), this)} {}
  recording(const recording&) = delete;
  recording& operator=(const recording&) = delete;
  ~recording() { newest() = outer_; }

  static recording& current() { return *newest(); }

  [[nodiscard]] int steps() const { return variables_; }

  void end_function(std::string_view signature) {
    definitions += "INLINE ";
    definitions += signature;
    definitions += " {\n" + std::exchange(statements, {}) + "}\n";
  }

  // Each `$` in the pattern stands for the next operand.
  template <class... Operands>
  void write(std::string_view pattern, symbol<Operands>... operands) {
    append(pattern, {operands.id...});
  }

  template <class T>
  symbol<T> declare() {
    const symbol<T> result = start<T>();
    write(";\n");
    return result;
  }

  template <class T, class... Operands>
  symbol<T> define(std::string_view pattern, symbol<Operands>... operands) {
    const symbol<T> result = start<T>();
    write(" = ");
    write(pattern, operands...);
    write(";\n");
    return result;
  }

  // A number is a kernel argument, so that another value needs no other program. Only those met
  // inside with_literals, which is for the library's own constants, go into the text.
  template <class T>
  symbol<T> number(T value) {
    if constexpr (sizeof(T) == 8) {
      const auto bits = std::bit_cast<std::uint64_t>(value);
      const std::string high = word(static_cast<std::uint32_t>(bits >> 32));
      const std::string low = word(static_cast<std::uint32_t>(bits));
      return define<T>("as_double(upsample(" + high + ", " + low + "))");
    } else {
      const std::string bits = word(std::bit_cast<std::uint32_t>(value));
      return define<T>((std::integral<T> ? "as_int(" : "as_float(") + bits + ")");
    }
  }

  template <class Steps>
  auto with_literals(const Steps& steps, bool literals = true) {
    const bool before = std::exchange(literals_, literals);
    const auto result = steps();
    literals_ = before;
    return result;
  }

  // The name of a __constant copy of a table with static storage.
  std::string table(std::span<const std::int32_t> entries) {
    const auto index = static_cast<std::size_t>(
        std::find(known_tables_.begin(), known_tables_.end(), entries.data()) -
        known_tables_.begin());
    std::string name = "table" + std::to_string(index);
    if (index == known_tables_.size()) {
      known_tables_.push_back(entries.data());
      definitions += "__constant uint " + name + "[] = {";
      for (const std::int32_t entry : entries) {
        definitions += "0x" + hexadecimal(static_cast<std::uint32_t>(entry)) + "u,";
      }
      definitions += "};\n";
    }
    return name;
  }

 private:
  static recording*& newest() {
    static thread_local recording* pointer = nullptr;
    return pointer;
  }

  template <class T>
  symbol<T> start() {
    uses_double |= std::same_as<T, double>;
    const symbol<T> result{variables_++};
    statements += "  ";
    statements += type_name<T>;
    write(" $", result);
    return result;
  }

  void append(std::string_view pattern, std::initializer_list<int> operands) {
    for (const int id : operands) {
      const std::size_t place = pattern.find('$');
      statements += pattern.substr(0, place);
      statements += 'v';
      statements += std::to_string(id);
      pattern.remove_prefix(place + 1);
    }
    statements += pattern;
  }

  std::string word(std::uint32_t bits) {
    if (literals_) return "0x" + hexadecimal(bits) + "u";
    numbers.push_back(bits);
    return "n->at[" + std::to_string(numbers.size() - 1) + "]";
  }

  recording* outer_;
  std::vector<const std::int32_t*> known_tables_;
  int variables_ = 0;
  bool literals_ = false;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
