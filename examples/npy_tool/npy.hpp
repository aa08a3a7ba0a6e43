#pragma once

// NumPy's .npy format, versions 1 to 3. Failures throw std::runtime_error.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace npy_tool {

struct element_type {
  std::string_view name;  // as lanewise spells it
  std::string_view code;  // as a .npy header spells it, after the byte order
  std::size_t size;

  [[nodiscard]] bool is_integer() const { return code[0] == 'i' || code[0] == 'u'; }
};

const element_type& element_type_named(std::string_view name);

struct array {
  element_type type;
  std::vector<std::int64_t> shape;
  bool fortran_order = false;
  std::vector<std::byte> bytes;  // in this machine's byte order

  // In elements.
  [[nodiscard]] std::vector<std::int64_t> strides() const;
};

// A row-major array of zeros.
array make_array(const element_type& type, std::span<const std::int64_t> shape);

array read_npy(const std::filesystem::path& path);
void write_npy(const std::filesystem::path& path, const array& data);

}  // namespace npy_tool
