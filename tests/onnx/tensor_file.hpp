// Reads the TensorProto files of ONNX's conformance tests.
#pragma once

#include "support/layout.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace support::onnx {

struct tensor {
  std::int64_t type = 0;  // as TensorProto numbers them
  indices shape;
  std::string name;
  std::vector<std::byte> data;

  template <class T>
  [[nodiscard]] std::vector<T> as() const {
    std::vector<T> values(data.size() / sizeof(T));
    if (!data.empty()) std::memcpy(static_cast<void*>(values.data()), data.data(), data.size());
    return values;
  }
};

struct test_vector {
  std::vector<tensor> inputs;
  tensor output;

  // Reads the folder test_<name>, or throws.
  explicit test_vector(const std::string& name);

  // An optional input's values; none if it is absent.
  template <class T>
  [[nodiscard]] std::vector<T> input(const std::string& name) const {
    for (const tensor& t : inputs) {
      if (t.name == name) return t.as<T>();
    }
    return {};
  }
};

}  // namespace support::onnx
