// Chooses the stages of a job's composite.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../core/config.hpp"
#include "../lanes/one_register.hpp"
#include "../map/pipeline.hpp"
#include "composite.hpp"
#include "functor.hpp"
#include "job.hpp"
#include "kernels.hpp"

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

template <class B, class V>
class assembler {
 public:
  using slot = typename slot_format<V>::type;

  assembler(const job& work, composite<B>& result) noexcept : work_{work}, result_{result} {}

  // If a format is given, the output has that one, whatever the job says.
  template <class Output = void>
  void add_chain() noexcept {
    if (work_.link_count == 1 && work_.inputs <= 2 && add_fused(work_.links[0])) return;
    place value = decode(0, 0, work_.link_count == 0);
    for (int i = 0; i < work_.link_count; ++i) {
      const chain_link& link = work_.links[i];
      const place right = link.right == 0 ? value : decode(link.right, 1);
      const place to =
          i == work_.link_count - 1 ? result_place(work_.inputs, 0) : place::of_slot(0);
      const place third = link.inputs == 3 ? decode(link.right + 1, 2) : to;
      add_op(*op_kernel<B, V>(link), link, value, right, third, to);
      value = to;
    }
    if (work_.link_count == 0 && is_direct(0) && is_direct(1))
      add_conversion(kernel_of<V, identity_op, slot>, value, place::of_operand(1, 1));
    if constexpr (std::is_void_v<Output>) {
      encode(work_.inputs, value);
    } else {
      using last = pipeline<V, identity_op, type_list<slot>, type_list<Output>>;
      add_conversion(last::erased(&identity, nullptr), value, place::of_operand(work_.inputs, 0));
    }
  }

  // The composite borrows the functor.
  template <class Op>
  void add_functor(const Op& op) noexcept {
    if constexpr (any_lanes<V> ? !integers_only<Op> : integer_op<Op>) {
      place places[max_tensors];
      for (int i = 0; i < work_.count(); ++i)
        places[i] = i < work_.inputs ? decode(i, i) : result_place(i, i - work_.inputs);
      [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        (add_functor_if_it_takes(op, places, std::make_index_sequence<Index + 1>{}), ...);
      }(std::make_index_sequence<max_inputs>{});
      for (int i = work_.inputs; i < work_.count(); ++i) encode(i, places[i]);
    }
  }

 private:
  using stored = typename slot::storage;

  template <class Op, std::size_t... Index>
  void add_functor_if_it_takes(const Op& op, const place* places,
                               std::index_sequence<Index...> each) noexcept {
    using Reals = std::conditional_t<any_lanes<V>, V, floats<B>>;
    constexpr int inputs = sizeof...(Index);
    constexpr int outputs = outputs_for<Op, Reals>(decltype(each){});
    if constexpr (outputs != 0) {
      using Out = std::conditional_t<outputs == 1, type_list<slot>, type_list<slot, slot>>;
      if (work_.inputs != inputs) return;
      result_.add(pipeline<V, Op, type_list<repeated<slot, Index>...>, Out>::erased(&op, nullptr),
                  {}, inputs, outputs, places, inputs + outputs);
    }
  }

  void add_op(const kernel& k, const chain_link& link, place left, place right, place third,
              place to) noexcept {
    place places[] = {left, right, third, to};
    places[link.inputs] = to;
    result_.add(k, link.erased(), link.inputs, 1, places, link.inputs + 1);
  }

  // It says whether one kernel does the whole job.
  bool add_fused(const chain_link& link) noexcept {
    const job_tensor& in = work_.tensors[0];
    for (int i = 1; i < work_.count(); ++i) {
      if (work_.tensors[i].type != in.type || work_.tensors[i].scaled != in.scaled) return false;
    }
    const kernel* const k = fused_kernel<B, V>(link, in);
    if (k == nullptr) return false;
    add_op(*k, link, place::of_operand(0, 0), place::of_operand(1, 1), {},
           place::of_operand(work_.inputs, work_.inputs));
    return true;
  }

  // Whether a tensor holds values as a slot does, and so needs no converting.
  [[nodiscard]] bool is_direct(int tensor) const noexcept {
    const job_tensor& t = work_.tensors[tensor];
    return t.scaled == scheme::plain && visit_type(t.type, []<class T>(std::type_identity<T>) {
             return std::same_as<T, stored>;
           });
  }

  [[nodiscard]] place result_place(int tensor, int slot_index) const noexcept {
    return is_direct(tensor) ? place::of_operand(tensor, tensor) : place::of_slot(slot_index);
  }

  // The slot between the two stages of a conversion.
  [[nodiscard]] place between(int tensor) const noexcept {
    return place::of_slot(work_.inputs < work_.outputs ? work_.outputs : work_.inputs, tensor);
  }

  // Gives the place of an input's values. With `is_last`, that may be the output.
  place decode(int tensor, int slot_index, bool is_last = false) noexcept {
    const place from = place::of_operand(tensor, tensor);
    if (is_direct(tensor)) return from;
    const place to = is_last ? result_place(1, slot_index) : place::of_slot(slot_index);
    const conversion way = conversion_for<B, V, true>(work_.tensors[tensor]);
    if (way.narrow != nullptr) add_conversion(*way.narrow, from, between(tensor));
    add_conversion(*way.main, way.narrow != nullptr ? between(tensor) : from, to,
                   scales_of(tensor));
    return to;
  }

  void encode(int tensor, place value) noexcept {
    if (is_direct(tensor)) return;
    const place to = place::of_operand(tensor, tensor);
    const conversion way = conversion_for<B, V, false>(work_.tensors[tensor]);
    add_conversion(*way.main, value, way.narrow != nullptr ? between(tensor) : to,
                   scales_of(tensor));
    if (way.narrow != nullptr) add_conversion(*way.narrow, between(tensor), to);
  }

  // The operand that holds a tensor's scales, or 0 if it is not quantized per axis.
  [[nodiscard]] int scales_of(int tensor) const noexcept {
    if (work_.tensors[tensor].scaled != scheme::per_axis) return 0;
    int operand = work_.count();
    for (int i = 0; i < tensor; ++i) operand += work_.tensors[i].scaled == scheme::per_axis ? 2 : 0;
    return operand;
  }

  [[gnu::noinline]] void add_conversion(const kernel& k, place from, place to,
                                        int scales = 0) noexcept {
    const place places[] = {from, to, place::of_operand(scales, 0),
                            place::of_operand(scales + 1, 0)};
    result_.add(k, {}, 1, 1, places, scales != 0 ? 4 : 2);
  }

  const job& work_;
  composite<B>& result_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
