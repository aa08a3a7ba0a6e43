#include "plan.hpp"

#include <lanewise/runtime/validate.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <variant>

#include "array_view.hpp"
#include "names.hpp"
#include "text.hpp"

namespace npy_tool {
namespace {

namespace lw = lanewise;
using lw::data_type;

constexpr std::size_t numpys_max_rank = 64;

lw::tensor_format format_of(data_type type, const std::optional<scale_and_zero>& quant,
                            std::string_view option) {
  if (!quant) return {};
  if (!is_integer(type) || lw::size_of(type) > 4 || type == data_type::uint32) {
    fail(option, " needs an integer type of up to 16 bits or int32, not ", lw::name_of(type));
  }
  return lw::quantization{quant->scale, quant->zero_point};
}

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

bool is_plain_integer(const array_view& v) {
  return (is_integer(v.type) || v.type == data_type::boolean) && v.format.per_tensor() == nullptr;
}

// Whether float32 lacks the precision for its elements.
bool needs_doubles(const array_view& v) {
  return v.type == data_type::float64 || (is_plain_integer(v) && lw::size_of(v.type) >= 4);
}

template <class T>
bool all_fit(const std::vector<number>& numbers) {
  return std::ranges::all_of(numbers, [](const number& n) {
    return std::visit(
        []<class N>([[maybe_unused]] N value) {
          if constexpr (std::is_integral_v<N>) return std::in_range<T>(value);
          return false;
        },
        n);
  });
}

template <class T>
std::vector<std::byte> bytes_as(const std::vector<number>& numbers) {
  std::vector<std::byte> bytes(numbers.size() * sizeof(T));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const T value = std::visit([](auto n) { return static_cast<T>(n); }, numbers[i]);
    std::memcpy(&bytes[i * sizeof(T)], &value, sizeof(T));
  }
  return bytes;
}

// Numbers take the type that suits the arrays beside them.
std::pair<data_type, std::vector<std::byte>> stored(const std::vector<number>& numbers,
                                                    std::span<const array_view> arrays) {
  if (std::ranges::all_of(arrays, is_plain_integer)) {
    if (all_fit<std::int32_t>(numbers)) return {data_type::int32, bytes_as<std::int32_t>(numbers)};
    if (all_fit<std::int64_t>(numbers)) return {data_type::int64, bytes_as<std::int64_t>(numbers)};
    if (all_fit<std::uint64_t>(numbers))
      return {data_type::uint64, bytes_as<std::uint64_t>(numbers)};
  }
  if (std::ranges::any_of(arrays, needs_doubles))
    return {data_type::float64, bytes_as<double>(numbers)};
  return {data_type::float32, bytes_as<float>(numbers)};
}

// As a number from the end, so that it is the same in arrays that are broadcast together.
std::int64_t axis_of(const op_call& call, const number& given, const indices& shape) {
  const std::int64_t* const axis = std::get_if<std::int64_t>(&given);
  if (axis == nullptr || *axis < -std::ssize(shape) || *axis >= std::ssize(shape)) {
    const double shown = std::visit([](auto n) { return static_cast<double>(n); }, given);
    fail("--ops: ", call.name, ": ", shown, " is not an axis of ", list_text(shape));
  }
  return *axis < 0 ? *axis : *axis - std::ssize(shape);
}

// Gathers ops into chains, each of which becomes a step. A reduction, softmax or norm, here called
// a fold, ends its chain.
class planner {
 public:
  planner(const options& given, const array_info& input, std::span<const array_info> headers)
      : given_{given},
        headers_{headers},
        value_{sliced(array_view{input, format_of(input.type, given.in_quant, "--in-quant")},
                      given.slice)},
        shape_{value_.shape},
        default_type_{given.in_quant ? data_type::float32 : input.type} {
    require(lw::shape{input.shape}.status());
    if (input.swapped) end_step(array_view{{value_.type, shape_}, value_.format});
  }

  void add(const op_call& call) {
    if (fold_) end_step(array_view{{fold_type_, shape_}});
    for (const auto how : all<lw::reduce_op>()) {
      if (call.name == numpy_name(how)) return add_reduction(how, call);
    }
    if (const auto how = lw::row_op_named(call.name)) return add_rows(*how, call);
    if (const auto op = lw::unary_op_named(call.name)) {
      chain_ = chain_.then(describe(given_.fast ? lw::fast_variant(*op) : *op, call));
      if (*op != lw::unary_op::identity) gives_mask_ = *op == lw::unary_op::logical_not;
    } else if (const auto binary = lw::binary_op_named(call.name)) {
      if (call.arguments.size() != 1)
        fail("--ops: ", call.name, " takes one argument: a number, a [list] or a .npy file");
      chain_ = chain_.then(*binary);
      add_operand(call, call.arguments[0]);
      gives_mask_ = is_comparison(*binary);
    } else {
      fail("--ops: there is no op '", call.name, "'; --help lists them");
    }
    if (default_type_ == data_type::boolean && call.name != "identity")
      default_type_ = data_type::float32;
  }

  plan finish() {
    if (shape_.size() > numpys_max_rank) fail("NumPy cannot hold ", shape_.size(), " axes");
    array_info saved{given_.out_type.value_or(gives_mask_ ? data_type::boolean : default_type_),
                     {}};
    const indices order = axis_order(given_.permutation, shape_.size());
    for (const std::int64_t axis : order) saved.shape.push_back(shape_.begin()[axis]);
    // The permutation shows only in the strides that the result is written with.
    const array_view dense{saved, format_of(saved.type, given_.out_quant, "--out-quant")};
    array_view out = dense;
    out.shape = shape_;
    for (std::size_t i = 0; i < order.size(); ++i) out.strides.begin()[order[i]] = dense.strides[i];
    end_step(out);
    return {std::move(steps_), saved};
  }

 private:
  [[nodiscard]] const array_info& header_of(const argument& a) const {
    const auto& files = given_.operand_files;
    return headers_.begin()[std::ranges::find(files, a.file) - files.begin()];
  }

  void add_operand(const op_call& call, const argument& a) {
    operands_.push_back(&a);
    try {
      shape_ = broadcast(shape_, a.file.empty() ? a.shape : header_of(a).shape);
    } catch (const std::runtime_error& error) {
      fail("--ops: ", call.name, ": ", error.what());
    }
  }

  // The chain's inputs, without those that are numbers.
  [[nodiscard]] std::vector<array_view> input_arrays() const {
    std::vector<array_view> arrays{value_};
    for (const argument* a : operands_) {
      if (!a->file.empty()) arrays.emplace_back(header_of(*a));
    }
    return arrays;
  }

  // The fold's results are of `exact_type`, or else fractions.
  void set_fold(const lw::fold_descriptor& fold, std::optional<data_type> exact_type = {}) {
    const bool in_doubles =
        given_.out_type == data_type::float64 || std::ranges::any_of(input_arrays(), needs_doubles);
    fold_ = fold;
    fold_type_ = exact_type.value_or(in_doubles ? data_type::float64 : data_type::float32);
    if (exact_type || is_integer(default_type_) || default_type_ == data_type::boolean)
      default_type_ = fold_type_;
    gives_mask_ = false;
  }

  void add_reduction(lw::reduce_op how, const op_call& call) {
    // As booleans, they are counted exactly.
    if (gives_mask_) end_step(array_view{{data_type::boolean, shape_}});
    for (const argument& a : call.arguments) {
      for (const number& axis : a.file.empty() ? a.numbers : std::vector{a.as_number()}) {
        if (!folded_axes_.insert(axis_of(call, axis, shape_)).second)
          fail("--ops: ", call.name, " names an axis twice");
      }
    }
    for (auto axis = -std::ssize(shape_); axis < 0 && call.arguments.empty(); ++axis)
      folded_axes_.insert(axis);
    for (const std::int64_t axis : folded_axes_) shape_.erase(shape_.end() + axis);

    std::optional<data_type> exact_type;
    if (how == lw::reduce_op::argmax || how == lw::reduce_op::argmin) {
      exact_type = data_type::int64;
    } else if (how != lw::reduce_op::mean && is_plain_integer(value_) && chain_.length() == 0) {
      const bool keeps_type = how != lw::reduce_op::sum || value_.type == data_type::uint64;
      exact_type = keeps_type ? value_.type : data_type::int64;
    }
    set_fold(lw::reduce_descriptor{how, chain_}, exact_type);
  }

  void add_rows(lw::row_op how, const op_call& call) {
    const std::size_t weights = weight_count(how);
    if (call.arguments.size() < weights || call.arguments.size() > weights + 1) {
      fail("--ops: ", call.name, " takes ", weights, " or ", weights + 1, " arguments, not ",
           call.arguments.size());
    }
    for (std::size_t i = 0; i < weights; ++i) add_operand(call, call.arguments[i]);
    const bool has_more = call.arguments.size() > weights;
    if (weights == 0) {
      const std::int64_t axis =
          has_more ? axis_of(call, call.arguments[0].as_number(), shape_) : -1;
      if (how == lw::row_op::softmax) return set_fold(lw::softmax_descriptor{1, axis, chain_});
      return set_fold(lw::log_softmax_descriptor{1, axis, chain_});
    }
    const double epsilon = std::visit([](auto n) { return static_cast<double>(n); },
                                      has_more ? call.arguments.back().as_number() : number{1e-5});
    if (how == lw::row_op::rms_norm) return set_fold(lw::rms_norm_descriptor{epsilon, -1, chain_});
    set_fold(lw::layer_norm_descriptor{epsilon, -1, chain_});
  }

  void end_step(const array_view& result) {
    // A workload keeps the axes that it folds.
    array_view out = result;
    for (const std::int64_t axis : indices(folded_axes_.rbegin(), folded_axes_.rend())) {
      out.shape.insert(out.shape.end() + (axis + 1), 1);
      out.strides.insert(out.strides.end() + (axis + 1), 1);
    }
    std::vector<array_view> arrays = input_arrays();
    if (!fold_ || fold_type_ == data_type::float64) arrays.push_back(out);
    step& next = steps_.emplace_back();
    std::vector<array_view> tensors{value_};
    for (const argument* a : operands_) {
      auto [type, bytes] = stored(a->numbers, arrays);
      tensors.emplace_back(a->file.empty() ? array_info{type, a->shape} : header_of(*a));
      next.operands.push_back({a->file, std::move(bytes)});
    }
    tensors.push_back(out);
    next.result_bytes = array_info{out.type, out.shape}.byte_count();
    const std::vector<lw::tensor_info> infos = infos_of(tensors, fold_ ? -fold_->step().axis : 0);
    next.job = {chain_, {infos.begin(), infos.end() - 1}, infos.back()};
    if (fold_) next.job.what = *fold_;
    std::visit([&](const auto& what) { require(lw::validate(what, next.job.in, next.job.out)); },
               next.job.what);
    value_ = result;
    fold_.reset();
    folded_axes_.clear();
    chain_ = {};
    operands_.clear();
  }

  const options& given_;
  std::span<const array_info> headers_;
  std::vector<step> steps_;
  array_view value_;  // what the chain starts from
  lw::descriptor chain_;
  std::vector<const argument*> operands_;
  std::optional<lw::fold_descriptor> fold_;  // that ends the chain
  data_type fold_type_{};                    // of its results, if more ops follow
  std::set<std::int64_t> folded_axes_;       // counted from the end
  indices shape_;                            // of the step's result
  data_type default_type_;
  bool gives_mask_ = false;
};

}  // namespace

plan make_plan(const options& given, const array_info& input, std::span<const array_info> headers) {
  planner steps{given, input, headers};
  for (const op_call& call : given.ops) steps.add(call);
  return steps.finish();
}

}  // namespace npy_tool
