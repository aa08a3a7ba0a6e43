// A file gives the driver a binary only if it is exactly what writing that binary makes.
#include <lanewise/opencl/host/binary_cache.hpp>

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace cl = lanewise::detail::cl;
  const auto folder =
      std::filesystem::temp_directory_path() / ("lanewise-fuzz-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  const cl::cache_entry entry{folder, "key"};
  const auto path = folder / (cl::checksum("key") + ".clbin");

  // A search would never hit on a checksum, so the bytes are also tried with a right one.
  const std::string bytes(data, data + size);
  for (const std::string& file : {bytes, bytes + cl::checksum(bytes)}) {
    std::ofstream{path, std::ios::binary} << file;
    const std::string binary = entry.read();
    if (binary.empty()) continue;
    std::filesystem::remove(path);
    entry.write(binary);
    std::ifstream written{path, std::ios::binary};
    if (std::string(std::istreambuf_iterator{written}, {}) != file) std::abort();
  }
  entry.write(bytes);
  if (entry.read() != bytes) std::abort();
  std::filesystem::remove_all(folder);
  return 0;
}
