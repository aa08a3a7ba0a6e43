// Runs ops over the float32 bit patterns, on many threads, against their reference.
#pragma once

#include "ours/float_ops.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace bench {

// Nothing here depends on the order in which inputs were seen, and so on the number of threads.
struct findings {
  std::uint64_t inputs = 0;
  double worst_ulp = 0.0;  // among the results that are not grossly wrong
  std::uint32_t worst_input = 0;
  std::uint64_t failures = 0;  // results past the bound, and wrong special values
  std::uint32_t first_failure = UINT32_MAX;
  std::uint64_t digest = 0;  // a sum of hashes of (input, result)

  void note_error(double ulp, std::uint32_t input);
  void merge(const findings& other);
};

struct sweep_options {
  std::uint32_t stride = 1;
  std::uint32_t threads = 1;
  bool skip_subnormals = false;
};

// The ops share one reference, which costs more than they do and is evaluated once for all.
std::vector<findings> sweep(std::span<const float_op> ops, const sweep_options& options);

}  // namespace bench
