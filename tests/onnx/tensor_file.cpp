#include "tensor_file.hpp"

#include <fstream>
#include <stdexcept>

namespace support::onnx {
namespace {

std::int64_t read_varint(std::istream& file) {
  std::int64_t value = 0;
  for (int shift = 0; shift < 63; shift += 7) {
    const int byte = file.get();
    value |= std::int64_t{byte & 0x7f} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

// A protocol buffer is a run of keys, each followed by a number, or by a length and that many
// bytes.
tensor read_tensor(std::istream& file) {
  enum key : std::uint8_t { dims = 0x08, data_type = 0x10, name = 0x42, raw_data = 0x4a };
  tensor t;
  while (file.peek() != std::istream::traits_type::eof()) {
    const std::int64_t field = read_varint(file);
    const std::int64_t number = read_varint(file);
    const auto read_into = [&](auto& bytes) {
      bytes.resize(static_cast<std::size_t>(number));
      file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(number));
    };
    if (field == dims) t.shape.push_back(number);
    if (field == data_type) t.type = number;
    if (field == name) read_into(t.name);
    if (field == raw_data) read_into(t.data);
    if (!file || (field != dims && field != data_type && field != name && field != raw_data)) {
      throw std::runtime_error{"cannot read the field with key " + std::to_string(field)};
    }
  }
  return t;
}

}  // namespace

test_vector::test_vector(const std::string& name) {
  const std::string folder = LANEWISE_ONNX_DATA "/test_" + name + "/test_data_set_0/";
  while (std::ifstream file{folder + "input_" + std::to_string(inputs.size()) + ".pb"}) {
    inputs.push_back(read_tensor(file));
  }
  std::ifstream file{folder + "output_0.pb"};
  if (!file || inputs.empty()) throw std::runtime_error{"no tensors in " + folder};
  output = read_tensor(file);
}

}  // namespace support::onnx
