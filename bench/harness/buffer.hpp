// Benchmark data.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <random>
#include <span>

namespace bench {

// Uninitialised elements that copies of the buffer share, so that a lambda can own them. They start
// on a page, so that every run meets the same cache sets and the same 4 KiB aliasing.
template <class T>
class buffer {
 public:
  explicit buffer(std::size_t size)
      : data_(static_cast<T*>(::operator new(size * sizeof(T), page)),
              [](T* data) { ::operator delete(data, page); }),
        size_(size) {}

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }
  [[nodiscard]] std::span<std::byte> bytes() const { return std::as_writable_bytes(span()); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  static constexpr std::align_val_t page{4096};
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
