#include "ours/float_ops.hpp"

#include "ours/require.hpp"
#include "support/op_table.hpp"

#include <algorithm>
#include <span>

namespace bench {
namespace {

namespace lw = lanewise;

template <class Op>
void apply_dense(const float* in, float* out, std::size_t count) {
  const std::span source{in, count};
  const std::span target{out, count};
  require(lw::apply(Op{}, lw::view(source), lw::view(target)));
}

}  // namespace

const std::vector<float_op>& float_ops() {
  static const auto ops = [] {
    std::vector<float_op> rows;
    support::for_each_op([&]<class Op>(const support::op_spec& spec, Op /*op*/) {
      rows.push_back({spec, apply_dense<Op>});
    });
    return rows;
  }();
  return ops;
}

const float_op* find_float_op(std::string_view name) {
  const auto& ops = float_ops();
  const auto found = std::ranges::find(ops, name, [](const float_op& op) { return op.spec.name; });
  return found == ops.end() ? nullptr : &*found;
}

}  // namespace bench
