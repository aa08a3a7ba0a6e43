// Chooses the stages of a composite.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../core/config.hpp"
#include "../lanes/one_register.hpp"
#include "../map/pipeline.hpp"
#include "../map/staging.hpp"
#include "composite.hpp"
#include "functor.hpp"
#include "job.hpp"
#include "kernels.hpp"
#include "narrow_kernels.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Returns visit(std::type_identity<V>{}) for the values that a composite computes on. Integers of
// two limbs run as four, and a register at a time, to keep the code small.
template <class B, class Visit>
LANEWISE_INLINE auto visit_values(const arithmetic& how, const Visit& visit) {
  return visit_arithmetic<in_floats, in_doubles, in_integers(32), in_integers(max_exact_bits)>(
      how, [&]<arithmetic How>() {
        using Lanes = std::conditional_t<How.bits == max_exact_bits, one_register<B>, B>;
        return visit(std::type_identity<values_of<Lanes, How>>{});
      });
}

// The stage that watches a slot; see runtime/watch.hpp.
template <class V>
[[gnu::flatten]] void watch(const kernel& k, const pass& p) {
  using B = typename V::backend;
  for (std::int64_t i = 0; k.dry != nullptr && i < p.rows * p.columns; i += B::width) {
    const V x = limb_format<V>::read(p.at[0] + i * (max_exact_bits / 8));
    if (may_be_above(lanewise::select(x == V::limit(x.top()), ints<B>{1}, 0), 0))
      k.dry->found = saturated_in_chain;
  }
}

// What a composite is to do: all of an elementwise job, or one side of a fold. It borrows both.
struct elementwise_step {
  const job_tensor* tensors[max_tensors];  // the inputs, then the outputs
  int inputs;
  int outputs;
  const chain_link* links;
  int link_count;
  arithmetic how;
  std::uint32_t watched = 0;  // see links_to_watch

  [[nodiscard]] LANEWISE_FOLDS int count() const noexcept { return inputs + outputs; }

  static elementwise_step of(const job& work) noexcept {
    elementwise_step all{{},       work.inputs, work.outputs, work.links, work.link_count,
                         work.how, work.watched};
    for (int i = 0; i < work.count(); ++i) all.tensors[i] = &work.tensors[i];
    return all;
  }
};

template <class B, class V>
class assembler {
 public:
  using slot = typename slot_format<V>::type;

  assembler(const elementwise_step& step, composite& result) noexcept
      : step_{step}, result_{result} {
    result.value_size = sizeof(stored);
    for (std::int8_t& size : result.sizes) size = 4;  // as scales and zero points have
    for (int i = 0; i < step.count(); ++i) {
      result.sizes[i] = static_cast<std::int8_t>(step.tensors[i]->element_size);
      per_axis_ |= operand_set{step.tensors[i]->scaled == scheme::per_axis} << i;
    }
  }

  // If a format is given, the output has that one, whatever its tensor says.
  template <class Output = void>
  void add_chain() noexcept {
    if (std::is_void_v<Output> && add_narrow()) return;
    if (step_.link_count == 1 && step_.inputs <= 2 && add_fused()) return;
    stage_operand value = decode(0, 0, step_.link_count == 0);
    for (int i = 0; i < step_.link_count; ++i) {
      const chain_link& link = step_.links[i];
      stage_operand operands[4] = {value};
      if constexpr (std::same_as<slot, limb_format<V>>) {
        if (contains(step_.watched, i))
          add_stage({{V::backend::width}, &watch<V>, nullptr, nullptr, 0}, operands, 1, 0, i);
      }
      for (int next = 1; next < link.inputs; ++next)
        operands[next] = decode(link.right + next - 1, next);
      value = i == step_.link_count - 1 ? result_place(step_.inputs, 0) : in_slot(0);
      operands[link.inputs] = value;
      add_stage(*op_kernel<B, V>(link), operands, link.inputs, 1, i);
    }
    if (step_.link_count == 0 && is_direct(0) && is_direct(1))
      add_conversion(kernel_of<V, identity_op, slot>, value, in_operand(1), 1);
    if constexpr (std::is_void_v<Output>) {
      encode(step_.inputs, value);
    } else {
      using last = pipeline<V, identity_op, type_list<slot>, type_list<Output>>;
      add_conversion(last::erased(nullptr, nullptr), value, in_operand(step_.inputs), 0);
    }
    if (result_.count == 1 && step_.link_count == 1)
      add_register_loop<B, V>(step_.links[0], result_.traits);
  }

  // The composite borrows the functor.
  template <class Op>
  void add_functor(const Op& op) noexcept {
    if constexpr (any_lanes<V> ? !integers_only<Op> : integer_op<Op>) {
      result_.functor = __builtin_addressof(op);
      stage_operand operands[max_tensors];
      for (int i = 0; i < step_.count(); ++i)
        operands[i] = i < step_.inputs ? decode(i, i) : result_place(i, i - step_.inputs);
      [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        (add_functor_if_it_takes<Op>(operands, std::make_index_sequence<Index + 1>{}), ...);
      }(std::make_index_sequence<max_inputs>{});
      for (int i = step_.inputs; i < step_.count(); ++i) encode(i, operands[i]);
    }
  }

 private:
  using stored = typename slot::storage;

  template <class Op, std::size_t... Index>
  void add_functor_if_it_takes(const stage_operand* operands,
                               std::index_sequence<Index...> each) noexcept {
    using Reals = std::conditional_t<any_lanes<V>, V, floats<B>>;
    constexpr int inputs = sizeof...(Index);
    constexpr int outputs = outputs_for<Op, Reals>(decltype(each){});
    if constexpr (outputs != 0) {
      using Out = std::conditional_t<outputs == 1, type_list<slot>, type_list<slot, slot>>;
      if (step_.inputs != inputs) return;
      kernel k =
          pipeline<V, Op, type_list<repeated<slot, Index>...>, Out>::erased(nullptr, nullptr);
      // A pair of outputs is the stage's to store only if it has both.
      if (is_slot(operands[inputs]) || is_slot(operands[inputs + outputs - 1]))
        k.takes.alternating &= (1U << inputs) - 1;
      add_stage(k, operands, inputs, outputs, stage::no_link);
    }
  }

  // It says whether the whole chain runs on narrow lanes, as it does if no tensor needs converting.
  bool add_narrow() noexcept {
    if constexpr (B::width > 1) {
      const data_type type = step_.tensors[0]->type;
      const kernel* const k = narrow_kernel<B>(step_.how.narrow, type);
      const int last = step_.link_count - 1;
      if (k == nullptr || last < 0) return false;
      const bool writes_mask =
          step_.tensors[step_.inputs]->type == data_type::boolean && step_.links[last].gives_mask();
      for (int i = 0; i < step_.count() - (writes_mask ? 1 : 0); ++i) {
        if (step_.tensors[i]->type != type) return false;
      }
      for (int i = 0; i <= last; ++i) {
        if (step_.links[i].inputs == 3) return false;
      }
      const bool shrinks = writes_mask && step_.tensors[0]->element_size != 1;
      const stage_operand out = in_operand(step_.inputs);
      stage_operand value = in_operand(0);
      for (int i = 0; i <= last; ++i) {
        const chain_link& link = step_.links[i];
        const stage_operand operands[] = {value, link.inputs == 1 ? value : in_operand(link.right),
                                          i == last && !shrinks ? out : in_slot(0)};
        add_stage(*k, operands, 2, 1, i);
        value = operands[2];
      }
      if (shrinks) add_conversion(*narrow_to_bool<B>, value, out, 0);
      return true;
    }
    return false;
  }

  // It says whether one kernel does the whole step.
  bool add_fused() noexcept {
    const job_tensor& in = *step_.tensors[0];
    for (int i = 1; i < step_.count(); ++i) {
      if (step_.tensors[i]->type != in.type || step_.tensors[i]->scaled != in.scaled) return false;
    }
    const kernel* const k = fused_kernel<B, V>(step_.links[0], in);
    constexpr stage_operand operands[] = {0, 1, 2};
    if (k != nullptr) add_stage(*k, operands, step_.inputs, 1, 0);
    return k != nullptr;
  }

  // Whether a tensor holds values as a slot does, and so needs no converting.
  [[nodiscard]] bool is_direct(int tensor) const noexcept {
    const job_tensor& t = *step_.tensors[tensor];
    return t.scaled == scheme::plain && visit_type(t.type, []<class T>(std::type_identity<T>) {
             return std::same_as<T, stored>;
           });
  }

  [[nodiscard]] stage_operand result_place(int tensor, int slot_index) const noexcept {
    return is_direct(tensor) ? in_operand(tensor) : in_slot(slot_index);
  }

  // The slot between the two stages of a conversion.
  [[nodiscard]] stage_operand between() const noexcept {
    return in_slot(larger(step_.inputs, step_.outputs));
  }

  // Says where an input's values are. With `is_last`, that may be the output.
  stage_operand decode(int tensor, int slot_index, bool is_last = false) noexcept {
    const stage_operand from = in_operand(tensor);
    if (is_direct(tensor)) return from;
    const stage_operand to = is_last ? result_place(1, slot_index) : in_slot(slot_index);
    const conversion way = conversion_for<B, V, true>(*step_.tensors[tensor]);
    if (way.narrow != nullptr) add_conversion(*way.narrow, from, between(), tensor);
    add_conversion(*way.main, way.narrow != nullptr ? between() : from, to, tensor, true);
    return to;
  }

  void encode(int tensor, stage_operand value) noexcept {
    if (is_direct(tensor)) return;
    const stage_operand to = in_operand(tensor);
    const conversion way = conversion_for<B, V, false>(*step_.tensors[tensor]);
    add_conversion(*way.main, value, way.narrow != nullptr ? between() : to, tensor, true);
    if (way.narrow != nullptr) add_conversion(*way.narrow, between(), to, tensor);
  }

  // With `scales`, the stage applies the tensor's.
  [[gnu::noinline]] void add_conversion(const kernel& k, stage_operand from, stage_operand to,
                                        int tensor, bool scales = false) noexcept {
    const int first = scales_operand(per_axis_, step_.count(), tensor);
    const std::int8_t count = scales && contains(per_axis_, tensor) ? 4 : 2;
    result_.add(k, {nullptr,
                    {from, to, in_operand(first), in_operand(first + 1)},
                    count,
                    1,
                    1,
                    stage::no_link,
                    in_operand(tensor)});
  }

  [[gnu::noinline]] void add_stage(const kernel& k, const stage_operand* operands, int inputs,
                                   int outputs, int link) noexcept {
    const auto small = [](int n) { return static_cast<std::int8_t>(n); };
    stage next{nullptr, {}, small(inputs + outputs), small(inputs), small(outputs), small(link), 0};
    for (int i = 0; i < inputs + outputs; ++i) next.operands[i] = operands[i];
    result_.add(k, next);
  }

  const elementwise_step& step_;
  composite& result_;
  operand_set per_axis_ = 0;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
