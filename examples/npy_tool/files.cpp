#include "files.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>
#include <string>

#include "text.hpp"

namespace npy_tool {

void replace_file(const std::filesystem::path& path,
                  std::initializer_list<std::string_view> pieces) {
  namespace fs = std::filesystem;
  // A symbolic link stays one, and a device or folder is never replaced.
  const fs::path target = fs::weakly_canonical(path);
  if (fs::is_symlink(target)) fail("cannot write ", path.string(), ": it is a broken link");
  const fs::file_status old = fs::status(target);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    fail("cannot write ", path.string(), ": it is not a regular file");
  }

  const fs::path draft = target.parent_path() / (".npy-" + std::to_string(std::random_device{}()));
  std::FILE* file = std::fopen(draft.string().c_str(), "wbx");
  if (file == nullptr) fail("cannot write ", path.string(), ": ", std::strerror(errno));

  bool written = true;
  for (const std::string_view piece : pieces) {
    if (piece.empty()) continue;
    written = written && std::fwrite(piece.data(), 1, piece.size(), file) == piece.size();
  }
  written = std::fclose(file) == 0 && written;

  std::error_code error;
  if (!written) error.assign(errno, std::generic_category());
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), error);
  if (!error) fs::rename(draft, target, error);
  if (error) {
    fs::remove(draft);
    fail("cannot write ", path.string(), ": ", error.message());
  }
}

}  // namespace npy_tool
