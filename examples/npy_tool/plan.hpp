#pragma once

// From the options and the input's header to one workload. No data is needed.

#include <lanewise/runtime/descriptor.hpp>

#include "backends.hpp"
#include "npy.hpp"
#include "options.hpp"

namespace npy_tool {

struct plan {
  // Its output has one axis for each of the input's. Dropped, added and permuted axes show only in
  // the strides of that, and in the shape of `saved`.
  request job;
  array_info saved;
  lanewise::range_slice_descriptor slice;  // the first part of job.what
};

// The plan is valid on the CPU. Failures throw std::runtime_error.
plan make_plan(const options& given, const array_info& input);

// `first`, then the ops of the options.
lanewise::descriptor with_ops(lanewise::descriptor first, const options& given);

}  // namespace npy_tool
