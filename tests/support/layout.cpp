#include "layout.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace support {

indices layout::offsets() const {
  indices result{0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    indices longer;
    longer.reserve(result.size() * static_cast<std::size_t>(shape[axis]));
    for (const std::int64_t outer : result) {
      for (std::int64_t i = 0; i < shape[axis]; ++i) longer.push_back(outer + i * strides[axis]);
    }
    result = std::move(longer);
  }
  return result;
}

std::string layout::name() const {
  std::string text = "shape";
  for (const std::int64_t extent : shape) text.append(" ").append(std::to_string(extent));
  text += ", strides";
  for (const std::int64_t stride : strides) text.append(" ").append(std::to_string(stride));
  return text;
}

layout dense(const indices& shape) {
  layout result{shape, indices(shape.size(), 1)};
  for (std::size_t axis = shape.size(); axis-- > 1;) {
    result.strides[axis - 1] = result.strides[axis] * shape[axis];
  }
  return result;
}

indices random_order(random& rng, std::size_t count) {
  indices order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = 1; i < count; ++i) {
    std::swap(order[i], order[rng.bits() % (i + 1)]);
  }
  return order;
}

indices random_shape(random& rng, std::int64_t elements) {
  indices shape(rng.pick<std::size_t>({0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 7, 8}));
  std::size_t left = shape.size();
  for (const std::int64_t axis : random_order(rng, shape.size())) {
    std::int64_t extent = rng.between(1, rng.pick({3, 4, 9, 9, 40, 300}));
    if (rng.one_in(6)) extent = 4 << rng.between(0, 5);  // a whole number of vectors
    if (--left == 0) extent = rng.between(1, elements);
    extent = std::min(extent, elements);
    elements /= extent;
    shape[static_cast<std::size_t>(axis)] = rng.one_in(150) ? 0 : extent;
  }
  return shape;
}

layout random_layout(random& rng, const indices& shape, bool broadcast) {
  layout result = dense(shape);
  if (rng.one_in(3)) return result;
  indices order = random_order(rng, shape.size());
  if (!rng.one_in(4)) std::sort(order.rbegin(), order.rend());
  std::int64_t span = 1;
  std::int64_t sparsity = 1;
  for (const std::int64_t next : order) {
    const auto axis = static_cast<std::size_t>(next);
    if (sparsity < 6 && rng.one_in(3)) {
      const std::int64_t step = rng.pick({2, 2, 3, 4, 5});
      span = rng.one_in(2) ? span * step : span + step - 1;
      sparsity *= step;
    }
    result.strides[axis] = broadcast && rng.one_in(12) ? 0 : rng.one_in(4) ? -span : span;
    if (result.strides[axis] != 0) span *= std::max<std::int64_t>(shape[axis], 1);
  }
  return result;
}

}  // namespace support
