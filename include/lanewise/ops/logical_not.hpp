// x == 0, for workloads on booleans. A typed call writes that as a lambda.
#pragma once

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct logical_not_op : op<logical_not_op>, keeps_integers {
  static constexpr bool is_test = true;

  LANEWISE_INLINE static auto evaluate(const auto& x) { return x == 0; }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
