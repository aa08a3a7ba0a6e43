#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace npy_tool {

// Writes the pieces to a new file beside `path` and renames that over it, so that a failure
// leaves an existing file as it was.
void replace_file(const std::filesystem::path& path,
                  std::initializer_list<std::string_view> pieces);

}  // namespace npy_tool
