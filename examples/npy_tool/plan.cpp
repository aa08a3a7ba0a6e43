#include "plan.hpp"

#include <algorithm>
#include <concepts>
#include <numeric>
#include <utility>
#include <variant>

#include "names.hpp"
#include "planner.hpp"
#include "text.hpp"
#include "types.hpp"

namespace npy_tool {
namespace {

constexpr std::size_t numpys_max_rank = 64;

lw::tensor_format format_of(data_type type, const std::optional<scale_and_zero>& quant,
                            std::string_view option) {
  if (!quant) return {};
  if (!is_integer(type) || lw::size_of(type) > 4 || type == data_type::uint32) {
    fail(option, " needs an integer type of up to 16 bits or int32, not ", lw::name_of(type));
  }
  return lw::quantization{quant->scale, quant->zero_point};
}

// The axes of the saved array, as those of the result that they come from.
indices axis_order(const std::optional<indices>& permutation, std::size_t rank) {
  indices each(rank);
  std::iota(each.begin(), each.end(), 0);
  indices order = permutation.value_or(each);
  for (std::int64_t& axis : order) axis += axis < 0 ? std::ssize(each) : 0;
  if (!std::ranges::is_permutation(order, each)) {
    fail("--permute: ", list_text(permutation.value_or(each)), " must name each of the result's ",
         rank, " axes once, counting from 0");
  }
  return order;
}

}  // namespace

std::int64_t axis_of(const op_call& call, const number& given, const indices& shape) {
  const std::int64_t* const axis = std::get_if<std::int64_t>(&given);
  if (axis == nullptr || *axis < -std::ssize(shape) || *axis >= std::ssize(shape)) {
    fail("--ops: ", call.name, ": ", as_double(given), " is not an axis of ", list_text(shape));
  }
  return *axis < 0 ? *axis : *axis - std::ssize(shape);
}

indices broadcast_for(const op_call& call, const indices& a, const indices& b) {
  try {
    return broadcast(a, b);
  } catch (const std::runtime_error& error) {
    fail("--ops: ", call.name, ": ", error.what());
  }
}

void check_argument_count(const op_call& call, std::size_t least, std::size_t most) {
  if (call.arguments.size() >= least && call.arguments.size() <= most) return;
  const std::string range = least == most ? "" : (least + 1 == most ? " or " : " to ");
  fail("--ops: ", call.name, " takes ", least, range, range.empty() ? "" : std::to_string(most),
       most == 1 ? " argument" : " arguments", ", not ", call.arguments.size());
}

planner::planner(const options& given, const array_info& input, std::span<const array_info> headers)
    : given_{given},
      headers_{headers},
      value_{sliced(array_view{input, format_of(input.type, given.in_quant, "--in-quant")},
                    given.slice)},
      shape_{value_.shape},
      default_type_{given.in_quant ? data_type::float32 : input.type},
      is_whole_{is_plain_integer(value_)} {
  require(lw::shape{input.shape}.status());
  if (input.swapped) end_step(array_view{{value_.type, shape_}, value_.format});
}

void planner::add(const op_call& call) {
  if (ending_) end_step(array_view{{ending_type_, shape_}});
  if (has_bit_op_ && !(keeps_whole(call) && has_whole_operands(call))) end_chain();
  for (const auto how : all<lw::reduce_op>()) {
    if (call.name == numpy_name(how)) return add_reduction(how, call);
  }
  if (const auto how = lw::row_op_named(call.name)) return add_rows(*how, call);
  if (const extra_op* const op = extra_op_named(call.name))
    check_argument_count(call, op->least, op->most);
  if (call.name == "where") return add_where(call);
  if (call.name == "lookup") return add_lookup(call);
  if (call.name == "gather") return add_gather(call);
  if (call.name == "scatter") return add_scatter(call);
  if (call.name == "top_k" || call.name == "arg_top_k") return add_top_k(call);
  if (call.name == "cumsum") return add_cumsum(call);
  if (call.name == "iota") return add_iota(call);
  add_elementwise(call);
}

plan planner::finish() {
  if (shape_.size() > numpys_max_rank) fail("NumPy cannot hold ", shape_.size(), " axes");
  array_info saved{given_.out_type.value_or(gives_mask_ ? data_type::boolean : default_type_), {}};
  const indices order = axis_order(given_.permutation, shape_.size());
  for (const std::int64_t axis : order) saved.shape.push_back(shape_.begin()[axis]);
  // The permutation shows only in the strides that the result is written with.
  const array_view dense{saved, format_of(saved.type, given_.out_quant, "--out-quant")};
  array_view out = dense;
  out.shape = shape_;
  for (std::size_t i = 0; i < order.size(); ++i) out.strides.begin()[order[i]] = dense.strides[i];
  if (has_bit_op_ && !is_plain_integer(out)) end_chain();
  end_step(out);
  return {std::move(steps_), saved};
}

const array_info& planner::header_of(const argument& a) const {
  const auto& files = given_.operand_files;
  return headers_.begin()[std::ranges::find(files, a.file) - files.begin()];
}

step_input planner::operand(const argument& a, bool beside_integers, bool in_doubles) const {
  if (!a.file.empty()) return {array_view{header_of(a)}, {.file = a.file}};
  auto [type, bytes] = stored(a, beside_integers, in_doubles);
  return {array_view{{type, a.shape}}, {.numbers = std::move(bytes)}};
}

bool planner::has_whole_operands(const op_call& call) const {
  const std::size_t count = std::min(operand_count(call.name), call.arguments.size());
  return std::ranges::all_of(std::span{call.arguments}.first(count), [&](const argument& a) {
    return a.file.empty() ? is_whole(a) : is_plain_integer(array_view{header_of(a)});
  });
}

void planner::add_operand(const op_call& call, const argument& a) {
  operands_.push_back(&a);
  shape_ = broadcast_for(call, shape_, a.file.empty() ? a.shape : header_of(a).shape);
}

std::vector<array_view> planner::input_arrays() const {
  std::vector<array_view> arrays{value_};
  for (const argument* a : operands_) {
    if (!a->file.empty()) arrays.emplace_back(header_of(*a));
  }
  return arrays;
}

std::int64_t planner::axis_at(const op_call& call, std::size_t place) const {
  const bool is_given = place < call.arguments.size();
  return axis_of(call, is_given ? call.arguments[place].as_number() : std::int64_t{-1}, shape_);
}

data_type planner::real_type() const {
  const bool in_doubles = given_.out_type == data_type::float64 ||
                          default_type_ == data_type::float64 ||
                          std::ranges::any_of(input_arrays(), needs_doubles);
  return in_doubles ? data_type::float64 : data_type::float32;
}

data_type planner::whole_type() const {
  const bool has_uint64 =
      std::ranges::count(input_arrays(), data_type::uint64, &array_view::type) != 0;
  return has_uint64 ? data_type::uint64 : data_type::int64;
}

data_type planner::chain_type() const {
  if (chain_.length() == 0 && value_.format.per_tensor() == nullptr) return value_.type;
  return gives_mask_ ? data_type::boolean : is_whole_ ? whole_type() : real_type();
}

void planner::set_result_type(std::optional<data_type> exact_type) {
  ending_type_ = exact_type.value_or(real_type());
  if (exact_type || is_integer(default_type_) || default_type_ == data_type::boolean)
    default_type_ = ending_type_;
  gives_mask_ = false;
}

void planner::keep_result_type() {
  ending_type_ = chain_type();
  if (gives_mask_ || (!is_whole_ && is_integer(default_type_))) default_type_ = ending_type_;
  gives_mask_ = false;
}

std::vector<step_input> planner::chain_inputs(bool output_needs_doubles) const {
  const std::vector<array_view> arrays = input_arrays();
  const bool in_doubles = output_needs_doubles || std::ranges::any_of(arrays, needs_doubles);
  std::vector<step_input> inputs{{value_, {true}}};
  for (const argument* a : operands_)
    inputs.push_back(operand(*a, std::ranges::all_of(arrays, is_plain_integer), in_doubles));
  return inputs;
}

void planner::add_fold_step(const lw::fold_descriptor& fold, const array_view& out,
                            std::int64_t last_kept) {
  add_step(fold, chain_inputs(ending_type_ == data_type::float64 && needs_doubles(out)), {out},
           last_kept);
}

step& planner::add_step(const decltype(request::what)& what, const std::vector<step_input>& inputs,
                        const std::vector<array_view>& outputs, std::int64_t last_kept) {
  step& next = steps_.emplace_back(step{{what, {}, {}}, {}, {}});
  std::vector<array_view> tensors;
  for (const step_input& in : inputs) {
    tensors.push_back(in.view);
    next.inputs.push_back(in.from);
  }
  for (const array_view& out : outputs) {
    tensors.push_back(out);
    next.output_bytes.push_back(array_info{out.type, out.shape}.byte_count());
  }
  const std::vector<lw::tensor_info> infos = infos_of(tensors, last_kept);
  request& job = next.job;
  job.in.assign(infos.begin(), infos.begin() + std::ssize(inputs));
  job.out.assign(infos.begin() + std::ssize(inputs), infos.end());
  require(std::visit(
      [&]<class What>([[maybe_unused]] const What& w) {
        if constexpr (std::same_as<What, iota_request>) {
          return job.out[0].shape.status();
        } else if constexpr (std::same_as<What, lw::index_descriptor>) {
          return lw::validate(w, job.in, job.out);
        } else {
          return lw::validate(w, job.in, job.out[0]);
        }
      },
      what));
  return next;
}

void planner::end_chain() {
  if (chain_.length() != 0) end_step(array_view{{chain_type(), shape_}});
}

void planner::end_step(const array_view& result) {
  if (ending_) {
    std::exchange(ending_, nullptr)(result);
  } else {
    add_step(chain_, chain_inputs(needs_doubles(result)), {result}, 0);
  }
  value_ = result;
  chain_ = {};
  operands_.clear();
  is_whole_ = is_plain_integer(result);
  has_bit_op_ = false;
}

plan make_plan(const options& given, const array_info& input, std::span<const array_info> headers) {
  planner steps{given, input, headers};
  for (const op_call& call : given.ops) steps.add(call);
  return steps.finish();
}

}  // namespace npy_tool
