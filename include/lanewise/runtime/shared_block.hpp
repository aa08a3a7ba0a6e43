// Heap memory that the copies of a workload share. Unlike std::shared_ptr, it never throws, and
// leaves no inline function for the linker to take from a file with other flags.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "../core/config.hpp"

namespace lanewise::detail {

class shared_block {
 public:
  LANEWISE_SHARED shared_block() noexcept : header_{nullptr} {}
  LANEWISE_SHARED shared_block(const shared_block& other) noexcept : header_{other.share()} {}
  LANEWISE_SHARED ~shared_block() { release(); }

  LANEWISE_SHARED shared_block& operator=(const shared_block& other) noexcept {
    if (this != &other) {
      release();
      header_ = other.share();
    }
    return *this;
  }

  // For an empty block. Null if there is no memory.
  [[nodiscard]] LANEWISE_SHARED std::byte* allocate(std::size_t bytes,
                                                    std::size_t alignment) noexcept {
    void* const memory = ::operator new(sizeof(header) + alignment + bytes, std::nothrow);
    if (memory == nullptr) return nullptr;
    std::byte* const next = static_cast<std::byte*>(memory) + sizeof(header);
    header_ = static_cast<header*>(memory);
    header_->owners = 1;
    header_->bytes = next + (0 - reinterpret_cast<std::uintptr_t>(next)) % alignment;
    header_->destroy = nullptr;
    return header_->bytes;
  }

  // The last owner calls this on the bytes, before it frees them.
  LANEWISE_SHARED void on_release(void (*destroy)(std::byte*)) noexcept {
    header_->destroy = destroy;
  }

 private:
  struct header {
    std::size_t owners;
    std::byte* bytes;
    void (*destroy)(std::byte*);
  };

  [[nodiscard]] LANEWISE_SHARED header* share() const noexcept {
    if (header_ != nullptr) __atomic_add_fetch(&header_->owners, 1, __ATOMIC_RELAXED);
    return header_;
  }

  LANEWISE_SHARED void release() noexcept {
    if (header_ == nullptr || __atomic_sub_fetch(&header_->owners, 1, __ATOMIC_ACQ_REL) != 0)
      return;
    if (header_->destroy != nullptr) header_->destroy(header_->bytes);
    ::operator delete(header_);
  }

  header* header_;
};

}  // namespace lanewise::detail
