#pragma once

// NumPy's .npy format, versions 1 to 3. Failures throw std::runtime_error.

#include <lanewise/runtime/validate.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "files.hpp"

namespace npy_tool {

// What a header says.
struct array_info {
  lanewise::data_type type;
  std::vector<std::int64_t> shape;
  bool fortran_order = false;
  bool swapped = false;  // its byte order is not this machine's

  // It fails if the count overflows. `strides` may assume that it does not.
  [[nodiscard]] std::size_t byte_count() const;
  // In elements.
  [[nodiscard]] std::vector<std::int64_t> strides() const;
};

// `stated` says what raw bytes are, and must agree with any other type.
array_info read_header(input_file& file, std::optional<lanewise::data_type> stated);

// What follows the header, which must be all that the file holds.
shared_bytes read_data(input_file& file, const array_info& info);

// The bytes are in C order and in this machine's byte order.
void write_npy(const std::string& path, const array_info& info, std::span<const std::byte> bytes);

}  // namespace npy_tool
