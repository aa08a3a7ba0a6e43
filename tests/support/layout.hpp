// Shapes and strides for tests, walked by a naive index loop.
#pragma once

#include "random.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace support {

using indices = std::vector<std::int64_t>;

struct layout {
  indices shape;
  indices strides;

  // Of every element, in row-major order of its indices.
  [[nodiscard]] indices offsets() const;
  [[nodiscard]] std::string name() const;
};

layout dense(const indices& shape);

// Of rank 0 to 8, with about `elements` elements at most.
indices random_shape(random& rng, std::int64_t elements);

// Dense, padded, stepped, mirrored or permuted. With `broadcast`, some strides may be 0.
layout random_layout(random& rng, const indices& shape, bool broadcast);

// 0 to count - 1, in any order.
indices random_order(random& rng, std::size_t count);

}  // namespace support
