// Plans the ops that pick, order or count. Their workloads take no chain, so it ends before them.
#include <algorithm>
#include <utility>
#include <variant>

#include "names.hpp"
#include "planner.hpp"
#include "text.hpp"
#include "types.hpp"

namespace npy_tool {

step_input planner::indices_of(const op_call& call, std::int64_t axis) const {
  step_input given = operand(call.arguments[0], true, false);
  const std::size_t rank = given.view.shape.size();
  if (rank > 1 && rank != shape_.size()) {
    fail("--ops: ", call.name, ": the indices are ", list_text(given.view.shape),
         ", and must have one axis or as many as ", list_text(shape_));
  }
  if (rank <= 1) given.view = with_last(with_rank(given.view, shape_.size()), axis);
  return given;
}

void planner::add_gather(const op_call& call) {
  keep_result_type();
  end_chain();
  const std::int64_t axis = axis_at(call, 1);
  const step_input places = indices_of(call, axis);
  shape_.end()[axis] = 1;
  shape_ = broadcast_for(call, shape_, places.view.shape);
  ending_ = [=, this](const array_view& out) {
    add_step(lw::gather_descriptor{axis}, {{value_, {true}}, places}, {out}, -axis);
  };
}

void planner::add_lookup(const op_call& call) {
  const bool in_doubles =
      default_type_ == data_type::float64 || given_.out_type == data_type::float64;
  step_input table = operand(call.arguments[0], true, in_doubles);
  if (table.view.shape.size() != 1 || table.view.shape[0] == 0)
    fail("--ops: lookup: the table must be a flat list, not ", list_text(table.view.shape));
  chain_ = chain_.then({lw::unary_op::clamp, 0, table.view.shape[0] - 1});
  end_step(array_view{{data_type::int32, shape_}});
  const std::size_t rank = std::max<std::size_t>(shape_.size(), 1);
  table.view = with_rank(table.view, rank);
  set_result_type(table.view.type);
  if (call.arguments[0].file.empty() && is_integer(ending_type_))
    set_result_type(ending_type_ == data_type::uint64 ? ending_type_ : data_type::int64);
  ending_ = [=, this](const array_view& out) {
    add_step(lw::gather_descriptor{-1}, {table, {with_rank(value_, rank), {true}}},
             {with_rank(out, rank)}, 1);
  };
}

void planner::add_scatter(const op_call& call) {
  const std::int64_t axis = axis_at(call, 2);
  const step_input places = indices_of(call, axis);
  step_input fresh = operand(call.arguments[1], is_whole_, real_type() == data_type::float64);
  fresh.view = with_rank(fresh.view, shape_.size());
  keep_result_type();
  if (is_whole_ && !is_plain_integer(fresh.view)) set_result_type({});
  ending_ = [=, this](const array_view& out) {
    add_step(chain_, chain_inputs(needs_doubles(out)), {out}, 0);
    add_step(lw::scatter_descriptor{axis}, {fresh, places}, {out}, -axis).updates_value = true;
  };
}

void planner::add_top_k(const op_call& call) {
  keep_result_type();
  end_chain();
  const std::int64_t axis = axis_at(call, 1);
  const number given = call.arguments[0].as_number();
  const std::int64_t* const k = std::get_if<std::int64_t>(&given);
  if (k == nullptr || *k < 0 || *k > shape_.end()[axis]) {
    fail("--ops: ", call.name, ": K must be a whole number from 0 to ", shape_.end()[axis],
         ", not ", call.arguments[0].text);
  }
  shape_.end()[axis] = *k;
  const bool gives_indices = call.name == "arg_top_k";
  const array_view unused{{gives_indices ? ending_type_ : data_type::int64, shape_}};
  if (gives_indices) set_result_type(data_type::int64);
  ending_ = [=, this](const array_view& out) {
    std::vector outputs{with_last(out, axis), with_last(unused, axis)};
    if (gives_indices) std::swap(outputs[0], outputs[1]);
    add_step(lw::top_k_descriptor{}, {{with_last(value_, axis), {true}}}, outputs, 1).result =
        gives_indices ? 1 : 0;
  };
}

void planner::add_cumsum(const op_call& call) {
  end_chain();
  const std::int64_t axis = axis_at(call, 0);
  set_result_type(is_whole_ ? std::optional{whole_type()} : std::nullopt);
  ending_ = [=, this](const array_view& out) {
    add_step(lw::cumsum_descriptor{}, {{with_last(value_, axis), {true}}}, {with_last(out, axis)},
             1);
  };
}

void planner::add_iota(const op_call& call) {
  iota_request numbers{std::int64_t{0}, std::int64_t{1}};
  if (!call.arguments.empty()) numbers.start = call.arguments[0].as_number();
  if (call.arguments.size() == 2) numbers.step = call.arguments[1].as_number();
  for (const number& n : {numbers.start, numbers.step}) {
    if (std::holds_alternative<std::uint64_t>(n))
      fail("--ops: iota: ", std::get<std::uint64_t>(n), " does not fit in int64");
  }
  const bool whole = std::ranges::all_of(call.arguments, is_whole);
  set_result_type(whole ? data_type::int64 : data_type::float64);
  ending_ = [=, this](const array_view& out) { add_step(numbers, {}, {out}, 0); };
  end_step(array_view{{ending_type_, shape_}});
}

}  // namespace npy_tool
