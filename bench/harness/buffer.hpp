// Benchmark data.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <random>
#include <span>

namespace bench {

// Where buffers start within a page. Like malloc's, they are aligned to 16 bytes and no more, and
// no two of a contest lie alike. Every run of a contest meets the same places, and so the same
// cache sets and the same 4 KiB aliasing.
struct placement {
  static constexpr std::size_t page = 4096;
  static inline bool on_pages = false;  // --page-aligned
  static inline std::size_t taken = 0;  // by this contest

  static std::size_t next_offset() {
    const std::size_t k = taken++;
    return on_pages ? 0 : (k * 17 * 64 + (k % 3 + 1) * 16) % page;
  }
};

// Uninitialised elements that copies of the buffer share, so that a lambda can own them.
template <class T>
class buffer {
 public:
  // The pages to spare hold the offset, and the bytes that XNNPACK reads past the end.
  explicit buffer(std::size_t size) : size_(size) {
    void* const block = ::operator new(size * sizeof(T) + 2 * placement::page, page);
    data_ = {reinterpret_cast<T*>(static_cast<std::byte*>(block) + placement::next_offset()),
             [block](T*) { ::operator delete(block, page); }};
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }
  [[nodiscard]] std::span<std::byte> bytes() const { return std::as_writable_bytes(span()); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  static constexpr std::align_val_t page{placement::page};
  std::shared_ptr<T> data_;
  std::size_t size_;
};

// The same values on every run. To fill large buffers quickly they repeat, with a period that is
// prime, so that no two nearby rows of a tensor are alike.
template <class T>
buffer<T> uniform(std::size_t size, float low, float high) {
  constexpr std::size_t period = 65521;
  buffer<T> values(size);
  std::minstd_rand random;
  std::uniform_real_distribution<float> draw(low, high);
  std::generate_n(values.data(), std::min(size, period), [&] { return T(draw(random)); });
  for (std::size_t at = period; at < size; at += period) {
    std::copy_n(values.data(), std::min(period, size - at), values.data() + at);
  }
  return values;
}

// Whether `holds(index)` for every index of a small output, or for a spread of a large one's.
template <class Predicate>
bool holds_throughout(std::size_t size, Predicate holds) {
  const std::size_t step = (size >> 16U) | 1U;
  for (std::size_t index = 0; index < size; index += step) {
    if (!holds(index)) return false;
  }
  return size == 0 || holds(size - 1);
}

}  // namespace bench
