// Random cases of gather, scatter, top_k and cumsum, held against naive loops. Formats are run-time
// values here, so that typed calls and workloads share the cases.
#pragma once

#include "support/model.hpp"
#include "support/operand.hpp"
#include "support/random.hpp"

#include <lanewise/index/kinds.hpp>
#include <lanewise/runtime/tensor_info.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace index_test {

namespace lw = lanewise;

enum class scaled : std::uint8_t { no, whole, per_axis };

struct format_choice {
  lw::data_type type;
  scaled how = scaled::no;
};

// Between guard pages, with a random layout and random scales.
struct test_tensor : support::untyped_operand {
  test_tensor(support::random& rng, const support::indices& shape, format_choice format,
              bool is_input);

  [[nodiscard]] std::byte* origin() const { return origin_; }

  support::format_model model;
  lw::tensor_info info;
  std::span<std::byte> buffer;
};

// In the order of the typed call's arguments. A cumsum has no third tensor.
struct test_case {
  lw::index_op op;
  std::int64_t axis;
  const test_tensor* tensors[3];
};

using runner = std::function<lw::status(const test_case&, const lw::part&)>;

// `out` is the format of the output or of the values.
void check_random_case(support::random& rng, lw::index_op op, format_choice x, format_choice out,
                       lw::data_type index_type, const runner& run);

}  // namespace index_test
