// The calls that work by place and order along an axis, as run-time values.
#pragma once

#include <cstdint>

namespace lanewise {

enum class index_op : std::int32_t { gather, scatter, top_k, cumsum };

namespace detail {

inline constexpr const char* index_op_names[] = {"gather", "scatter", "top_k", "cumsum"};

}  // namespace detail
}  // namespace lanewise
