#pragma once

// Where an array's elements lie in a buffer, in NumPy's terms. Unlike a tensor_info, it may have
// any number of axes. Failures throw std::runtime_error.

#include <lanewise/runtime/validate.hpp>

#include <cstdint>
#include <span>
#include <vector>

#include "npy.hpp"
#include "options.hpp"

namespace npy_tool {

using indices = std::vector<std::int64_t>;

struct array_view {
  lanewise::data_type type;
  indices shape;
  indices strides;  // in elements, as is the offset
  std::int64_t offset = 0;
  lanewise::tensor_format format;

  explicit array_view(const array_info& whole, const lanewise::tensor_format& meaning = {});
};

array_view sliced(const array_view& whole, std::span<const subscript> items);

// With axes of extent 1 in front.
array_view with_rank(array_view v, std::size_t rank);

// That axis, counted from the end, changes places with the last.
array_view with_last(array_view v, std::int64_t axis);

// By NumPy's rules.
indices broadcast(const indices& a, const indices& b);

// The tensors of one workload. If their rank is too high for it, axes of extent 1 are left out, but
// not the last few, which a descriptor may count on.
std::vector<lanewise::tensor_info> infos_of(std::span<const array_view> views,
                                            std::int64_t last_kept);

}  // namespace npy_tool
