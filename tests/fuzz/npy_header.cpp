// Any bytes are refused as a .npy file, or give as much data as their header says.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

#include "../../examples/npy_tool/npy.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  std::string bytes(data, data + size);
  npy_tool::input_file file{fmemopen(bytes.data(), size, "rb")};
  try {
    const npy_tool::array_info info = npy_tool::read_header(file, std::nullopt);
    if (info.strides().size() != info.shape.size()) std::abort();
    const npy_tool::shared_bytes held = npy_tool::read_data(file, info);
    std::size_t wanted = lanewise::size_of(info.type);
    for (const std::int64_t extent : info.shape) wanted *= static_cast<std::size_t>(extent);
    if (held.bytes.size() != wanted) std::abort();
    if (!bytes.ends_with(
            std::string_view{reinterpret_cast<const char*>(held.bytes.data()), wanted}))
      std::abort();
  } catch (const std::runtime_error& error) {
    // A message reaches a terminal, so it must not pass on the file's control codes.
    for (const char c : std::string{error.what()}) {
      if (c < ' ' || c > '~') std::abort();
    }
  }
  return 0;
}
