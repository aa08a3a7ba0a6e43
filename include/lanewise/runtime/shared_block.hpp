// Heap memory that the copies of a workload share. Unlike std::shared_ptr, it never throws, and
// leaves no inline function for the linker to take from a file with other flags.
#pragma once

#include <cstddef>
#include <new>

#include "../core/config.hpp"

namespace lanewise::detail {

class shared_block {
 public:
  LANEWISE_SHARED shared_block() noexcept : owners_{nullptr} {}
  LANEWISE_SHARED shared_block(const shared_block& other) noexcept : owners_{other.share()} {}
  LANEWISE_SHARED ~shared_block() { release(); }

  LANEWISE_SHARED shared_block& operator=(const shared_block& other) noexcept {
    if (this != &other) {
      release();
      owners_ = other.share();
    }
    return *this;
  }

  // For an empty block. The bytes are aligned as a std::size_t is; null if there is no memory.
  [[nodiscard]] LANEWISE_SHARED std::byte* allocate(std::size_t bytes) noexcept {
    owners_ = static_cast<std::size_t*>(::operator new(sizeof(*owners_) + bytes, std::nothrow));
    if (owners_ == nullptr) return nullptr;
    *owners_ = 1;
    return reinterpret_cast<std::byte*>(owners_ + 1);
  }

 private:
  [[nodiscard]] LANEWISE_SHARED std::size_t* share() const noexcept {
    if (owners_ != nullptr) __atomic_add_fetch(owners_, 1, __ATOMIC_RELAXED);
    return owners_;
  }

  LANEWISE_SHARED void release() noexcept {
    if (owners_ != nullptr && __atomic_sub_fetch(owners_, 1, __ATOMIC_ACQ_REL) == 0)
      ::operator delete(owners_);
  }

  std::size_t* owners_;
};

}  // namespace lanewise::detail
