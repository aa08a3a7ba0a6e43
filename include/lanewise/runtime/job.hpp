// A descriptor and two infos, checked and lowered. Every back end's workload starts from this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "../core/config.hpp"
#include "../core/quantization.hpp"
#include "../core/slicing.hpp"
#include "../core/status.hpp"
#include "../engine/overlap.hpp"
#include "../ops/op.hpp"
#include "descriptor.hpp"
#include "job_tensor.hpp"
#include "tensor_info.hpp"
#include "typed_op.hpp"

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
  for (const unary_descriptor& step : what.ops()) {
    if (!is_named(step.op, unary_op_names)) {
      return {errc::invalid_argument, "the op has the unknown value {}", static_cast<int>(step.op)};
    }
    if (step.parameter_count() != parameter_count(step.op)) {
      constexpr const char* counts[] = {"no parameters", "one parameter", "two parameters"};
      return {errc::invalid_argument, "{} takes {}", name_of(step.op),
              counts[parameter_count(step.op)]};
    }
  }
  return {};
}

// How elements get from the input to the output.
enum class method : std::uint8_t {
  copy,      // bit for bit; both sides are then scheme::plain
  logical,   // booleans: (in != 0) != rule.flip
  integers,  // exactly, by the rule
  floats,    // decoded to float32, through the steps, and encoded
  doubles,   // the same in float64
};

struct job {
  job_tensor in;  // with the slice applied
  job_tensor out;
  status error;  // unless this is ok, nothing else may be used
  method how = method::copy;
  sign_rule rule{};
  int step_count = 0;
  unary_descriptor steps[max_chain_length];  // identity and logical_not are left out

  job(const descriptor& what, const tensor_info& from, const tensor_info& to) noexcept
      : in{from, "input"}, out{to, "output"}, error{check_ops(what)} {
    error.update(in.where.error);
    error.update(out.where.error);
    if (error.ok()) error.update(slice(what));
    if (error.ok()) error.update(check_same_shape(in.where.extents, out.where.extents));
    if (error.ok() && elements() != 0) error.update(check_output_layout(out.where));
    if (error.ok()) error.update(choose_method(what.ops()));
  }

  [[nodiscard]] std::int64_t elements() const noexcept { return out.where.elements; }

  // Read plus written.
  [[nodiscard]] std::uint64_t bytes_moved() const noexcept {
    return static_cast<std::uint64_t>(elements()) *
           static_cast<std::uint64_t>(in.element_size + out.element_size);
  }

  // `distance` is the address of the output's buffer less that of the input's.
  status check_overlap(std::int64_t distance) const noexcept {
    if (elements() == 0 || are_apart(distance)) return {};
    return detail::check_overlap(
        in.where, in.element_size, out.where, out.element_size,
        distance + out.offset * out.element_size - in.offset * in.element_size);
  }

  // A quick test that most calls pass, and after which check_buffers would find nothing.
  [[nodiscard]] LANEWISE_FOLDS bool plainly_accepts(std::span<const std::byte> from,
                                                    std::span<std::byte> to) const noexcept {
    return in.fits(from.data(), from.size()) && out.fits(to.data(), to.size()) &&
           are_apart(distance_between(from.data(), to.data()));
  }

  // All that can be wrong with two buffers in host memory.
  status check_buffers(std::span<const std::byte> from, std::span<std::byte> to) const noexcept {
    if (const status s = in.check_buffer(from.data(), from.size()); !s.ok()) return s;
    if (const status s = out.check_buffer(to.data(), to.size()); !s.ok()) return s;
    return check_overlap(distance_between(from.data(), to.data()));
  }

 private:
  [[nodiscard]] LANEWISE_FOLDS bool are_apart(std::int64_t distance) const noexcept {
    return distance >= in.buffer_bytes || distance <= -out.buffer_bytes;
  }

  status slice(const descriptor& what) noexcept {
    if (what.slice() == nullptr && what.range_slice() == nullptr) return {};
    window kept{in.where.extents};
    const status s = resolve(in.where.extents, what, kept);
    if (s.ok()) in.narrow(kept);
    return s;
  }

  status choose_method(std::span<const unary_descriptor> ops) noexcept {
    if (ops.empty() && in.type == out.type &&
        (elements() == 0 || same_scaling({in.whole, in.channels_or_null()},
                                         {out.whole, out.channels_or_null()}, out.where.extents))) {
      in.scaled = out.scaled = scheme::plain;
      return {};
    }
    const bool logical = in.type == data_type::boolean;
    if (logical != (out.type == data_type::boolean)) {
      return unsupported(ops.empty() ? "conversion" : name_of(ops[0].op));
    }
    bool exact = is_integer(in.type) && is_integer(out.type) && in.scaled == scheme::plain &&
                 out.scaled == scheme::plain;
    for (const unary_descriptor& step : ops) {
      if (step.op == unary_op::identity) continue;
      if (logical != (step.op == unary_op::logical_not)) return unsupported(name_of(step.op));
      if (logical) {
        how = method::logical;
        rule.flip = !rule.flip;
        continue;
      }
      steps[step_count++] = step;
      exact = exact && visit_op(step, [&]<class Op>(const Op&) {
                if constexpr (exact_on_integers<Op>) rule = rule.then(Op::on_integers);
                return exact_on_integers<Op>;
              });
    }
    if (logical) return {};
    const bool wide = in.type == data_type::float64 || out.type == data_type::float64;
    how = exact ? method::integers : wide ? method::doubles : method::floats;
    status s = in.check_scales();
    s.update(out.check_scales());
    return s;
  }

  status unsupported(const char* op) const noexcept {
    return {errc::unsupported, "{} is not supported from {} to {}", op, name_of(in.type),
            name_of(out.type)};
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
