#include "plan.hpp"

#include <lanewise/runtime/validate.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

#include "names.hpp"
#include "text.hpp"

namespace npy_tool {
namespace {

namespace lw = lanewise;
using form = subscript::form;

constexpr std::size_t numpys_max_rank = 64;

lw::unary_descriptor describe_op(const op_call& call, bool fast) {
  const auto named = lw::unary_op_named(call.name);
  if (!named) fail("--ops: there is no op '", call.name, "'; --help lists them");
  const lw::unary_op op = fast ? lw::fast_variant(*named) : *named;
  const auto wanted = static_cast<std::size_t>(lw::parameter_count(op));
  if (call.arguments.size() != wanted) {
    fail("--ops: ", call.name, " takes ", wanted, wanted == 1 ? " number" : " numbers", ", not ",
         call.arguments.size());
  }
  if (wanted == 0) return op;
  if (wanted == 1) return {op, call.arguments[0]};
  return {op, call.arguments[0], call.arguments[1]};
}

// The subscripts, with whole axes in place of the '...', or else at the end.
std::vector<subscript> spelled_out(std::vector<subscript> items,
                                   std::span<const std::int64_t> shape) {
  if (std::ranges::count(items, form::ellipsis, &subscript::kind) > 1) {
    fail("--slice: there can be only one '...'");
  }
  auto gap = std::ranges::find(items, form::ellipsis, &subscript::kind);
  if (gap != items.end()) gap = items.erase(gap);
  const auto used = std::ssize(items) - std::ranges::count(items, form::new_axis, &subscript::kind);
  if (used > std::ssize(shape)) {
    fail("--slice: ", used, " axes are too many for the shape ", list_text(shape));
  }
  items.insert(gap, shape.size() - static_cast<std::size_t>(used), subscript{});
  return items;
}

// An index becomes a range of one element.
lw::range range_of(const subscript& item, std::size_t axis, std::span<const std::int64_t> shape) {
  if (item.kind == form::index) {
    const std::int64_t index = item.start.value_or(0);
    if (index < -shape[axis] || index >= shape[axis]) {
      fail("--slice: index ", index, " is outside axis ", axis, " of ", list_text(shape));
    }
    const std::int64_t first = index < 0 ? index + shape[axis] : index;
    return {first, first + 1};
  }
  lw::range range;
  if (item.start) range.start = *item.start;
  if (item.stop) range.stop = *item.stop;
  range.step = item.step;
  return range;
}

// For each axis of the result, the input's axis that it comes from; a new axis has none.
using origins = std::vector<std::optional<int>>;

origins permuted(const origins& axes, const std::vector<std::int64_t>& order) {
  const auto rank = std::ssize(axes);
  std::vector<std::int64_t> from_zero = order;
  for (std::int64_t& axis : from_zero) axis += axis < 0 ? rank : 0;
  std::vector<std::int64_t> each(axes.size());
  std::iota(each.begin(), each.end(), 0);
  if (!std::ranges::is_permutation(from_zero, each)) {
    fail("--permute: ", list_text(order), " must name each of the result's ", rank,
         " axes once, counting from 0");
  }
  origins result;
  for (const std::int64_t axis : from_zero) result.push_back(axes.begin()[axis]);
  return result;
}

lw::tensor_format format_of(lw::data_type type, const std::optional<scale_and_zero>& quant,
                            std::string_view option) {
  if (!quant) return {};
  if (!is_integer(type) || lw::size_of(type) > 4) {
    fail(option, " needs an integer type of up to 32 bits, not ", lw::name_of(type));
  }
  return lw::quantization{quant->scale, quant->zero_point};
}

}  // namespace

lw::descriptor with_ops(lw::descriptor first, const options& given) {
  for (const op_call& call : given.ops) first = first.then(describe_op(call, given.fast));
  return first;
}

plan make_plan(const options& given, const array_info& input) {
  std::vector<lw::range> ranges;
  origins axes;
  for (const subscript& item : spelled_out(given.slice, input.shape)) {
    if (item.kind == form::new_axis) {
      axes.emplace_back();
      continue;
    }
    if (item.kind == form::range) axes.emplace_back(static_cast<int>(ranges.size()));
    ranges.push_back(range_of(item, ranges.size(), input.shape));
  }
  if (given.permutation) axes = permuted(axes, *given.permutation);

  plan result{};
  request& job = result.job;
  if (!given.slice.empty()) result.slice = lw::range_slice_descriptor{ranges};
  job.what = with_ops(result.slice, given);
  job.in = {input.type, input.shape, format_of(input.type, given.in_quant, "--in-quant")};
  if (input.fortran_order) job.in.strides = input.strides();
  require(lw::output_shape(job.what, job.in.shape, job.out.shape));
  if (axes.size() > numpys_max_rank) fail("--slice: NumPy cannot hold ", axes.size(), " axes");

  array_info& saved = result.saved;
  saved.type = given.out_type.value_or(given.in_quant ? lw::data_type::float32 : input.type);
  for (const auto& axis : axes) saved.shape.push_back(axis ? job.out.shape[*axis] : 1);
  job.out.type = saved.type;
  job.out.format = format_of(saved.type, given.out_quant, "--out-quant");
  if (saved.byte_count() != 0 && given.permutation) {
    const std::vector<std::int64_t> dense = saved.strides();
    job.out.strides = std::vector<std::int64_t>(ranges.size(), 1);
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (const auto axis = axes[i]) job.out.strides[*axis] = dense[i];
    }
  }
  require(lw::validate(job.what, job.in, job.out));
  return result;
}

}  // namespace npy_tool
