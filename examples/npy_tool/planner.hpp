#pragma once

// What make_plan keeps while it goes through the ops. Failures throw std::runtime_error.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "array_view.hpp"
#include "plan.hpp"

namespace npy_tool {

namespace lw = lanewise;
using lw::data_type;

// As a number from the end, so that it is the same in arrays that are broadcast together.
std::int64_t axis_of(const op_call& call, const number& given, const indices& shape);

// These two name the op if they fail.
indices broadcast_for(const op_call& call, const indices& a, const indices& b);
void check_argument_count(const op_call& call, std::size_t least, std::size_t most);

// An array that a step reads, and where its bytes are.
struct step_input {
  array_view view;
  source from;
};

// Gathers elementwise ops into chains, each of which becomes a step. Any other op is an `ending`:
// its step is made once it is known where the result goes, into the saved array or on to more ops.
class planner {
 public:
  planner(const options& given, const array_info& input, std::span<const array_info> headers);
  void add(const op_call& call);
  plan finish();

 private:
  // Operands

  [[nodiscard]] const array_info& header_of(const argument& a) const;
  [[nodiscard]] step_input operand(const argument& a, bool beside_integers, bool in_doubles) const;
  [[nodiscard]] bool has_whole_operands(const op_call& call) const;
  void add_operand(const op_call& call, const argument& a);
  // The chain's inputs, without those that are numbers.
  [[nodiscard]] std::vector<array_view> input_arrays() const;
  // The axis that an argument names, from the end. Without that argument, it is the last.
  [[nodiscard]] std::int64_t axis_at(const op_call& call, std::size_t place) const;

  // The types of results

  [[nodiscard]] data_type real_type() const;
  [[nodiscard]] data_type whole_type() const;
  // One that loses nothing of the chain's results.
  [[nodiscard]] data_type chain_type() const;
  // The results are of `exact_type`, or else fractions.
  void set_result_type(std::optional<data_type> exact_type);
  // The results are some of the chain's own.
  void keep_result_type();

  // Steps

  [[nodiscard]] std::vector<step_input> chain_inputs(bool output_needs_doubles) const;
  void add_fold_step(const lw::fold_descriptor& fold, const array_view& out,
                     std::int64_t last_kept);
  // The last few axes stay even if the rank is too high: see infos_of.
  step& add_step(const decltype(request::what)& what, const std::vector<step_input>& inputs,
                 const std::vector<array_view>& outputs, std::int64_t last_kept);
  void end_chain();
  void end_step(const array_view& result);

  // Elementwise ops, in plan_values.cpp

  void add_elementwise(const op_call& call);
  // The condition becomes booleans first, so that its type has no say in the arithmetic.
  void add_where(const op_call& call);
  // A file's type counts for more than that of numbers, as in NumPy.
  [[nodiscard]] data_type picked_type(const argument& a, const argument& b) const;

  // Reductions, softmax and the norms, which take the chain with them; also in plan_values.cpp

  void add_reduction(lw::reduce_op how, const op_call& call);
  void add_rows(lw::row_op how, const op_call& call);

  // Indices and order, in plan_indices.cpp

  // They have the value's rank. A number or a flat list lies along the axis.
  [[nodiscard]] step_input indices_of(const op_call& call, std::int64_t axis) const;
  void add_gather(const op_call& call);
  // A gather from the table, with the value so far as its indices.
  void add_lookup(const op_call& call);
  // The chain writes the output, and the scatter then overwrites some of it.
  void add_scatter(const op_call& call);
  void add_top_k(const op_call& call);
  void add_cumsum(const op_call& call);
  // Only the shape of the value so far counts.
  void add_iota(const op_call& call);

  const options& given_;
  std::span<const array_info> headers_;
  std::vector<step> steps_;
  array_view value_;  // what the chain starts from
  lw::descriptor chain_;
  std::vector<const argument*> operands_;
  std::function<void(const array_view& result)> ending_;  // adds the steps of an ending
  data_type ending_type_{};                               // of its results, if more ops follow
  indices shape_;                                         // of the result so far
  data_type default_type_;
  bool is_whole_;  // the chain's results are integers
  bool gives_mask_ = false;
  bool has_bit_op_ = false;  // so the chain must stay within plain integers
};

}  // namespace npy_tool
