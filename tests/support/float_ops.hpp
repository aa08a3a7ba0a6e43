// The op table, ready to run on float32.
#pragma once

#include "make_job.hpp"
#include "op_table.hpp"

#include <algorithm>
#include <string_view>
#include <type_traits>
#include <vector>

namespace support {

struct float_op {
  op_spec spec;
  job native;
  float (*on_float)(float);
};

inline const std::vector<float_op>& float_ops() {
  static const std::vector<float_op> table = [] {
    std::vector<float_op> rows;
    for_each_op([&]<class Op>(const op_spec& spec, const Op& op) {
      rows.push_back({spec, apply_job<float>(op), [](float x) { return Op{}(x); }});
    });
    return rows;
  }();
  return table;
}

inline const job& float_job(std::string_view name) {
  const auto is_named = [&](const float_op& op) { return op.spec.name == name; };
  const auto& ops = float_ops();
  return ops.at(static_cast<std::size_t>(std::ranges::find_if(ops, is_named) - ops.begin())).native;
}

}  // namespace support
