// Whole pages between two that fault when touched.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <new>

namespace support {

class guarded_memory {
 public:
  static std::size_t page() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

  explicit guarded_memory(std::size_t least_size)
      : size_{(least_size + page() - 1) / page() * page()} {
    void* const all = mmap(nullptr, size_ + 2 * page(), PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (all == MAP_FAILED) throw std::bad_alloc{};
    begin_ = static_cast<std::byte*>(all) + page();
    protect(0, size_, PROT_READ | PROT_WRITE);
  }
  guarded_memory(const guarded_memory&) = delete;
  guarded_memory& operator=(const guarded_memory&) = delete;
  ~guarded_memory() { munmap(begin_ - page(), size_ + 2 * page()); }

  [[nodiscard]] std::byte* begin() const { return begin_; }
  [[nodiscard]] std::byte* end() const { return begin_ + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  void protect(std::size_t offset, std::size_t size, int access) const {
    if (mprotect(begin_ + offset, size, access) != 0) throw std::bad_alloc{};
  }

 private:
  std::size_t size_;
  std::byte* begin_;
};

}  // namespace support
