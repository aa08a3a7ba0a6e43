// A list of bounded length that threads append to, and read, without a lock.
#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class T>
class append_log {
 public:
  explicit append_log(std::size_t capacity) : slots_(capacity) {}

  [[nodiscard]] std::size_t capacity() const noexcept { return slots_.size(); }

  // Calls fill(entry) and returns the entry's index, or returns capacity() if there is no room.
  template <class Fill>
  std::size_t append(const Fill& fill) {
    std::size_t index = taken_.load(std::memory_order_relaxed);
    do {
      if (index == capacity()) return index;
    } while (!taken_.compare_exchange_weak(index, index + 1, std::memory_order_relaxed));
    fill(slots_[index].entry);
    slots_[index].ready.store(true, std::memory_order_release);
    return index;
  }

  // Calls visit(index, entry) for each entry that has been filled.
  template <class Visit>
  void each(const Visit& visit) const {
    const std::size_t count = taken_.load(std::memory_order_relaxed);
    for (std::size_t i = 0; i < count; ++i) {
      if (slots_[i].ready.load(std::memory_order_acquire)) visit(i, slots_[i].entry);
    }
  }

  // For an index that append or each gave.
  const T& operator[](std::size_t index) const noexcept { return slots_[index].entry; }

 private:
  struct slot {
    T entry;
    std::atomic<bool> ready;
  };

  std::vector<slot> slots_;
  std::atomic<std::size_t> taken_{0};
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
