// Program binaries on disk. An entry is its whole key, the binary, and a checksum of both, so that
// nothing stale or damaged reaches the driver.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>

#include "../../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// 64-bit FNV-1a, as 16 hexadecimal digits.
inline std::string checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

class cache_entry {
 public:
  cache_entry(const std::filesystem::path& directory, const std::string& key)
      : path_{directory / (checksum(key) + ".clbin")},
        header_{"lanewise " + std::to_string(key.size()) + '\n' + key} {}

  // Empty unless the entry is there, whole, and made for this key.
  [[nodiscard]] std::string read() const {
    std::ostringstream stream;
    stream << std::ifstream{path_, std::ios::binary}.rdbuf();
    const std::string file = stream.str();
    if (file.size() < header_.size() + checksum_size || !file.starts_with(header_)) return {};
    const std::string_view content{file.data(), file.size() - checksum_size};
    if (!file.ends_with(checksum(content))) return {};
    return std::string{content.substr(header_.size())};
  }

  // Readers see the old entry or the new one. A failure costs only a build next time.
  void write(const std::string& binary) const {
    const std::string content = header_ + binary;
    std::filesystem::path draft = path_;
    draft += '.' + std::to_string(std::random_device{}());
    std::ofstream file{draft, std::ios::binary};
    file << content << checksum(content);
    file.close();
    std::error_code error;
    if (file) std::filesystem::rename(draft, path_, error);
    if (!file || error) std::filesystem::remove(draft, error);
  }

 private:
  static constexpr std::size_t checksum_size = 16;

  std::filesystem::path path_;
  std::string header_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
