// Plans the ops that compute values: elementwise ops, reductions, softmax and the norms.
#include <set>
#include <variant>

#include "names.hpp"
#include "planner.hpp"
#include "text.hpp"
#include "types.hpp"

namespace npy_tool {
namespace {

lw::unary_descriptor describe(lw::unary_op op, const op_call& call) {
  const auto wanted = static_cast<std::size_t>(lw::parameter_count(op));
  if (call.arguments.size() != wanted) {
    fail("--ops: ", call.name, " takes ", wanted, wanted == 1 ? " number" : " numbers", ", not ",
         call.arguments.size());
  }
  if (wanted == 0) return op;
  return std::visit(
      [&](auto first, auto last) {
        return wanted == 1 ? lw::unary_descriptor{op, first}
                           : lw::unary_descriptor{op, first, last};
      },
      call.arguments.front().as_number(), call.arguments.back().as_number());
}

}  // namespace

void planner::add_elementwise(const op_call& call) {
  const bool takes_mask = gives_mask_ || chain_type() == data_type::boolean;
  if (const auto op = lw::unary_op_named(call.name)) {
    chain_ = chain_.then(describe(given_.fast ? lw::fast_variant(*op) : *op, call));
    if (*op != lw::unary_op::identity) gives_mask_ = *op == lw::unary_op::logical_not;
  } else if (const auto binary = lw::binary_op_named(call.name)) {
    if (call.arguments.size() != 1)
      fail("--ops: ", call.name, " takes one argument: a number, a [list] or a .npy file");
    const argument& y = call.arguments[0];
    chain_ = chain_.then(*binary);
    add_operand(call, y);
    gives_mask_ = is_comparison(*binary);
    if (call.name.starts_with("bitwise_")) {
      has_bit_op_ = true;
      gives_mask_ = takes_mask && !y.file.empty() && header_of(y).type == data_type::boolean;
    }
  } else {
    fail("--ops: there is no op '", call.name, "'; --help lists them");
  }
  is_whole_ = has_bit_op_ || (is_whole_ && keeps_whole(call) && has_whole_operands(call));
  if (default_type_ == data_type::boolean && call.name != "identity")
    default_type_ = data_type::float32;
}

void planner::add_where(const op_call& call) {
  if (chain_type() != data_type::boolean || chain_.length() != 0)
    end_step(array_view{{data_type::boolean, shape_}});
  chain_ = chain_.then(lw::where_descriptor{});
  for (const argument& a : call.arguments) add_operand(call, a);
  default_type_ = picked_type(call.arguments[0], call.arguments[1]);
  is_whole_ = has_whole_operands(call);
  gives_mask_ = false;
}

data_type planner::picked_type(const argument& a, const argument& b) const {
  const data_type of_a = operand(a, true, false).view.type;
  const data_type of_b = operand(b, true, false).view.type;
  if (!a.file.empty() && b.file.empty() && holds(of_a, b)) return of_a;
  if (a.file.empty() && !b.file.empty() && holds(of_b, a)) return of_b;
  const data_type common = common_type(of_a, of_b, real_type());
  if (!a.file.empty() || !b.file.empty() || !is_integer(common)) return common;
  return common == data_type::uint64 ? common : data_type::int64;
}

void planner::add_reduction(lw::reduce_op how, const op_call& call) {
  // As booleans, they are counted exactly.
  if (gives_mask_) end_chain();
  std::set<std::int64_t> axes;
  for (const argument& a : call.arguments) {
    for (const number& axis : a.file.empty() ? a.numbers : std::vector{a.as_number()}) {
      if (!axes.insert(axis_of(call, axis, shape_)).second)
        fail("--ops: ", call.name, " names an axis twice");
    }
  }
  for (auto axis = -std::ssize(shape_); axis < 0 && call.arguments.empty(); ++axis)
    axes.insert(axis);
  for (const std::int64_t axis : axes) shape_.erase(shape_.end() + axis);

  std::optional<data_type> exact_type;
  const bool wants_integers = given_.out_type && is_integer(*given_.out_type) && !given_.out_quant;
  if (how == lw::reduce_op::argmax || how == lw::reduce_op::argmin) {
    exact_type = data_type::int64;
  } else if (how != lw::reduce_op::mean && is_whole_ && (chain_.length() == 0 || wants_integers)) {
    exact_type = how == lw::reduce_op::sum ? whole_type() : chain_type();
  }
  set_result_type(exact_type);
  ending_ = [=, this](array_view out) {
    // A workload keeps the axes that it folds.
    for (const std::int64_t axis : indices(axes.rbegin(), axes.rend())) {
      out.shape.insert(out.shape.end() + (axis + 1), 1);
      out.strides.insert(out.strides.end() + (axis + 1), 1);
    }
    add_fold_step(lw::reduce_descriptor{how, chain_}, out, 0);
  };
}

void planner::add_rows(lw::row_op how, const op_call& call) {
  const std::size_t weights = weight_count(how);
  check_argument_count(call, weights, weights + 1);
  for (std::size_t i = 0; i < weights; ++i) add_operand(call, call.arguments[i]);
  const bool has_more = call.arguments.size() > weights;
  const std::int64_t axis = weights == 0 && has_more ? axis_at(call, 0) : -1;
  const double epsilon =
      weights != 0 && has_more ? as_double(call.arguments.back().as_number()) : 1e-5;
  lw::fold_descriptor fold = lw::softmax_descriptor{1, axis, chain_};
  if (how == lw::row_op::log_softmax) fold = lw::log_softmax_descriptor{1, axis, chain_};
  if (how == lw::row_op::rms_norm) fold = lw::rms_norm_descriptor{epsilon, -1, chain_};
  if (how == lw::row_op::layer_norm) fold = lw::layer_norm_descriptor{epsilon, -1, chain_};
  set_result_type({});
  ending_ = [=, this](const array_view& out) { add_fold_step(fold, out, -axis); };
}

}  // namespace npy_tool
