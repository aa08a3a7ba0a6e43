#pragma once

// Files, pipes and devices, through POSIX. Failures throw std::runtime_error.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace npy_tool {

// Bytes in a mapping or on the heap, with whatever keeps them alive.
struct shared_bytes {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
};

class input_file {
 public:
  explicit input_file(const std::string& path);
  explicit input_file(std::FILE* adopted) : file_{adopted} {}

  // Fewer bytes only at the end. Memory is taken as they arrive, so `count` may be a lie.
  std::string read(std::size_t count);

  // Unknown unless it is a regular file.
  [[nodiscard]] std::optional<std::uint64_t> bytes_left() const;

  // As `read`, but where the bytes lie aligned in a regular file, they are mapped instead: only
  // the pages that are used are then read. `count` must not exceed a known bytes_left().
  shared_bytes map_or_read(std::size_t count, std::size_t alignment);

 private:
  struct closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<std::FILE, closer> file_;
};

// Whether the path names what standard output is open on, as /dev/stdout does.
bool is_standard_output(const std::string& path);

// Refuses, as cp would, a folder, a broken link, and a file that the user may not write.
void check_writable(const std::string& path);

// A regular file is written under another name and then renamed, so that a failure or a signal
// leaves an existing one as it was. A pipe, a device or standard output is written directly.
void write_file(const std::string& path, std::initializer_list<std::string_view> pieces);

}  // namespace npy_tool
