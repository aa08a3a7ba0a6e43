// A call whose ops and types are run-time values, checked and lowered. It owns its layouts, and
// every back end's workload starts from one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>

#include "../call/arithmetic.hpp"
#include "../call/call.hpp"
#include "../call/stored_bits.hpp"
#include "../core/config.hpp"
#include "../core/quantization.hpp"
#include "../core/slicing.hpp"
#include "../core/status.hpp"
#include "../ops/op.hpp"
#include "../reduce/checks.hpp"
#include "descriptor.hpp"
#include "fold_descriptor.hpp"
#include "functor.hpp"
#include "job_tensor.hpp"
#include "list_of.hpp"
#include "tensor_info.hpp"
#include "typed_op.hpp"
#include "watch.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline status resolve(const shape& extents, const descriptor& what, window& kept) noexcept {
  if (const slice_descriptor* const s = what.slice())
    return resolve(extents, s->begin, s->size, kept);
  if (const range_slice_descriptor* const s = what.range_slice())
    return resolve(extents, s->ranges, s->count, kept);
  return {};
}

inline status check_ops(const descriptor& what) noexcept {
  if (what.length() > max_chain_length) {
    return {errc::invalid_argument, "a chain of {} ops is above the limit of {}", what.length(),
            max_chain_length};
  }
  for (int i = 0; i < what.length(); ++i) {
    const unary_descriptor& given = what.ops()[static_cast<std::size_t>(i)];
    const binary_op* const binary = what.binary(i);
    if (binary != nullptr ? !is_named(*binary, binary_op_names)
                          : !is_named(given.op, unary_op_names)) {
      return {errc::invalid_argument, "the op has the unknown value {}",
              binary != nullptr ? static_cast<int>(*binary) : static_cast<int>(given.op)};
    }
    if (given.parameter_count() != parameter_count(given.op)) {
      constexpr const char* counts[] = {"no parameters", "one parameter", "two parameters"};
      return {errc::invalid_argument, "{} takes {}", name_of(given.op),
              counts[parameter_count(given.op)]};
    }
  }
  return {};
}

// Without a functor, the inputs must be the descriptor's own.
inline status check_counts(const descriptor& what, std::size_t inputs, std::size_t outputs,
                           const functor_facts* functor) noexcept {
  const auto chained = static_cast<std::size_t>(what.inputs());
  if (inputs > max_inputs || chained > max_inputs) {
    return {errc::invalid_argument, "{} inputs are above the limit of {}",
            inputs > chained ? inputs : chained, max_inputs};
  }
  if (functor == nullptr ? inputs != chained : inputs < chained) {
    return {errc::invalid_argument, "the descriptor takes {} input{}, and was given {}", chained,
            chained == 1 ? "" : "s", inputs};
  }
  const int results = functor == nullptr ? 1 : functor->outputs_on_floats[inputs - chained];
  if (results == 0) {
    return {errc::invalid_argument, "the functor does not take {} input{}", inputs - chained + 1,
            inputs == chained ? "" : "s"};
  }
  if (outputs == static_cast<std::size_t>(results)) return {};
  return {errc::invalid_argument, "the op has {} output{}, and was given {}", results,
          results == 1 ? "" : "s", outputs};
}

inline status check_fold(const fold_descriptor& what, std::size_t inputs) noexcept {
  const fold_step& step = what.step();
  if (step.reduces && !is_named(step.reduction, reduce_op_names)) {
    return {errc::invalid_argument, "the reduction has the unknown value {}",
            static_cast<int>(step.reduction)};
  }
  if (!step.reduces && !is_norm(step.row) && !is_finite_as_float(step.parameter)) {
    return {errc::invalid_argument, "the beta of {} is {}: it must be finite", name_of(step.row),
            static_cast<float>(step.parameter)};
  }
  const auto wanted = static_cast<std::size_t>(what.inputs());
  if (wanted > max_inputs)
    return {errc::invalid_argument, "{} inputs are above the limit of {}", wanted, max_inputs};
  if (inputs == wanted) return {};
  return {errc::invalid_argument, "the descriptor takes {} input{}, and was given {}", wanted,
          wanted == 1 ? "" : "s", inputs};
}

// The chain starts from the first input, and each binary op in it takes the next. A functor, if
// there is one, takes the chain's result and the inputs that are left. So does a fold.
struct job {
  status error;  // unless this is ok, nothing else may be used
  int inputs = 0;
  int outputs = 0;
  arithmetic how{lane_kind::none, 0};
  int link_count = 0;
  int chained_inputs = 0;
  bool folds = false;  // whether it ends in a fold_step; only then are the next three used
  fold_step fold{};
  folding folded;
  int value_bits = 0;         // that the chain's results need, or 0 if they are no integers
  std::uint32_t watched = 0;  // see links_to_watch
  union {
    job_tensor tensors[max_tensors];  // the inputs, the first with its slice, then the outputs
  };
  union {
    chain_link links[max_chain_length];  // identity is left out
  };

  job(const descriptor& what, list_of<tensor_info> in, list_of<tensor_info> out,
      const functor_facts* functor = nullptr) noexcept
      : error{check_ops(what)} {
    error.update(check_counts(what, in.size(), out.size(), functor));
    if (error.ok()) error.update(lower(what, in, out));
    if (error.ok()) error.update(check_layouts(lowered{*this}));
    if (error.ok()) error.update(link(what));
    if (!error.ok() || (functor == nullptr && become_copy(what))) return;
    read_where_as_bits();
    if (functor == nullptr) order_by_stored_integers();
    error.update(choose(functor, ending::stored));
    error.update(check_scales(lowered{*this}));
  }

  // There is one output.
  job(const fold_descriptor& what, list_of<tensor_info> in, list_of<tensor_info> out) noexcept
      : error{check_ops(what.first())}, folds{true}, fold{what.step()} {
    error.update(check_fold(what, in.size()));
    if (out.size() != 1) error.update(check_counts({}, 1, out.size(), nullptr));
    if (error.ok()) error.update(lower(what.first(), in, out));
    if (!error.ok()) return;
    const job_tensor& result = tensors[inputs];
    const int index_bits = result.type == data_type::boolean ? 0 : result.facts().integer_bits;
    error.update(fold.reduces
                     ? check_reduction(lowered{*this}, fold.reduction, index_bits, folded)
                     : check_rows(lowered{*this}, fold.row, fold.axis, fold.parameter, folded));
    if (error.ok()) error.update(link(what.first()));
    if (!error.ok()) return;
    error.update(choose(nullptr, fold.reduces ? ending_of(fold.reduction) : ending::rescaled));
    error.update(check_scales(lowered{*this}));
  }

  // The job as a call, which borrows it.
  class lowered : public call {
   public:
    explicit lowered(const job& work) noexcept : call{own_, work.inputs, work.outputs} {
      for (int i = 0; i < work.count(); ++i) own_[i] = work.tensors[i].lowered();
    }
    lowered(const lowered&) = delete;
    lowered& operator=(const lowered&) = delete;
    ~lowered() = default;

   private:
    tensor own_[max_tensors];
  };

  [[nodiscard]] LANEWISE_FOLDS int count() const noexcept { return inputs + outputs; }
  [[nodiscard]] LANEWISE_FOLDS std::int64_t elements() const noexcept {
    return tensors[inputs].where.elements;
  }

  // The bytes read and written to make so many of the results. For a fold, `results` must be all
  // of them.
  [[nodiscard]] std::uint64_t bytes_moved(std::int64_t results) const noexcept {
    std::uint64_t bytes = 0;
    for (int i = 0; i < count() && results != 0; ++i) {
      const std::int64_t own = tensors[i].where.elements;
      bytes +=
          static_cast<std::uint64_t>(results == elements() ? own : results / (elements() / own)) *
          static_cast<std::uint64_t>(tensors[i].element_size);
    }
    return bytes;
  }

  [[nodiscard]] LANEWISE_FOLDS status check_buffer_counts(std::size_t in,
                                                          std::size_t out) const noexcept {
    if (in == static_cast<std::size_t>(inputs) && out == static_cast<std::size_t>(outputs))
      return {};
    const bool of_inputs = in != static_cast<std::size_t>(inputs);
    return {errc::invalid_argument, "{} {} buffers were given, and the workload takes {}",
            of_inputs ? in : out, of_inputs ? "input" : "output", of_inputs ? inputs : outputs};
  }

  // All that can be wrong with buffers in host memory. If nothing is, `starts` gets the address of
  // each tensor's element whose indices are all 0.
  LANEWISE_FOLDS status check_buffers(list_of<std::span<const std::byte>> in,
                                      list_of<std::span<std::byte>> out,
                                      std::byte** starts) const noexcept {
    if (const status s = check_buffer_counts(in.size(), out.size()); !s.ok()) return s;
    bool apart = true;
    for (int i = 0; i < count(); ++i) {
      const job_tensor& t = tensors[i];
      const std::span<const std::byte> buffer = i < inputs ? in[i] : out[i - inputs];
      if (!t.fits(buffer.data(), buffer.size())) [[unlikely]] {
        if (const status s = t.check_buffer(buffer.data(), buffer.size()); !s.ok()) return s;
      }
      starts[i] = const_cast<std::byte*>(buffer.data());
      for (int other = 0; other < i && i >= inputs; ++other) {
        apart &= are_apart(distance_between(starts[other], starts[i]), tensors[other].buffer_bytes,
                           t.buffer_bytes);
      }
    }
    if (elements() == 0) return {};
    for (int i = 0; i < count(); ++i) starts[i] += tensors[i].first_byte();
    if (!tensors[inputs].is_aligned(starts[inputs]) ||
        !tensors[count() - 1].is_aligned(starts[count() - 1])) {
      return check_alignment(lowered{*this}, starts);
    }
    if (apart) return {};
    return fold.reduces ? check_folded_overlaps(lowered{*this}, folded, starts)
                        : check_overlaps(lowered{*this}, starts);
  }

 private:
  status lower(const descriptor& what, list_of<tensor_info> in, list_of<tensor_info> out) noexcept {
    inputs = static_cast<int>(in.size());
    outputs = static_cast<int>(out.size());
    status s;
    for (int i = 0; i < count(); ++i) {
      new (&tensors[i])
          job_tensor{i < inputs ? in[i] : out[i - inputs], tensor_name(i, inputs, outputs)};
      s.update(tensors[i].where.error);
    }
    return s.ok() ? slice(what) : s;
  }

  status slice(const descriptor& what) noexcept {
    if (what.slice() == nullptr && what.range_slice() == nullptr) return {};
    window kept{tensors[0].where.extents};
    const status s = resolve(tensors[0].where.extents, what, kept);
    if (s.ok()) tensors[0].narrow(kept);
    return s;
  }

  status link(const descriptor& what) noexcept {
    chained_inputs = 1;
    bool is_boolean = tensors[0].type == data_type::boolean;  // the value so far
    for (int i = 0; i < what.length(); ++i) {
      const unary_descriptor& unary = what.ops()[static_cast<std::size_t>(i)];
      const binary_op* const binary = what.binary(i);
      const int taken = what.is_where(i) ? 3 : binary != nullptr ? 2 : 1;
      if (taken == 1 && unary.op == unary_op::identity) continue;
      if (unary.op == unary_op::logical_not && !is_boolean) {
        return {errc::unsupported, "logical_not is not supported on {}: it takes booleans",
                link_count == 0 ? name_of(tensors[0].type) : "the numbers of the op before it"};
      }
      const auto which = binary != nullptr ? static_cast<std::int32_t>(*binary)
                                           : static_cast<std::int32_t>(unary.op);
      const chain_link& added =
          *new (&links[link_count++]) chain_link{which, unary, taken, chained_inputs};
      chained_inputs += taken - 1;
      is_boolean = added.gives_mask();
    }
    return {};
  }

  // With no ops, elements that mean the same on both sides are copied bit for bit. So are booleans
  // through identity.
  bool become_copy(const descriptor& what) noexcept {
    job_tensor& in = tensors[0];
    job_tensor& out = tensors[1];
    const int ops = in.type == data_type::boolean ? link_count : what.length();
    if (ops != 0 || in.type != out.type ||
        (elements() != 0 &&
         !same_scaling({in.whole, in.lowered().channels}, {out.whole, out.lowered().channels},
                       out.where.extents))) {
      return false;
    }
    in.scaled = out.scaled = scheme::plain;
    return true;
  }

  // These two are what on_stored_bits does for a typed call.
  void order_by_stored_integers() noexcept {
    if (link_count != 1 || count() != 3) return;
    const bool compares = links[0].gives_mask();
    if (compares ? tensors[2].facts().integer_bits == 0
                 : !links[0].is(binary_op::minimum) && !links[0].is(binary_op::maximum)) {
      return;
    }
    const job_tensor& first = tensors[0];
    const int ordered = compares ? 2 : 3;
    for (int i = 0; i < ordered; ++i) {
      const job_tensor& t = tensors[i];
      if (t.type != first.type || t.element_size > 2 || t.scaled != scheme::per_tensor ||
          !orders_as(t.whole, first.whole, t.lowered().limits)) {
        return;
      }
    }
    for (int i = 0; i < ordered; ++i) tensors[i].scaled = scheme::plain;
  }

  void read_where_as_bits() noexcept {
    job_tensor& mask = tensors[0];
    if (link_count != 1 || links[0].inputs != 3 || count() != 4) return;
    if (mask.scaled == scheme::per_axis || mask.type == data_type::float8_e8m0) return;
    if (mask.scaled == scheme::per_tensor &&
        !check_quantization(mask.whole, mask.lowered().limits, "").ok())
      return;
    const job_tensor& out = tensors[3];
    const auto agrees = [&](const job_tensor& t) {
      return t.type == out.type && t.scaled == out.scaled && t.scaled != scheme::per_axis &&
             same_scaling({t.whole, nullptr}, {out.whole, nullptr}, {});
    };
    const bool has_integers =
        (tensors[1].facts() | tensors[2].facts() | out.facts()).integer_bits != 0;
    if (!has_integers && !(agrees(tensors[1]) && agrees(tensors[2]))) return;
    const where_op op = visit_type(mask.type, [&]<class T>(std::type_identity<T>) {
      if constexpr (narrow_integer<T>) {
        if (mask.scaled == scheme::per_tensor) return where_on_bits(quantized<T>{mask.whole});
      }
      if constexpr (has_stored_zeros<plain<T>>) return where_on_bits(plain<T>{});
      return where_op{};
    });
    write_element(links[0].op.object, op);
    for (int i = 0; i < count(); ++i) tensors[i].read_as_bits();
  }

  [[nodiscard]] format_facts facts_of_tensors(int first, int end) const noexcept {
    format_facts all = tensors[first].facts();
    for (int i = first + 1; i < end; ++i) all = all | tensors[i].facts();
    return all;
  }

  status choose(const functor_facts* functor, ending end) noexcept {
    const format_facts in = facts_of_tensors(0, inputs);
    op_facts op{needs_of_inputs(in.integer_bits), false, true, link_count == 0};
    op.narrow = narrow_needs_of_inputs(in.integer_bits);
    bool is_bitwise = functor != nullptr && functor->is_bitwise;
    for (int i = 0; i < link_count; ++i) {
      links[i].visit([&](const auto& link) {
        op.needs = needs_after(link, op.needs);
        op.narrow = needs_after(link, op.narrow);
      });
      op.gives_mask = links[i].gives_mask();
      is_bitwise |= links[i].is_bitwise();
    }
    if (functor != nullptr) {
      const int form = inputs - chained_inputs;
      op = {functor->needs_after(functor->op, op.needs), functor->gives_mask[form],
            functor->outputs_on_doubles[form] == outputs,
            op.only_converts && functor->only_converts};
    }
    value_bits = op.needs.result;
    how = choose_arithmetic(in, facts_of_tensors(inputs, count()), op, end);
    if (how.kind == lane_kind::integers)
      watched = links_to_watch(links, link_count, in.integer_bits);
    if (watched != 0 && folds) return cannot_watch;
    if (is_bitwise && how.kind != lane_kind::integers) return {errc::unsupported, bitwise_refusal};
    if (how.kind != lane_kind::doubles || op.takes_doubles) return {};
    return {errc::unsupported, "the functor does not take float64 lanes"};
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
