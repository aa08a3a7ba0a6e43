// What a workload is to do if it is a gather, a scatter, a top_k or a cumsum.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/shape.hpp"
#include "../index/kinds.hpp"
#include "data_type.hpp"

namespace lanewise {

// It is a type of its own so that only the files that use one compile its loops. Those below add
// only constructors.
struct index_descriptor {
  index_op op;
  std::int64_t axis;

 protected:
  LANEWISE_SHARED constexpr index_descriptor(index_op which, std::int64_t along) noexcept
      : op{which}, axis{along} {}
};

// The inputs of these two are x and the indices.
struct gather_descriptor : index_descriptor {
  template <detail::integer Axis = int>
  LANEWISE_SHARED constexpr explicit gather_descriptor(Axis along = 0) noexcept
      : index_descriptor{index_op::gather, detail::saturate_index(along)} {}
};

struct scatter_descriptor : index_descriptor {
  template <detail::integer Axis = int>
  LANEWISE_SHARED constexpr explicit scatter_descriptor(Axis along = 0) noexcept
      : index_descriptor{index_op::scatter, detail::saturate_index(along)} {}
};

// Its outputs are the values and the indices.
struct top_k_descriptor : index_descriptor {
  LANEWISE_SHARED constexpr top_k_descriptor() noexcept : index_descriptor{index_op::top_k, -1} {}
};

struct cumsum_descriptor : index_descriptor {
  LANEWISE_SHARED constexpr cumsum_descriptor() noexcept : index_descriptor{index_op::cumsum, -1} {}
};

namespace detail {

template <class What>
concept any_index = std::derived_from<What, index_descriptor>;

}  // namespace detail

inline namespace LANEWISE_ISA {

// The enumerator's spelling, or "unknown".
constexpr const char* name_of(index_op op) noexcept {
  return detail::name_in(op, detail::index_op_names);
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
