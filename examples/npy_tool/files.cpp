#include "files.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <random>

#include "text.hpp"

namespace npy_tool {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> draft_path{nullptr};

void remove_draft_and_end(int signal) {
  if (const char* path = draft_path.load()) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// The name of a file that does not outlast this object, even if a signal ends the program.
class draft {
 public:
  explicit draft(const fs::path& folder)
      : path_{folder / (".npy-" + std::to_string(std::random_device{}()))} {
    draft_path = path_.c_str();
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ}) {
      // One that is ignored, as under nohup, stays so.
      if (std::signal(signal, remove_draft_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;
  ~draft() {
    unlink(path_.c_str());
    draft_path = nullptr;
  }

  [[nodiscard]] const char* path() const { return path_.c_str(); }

 private:
  fs::path path_;
};

[[noreturn]] void fail_to_write(const std::string& path, int code = errno) {
  fail("cannot write ", path, ": ", std::strerror(code));
}

void write_and_close(std::FILE* file, const std::string& path,
                     std::initializer_list<std::string_view> pieces) {
  if (file == nullptr) fail_to_write(path);
  int code = 0;
  for (const std::string_view piece : pieces) {
    if (code != 0 || piece.empty()) continue;
    if (std::fwrite(piece.data(), 1, piece.size(), file) != piece.size()) code = errno;
  }
  if (std::fclose(file) != 0 && code == 0) code = errno;
  if (code != 0) fail_to_write(path, code);
}

}  // namespace

input_file::input_file(const std::string& path) : file_{std::fopen(path.c_str(), "rb")} {
  if (!file_) fail(std::strerror(errno));
}

std::string input_file::read(std::size_t count) {
  std::string bytes;
  while (bytes.size() < count && std::feof(file_.get()) == 0) {
    const std::size_t held = bytes.size();
    const std::size_t step = std::min(count - held, std::max<std::size_t>(held, 1 << 16));
    bytes.resize(held + step);
    bytes.resize(held + std::fread(bytes.data() + held, 1, step, file_.get()));
    if (std::ferror(file_.get()) != 0) fail(std::strerror(errno));
  }
  return bytes;
}

std::optional<std::uint64_t> input_file::bytes_left() const {
  struct stat about{};
  if (fstat(fileno(file_.get()), &about) != 0 || !S_ISREG(about.st_mode)) return std::nullopt;
  return about.st_size - ftello(file_.get());
}

shared_bytes input_file::map_or_read(std::size_t count, std::size_t alignment) {
  const auto start = static_cast<std::size_t>(ftello(file_.get()));
  if (bytes_left() && start % alignment == 0) {
    const std::size_t length = start + count;
    void* const mapping = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, fileno(file_.get()), 0);
    if (mapping != MAP_FAILED) {
      fseeko(file_.get(), static_cast<off_t>(length), SEEK_SET);
      return {{static_cast<const std::byte*>(mapping) + start, count},
              std::shared_ptr<void>{mapping, [length](void* at) { munmap(at, length); }}};
    }
  }
  const auto held = std::make_shared<std::string>(read(count));
  held->reserve(sizeof(std::string));  // a short string's own buffer need not be aligned
  return {std::as_bytes(std::span{*held}), held};
}

bool is_standard_output(const std::string& path) {
  struct stat named{};
  struct stat open{};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &open) == 0 &&
         named.st_dev == open.st_dev && named.st_ino == open.st_ino;
}

void check_writable(const std::string& path) {
  if (is_standard_output(path)) return;
  if (access(path.c_str(), W_OK) == 0) {
    if (fs::is_directory(path)) fail_to_write(path, EISDIR);
    return;
  }
  if (errno != ENOENT) fail_to_write(path);
  if (fs::is_symlink(path)) fail("cannot write ", path, ": it is a broken link");
  if (access(fs::absolute(path).parent_path().c_str(), W_OK) != 0) fail_to_write(path);
}

void write_file(const std::string& path, std::initializer_list<std::string_view> pieces) {
  check_writable(path);
  if (is_standard_output(path))
    return write_and_close(fdopen(dup(STDOUT_FILENO), "wb"), path, pieces);

  // A symbolic link stays one.
  const fs::file_status old = fs::status(path);
  const bool replaceable = !fs::exists(old) || fs::is_regular_file(old);
  const fs::path target = replaceable ? fs::weakly_canonical(fs::absolute(path)) : fs::path{};
  if (!replaceable || access(target.parent_path().c_str(), W_OK) != 0) {
    return write_and_close(std::fopen(path.c_str(), "wb"), path, pieces);
  }

  const draft fresh{target.parent_path()};
  write_and_close(std::fopen(fresh.path(), "wbx"), path, pieces);
  if (fs::exists(old)) fs::permissions(fresh.path(), old.permissions());
  if (std::rename(fresh.path(), target.c_str()) != 0) fail_to_write(path);
}

}  // namespace npy_tool
