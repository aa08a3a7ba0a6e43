// lanewise's float32 ops behind function pointers. This header leaves the library out, so that a
// change to a kernel recompiles only the files that instantiate it.
#pragma once

#include "support/op_spec.hpp"

#include <cstddef>
#include <string_view>
#include <vector>

namespace bench {

using float_kernel = void (*)(const float* in, float* out, std::size_t count);

struct float_op {
  support::op_spec spec;
  float_kernel kernel;  // builds two views and calls lw::apply
};

// One for each row of the op table.
const std::vector<float_op>& float_ops();

// Null if the table has no such op.
const float_op* find_float_op(std::string_view name);

std::string_view backend_name();

}  // namespace bench
