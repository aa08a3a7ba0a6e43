// Tensors with random layouts, each against a page that faults when touched.
#pragma once

#include "support/guarded_memory.hpp"
#include "support/random.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

namespace support::folds {

namespace lw = lanewise;

// Of each element of `whole`, in row-major order. An axis of extent 1 in `own` is broadcast.
inline std::vector<std::int64_t> offsets_in(const lw::shape& whole, const lw::shape& own,
                                            const lw::strides& steps) {
  std::vector<std::int64_t> offsets{0};
  for (int axis = 0; axis < whole.rank(); ++axis) {
    std::vector<std::int64_t> longer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < whole[axis]; ++i)
        longer.push_back(offset + (own[axis] == 1 ? 0 : i * steps[axis]));
    }
    offsets = std::move(longer);
  }
  return offsets;
}

class placed_bytes {
 public:
  lw::shape shape;
  lw::strides steps;

  // Dense half of the time. Otherwise permuted, and some axes have gaps or run backwards.
  placed_bytes(random& r, const lw::shape& extents, std::int64_t size)
      : shape{extents}, steps{extents}, size_{size} {
    const bool is_dense = r.one_in(2);
    lw::index_list order;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      order.push_back(shape.rank() - 1 - axis);
      if (!is_dense) std::swap(order[axis], order[r.between(0, axis)]);
    }
    std::int64_t step = 1;
    std::int64_t first = 0;
    std::int64_t span = 1;
    for (const std::int64_t axis : order) {
      if (!is_dense && r.one_in(4)) step += r.between(1, 3);
      const bool backwards = !is_dense && r.one_in(5);
      steps[axis] = backwards ? -step : step;
      first += backwards ? step * (shape[axis] - 1) : 0;
      span += step * (shape[axis] - 1);
      step *= shape[axis];
    }
    memory_ = std::make_unique<guarded_memory>(static_cast<std::size_t>(span * size));
    std::memset(memory_->begin(), filler, memory_->size());
    start_ = (r.one_in(2) ? memory_->begin() : memory_->end() - span * size) + first * size;
  }

  // Overwrites the elements, to see whether anything else was written.
  [[nodiscard]] bool has_only_its_elements() const {
    for (const std::int64_t offset : offsets_in(shape, shape, steps))
      std::memset(start_ + offset * size_, filler, static_cast<std::size_t>(size_));
    return std::all_of(memory_->begin(), memory_->end(),
                       [](std::byte b) { return b == std::byte{filler}; });
  }

 protected:
  std::byte* start_;

 private:
  static constexpr unsigned char filler = 0x7b;

  std::int64_t size_;
  std::unique_ptr<guarded_memory> memory_;
};

template <class T>
struct placed : placed_bytes {
  placed(random& r, const lw::shape& extents) : placed_bytes{r, extents, sizeof(T)} {}

  template <class Draw>
  placed(random& r, const lw::shape& extents, const Draw& draw) : placed{r, extents} {
    for (const std::int64_t offset : offsets_in(shape, shape, steps)) data()[offset] = draw();
  }

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(start_); }

  template <class... Format>
  [[nodiscard]] auto view(const Format&... format) const {
    return lw::strided_view(data(), shape, steps, format...);
  }

  // Broadcast to a shape of the same rank, in row-major order.
  template <class As = T>
  [[nodiscard]] std::vector<As> values(const lw::shape& whole) const {
    std::vector<As> all;
    for (const std::int64_t offset : offsets_in(whole, shape, steps))
      all.push_back(static_cast<As>(data()[offset]));
    return all;
  }
};

}  // namespace support::folds
