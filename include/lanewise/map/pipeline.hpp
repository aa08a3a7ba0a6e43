// The kernel for an op and some formats: decode, op and encode, a block at a time.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../call/typed_arithmetic.hpp"
#include "../codecs/per_axis.hpp"
#include "../core/config.hpp"
#include "../lanes/exact_ints.hpp"
#include "../lanes/scalar.hpp"
#include "../ops/op.hpp"
#include "kernel.hpp"
#include "ports.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// V is the type of the values that the op sees.
template <class V, class Op, class Inputs, class Outputs>
struct pipeline;

template <class V, class Op, class... In, class... Out>
struct pipeline<V, Op, type_list<In...>, type_list<Out...>> {
  using B = typename V::backend;
  static constexpr int inputs = sizeof...(In);
  static constexpr int tensors = inputs + sizeof...(Out);
  static constexpr int operands =
      tensors + 2 * ((per_axis_format<In> + ...) + (per_axis_format<Out> + ...));

  // What scales_operand says at run time.
  static consteval int scales_of(std::size_t tensor) {
    constexpr bool has_scales[] = {per_axis_format<In>..., per_axis_format<Out>...};
    int index = tensors;
    for (std::size_t i = 0; i < tensor; ++i) index += has_scales[i] ? 2 : 0;
    return index;
  }

  // The kernel borrows the op and the formats. With Specialises, it has a second loop.
  template <bool Specialises = false>
  LANEWISE_FOLDS static constexpr kernel erased(const Op* op, const void* const* formats) {
    constexpr sparse_inputs sparse{constants, set_of({alternates_in_registers<In, B>...})};
    constexpr operand_set ones = set_of({plain_format<In>...}) | after_tensors(0x55555555U);
    constexpr bool has_two = Specialises && B::width > 1 && (constants & ~1U) != 0;
    return {&run<has_two>, op, formats, B::width, sparse, ones};
  }

 private:
  static constexpr operand_set set_of(const bool (&members)[sizeof...(In)]) {
    operand_set set = 0;
    for (int i = 0; i < inputs; ++i) set |= operand_set{members[i]} << i;
    return set;
  }

  static constexpr operand_set after_tensors(operand_set pattern) {
    return (pattern << tensors) & ((1U << operands) - 1);
  }

  // A lone input that is constant is rare, and not worth any code.
  template <class Format>
  static constexpr bool may_be_constant = inputs > 1 && spreads_in_registers<Format, B>;
  static constexpr operand_set constants = set_of({may_be_constant<In>...}) | after_tensors(~0U);

  // The general loop asks in every block how each operand lies. That would slow a short op in the
  // commonest broadcast, a tensor and some numbers for each of its rows, which has the second loop.
  template <bool ByRow, std::size_t Index, class Format>
  static constexpr row_kinds kinds_of{!may_be_constant<Format> || (ByRow && Index == 0)
                                          ? constancy::never
                                      : ByRow ? constancy::always
                                              : constancy::seldom,
                                      !ByRow && alternates_in_registers<Format, B>};

  template <bool HasTwoLoops>
  [[gnu::noinline, gnu::flatten]] static void run(const kernel& k, const pass& p) {
    [[maybe_unused]] const scope_of<B> scope;
    constexpr std::index_sequence_for<In...> from;
    constexpr std::index_sequence_for<Out...> to;
    if constexpr (HasTwoLoops) {
      if (p.sparse.constant == (constants & ~1U) && p.sparse.alternating == 0)
        return open<true>(k, p, from, to);
    }
    open<false>(k, p, from, to);
  }

  template <bool ByRow, std::size_t... From, std::size_t... To>
  LANEWISE_INLINE static void open(const kernel& k, const pass& p, std::index_sequence<From...>,
                                   std::index_sequence<To...>) {
    local<Op> op = *static_cast<const Op*>(k.op);
    loop<port<B, In, false, kinds_of<ByRow, From, In>, ByRow>...>(
        p, op, {k, p, From, scales_of(From)}...,
        port<B, Out, true, row_kinds{}, ByRow>{k, p, inputs + To, scales_of(inputs + To)}...);
  }

  template <class... InPort, class... OutPort>
  LANEWISE_INLINE static void loop(const pass& p, const Op& op, std::type_identity_t<InPort>... in,
                                   OutPort... out) {
    // A loop over single registers cannot afford to ask.
    const bool prefetches = can_stream<B> && B::registers > 1 && p.lookaheads != nullptr;
    const bool stream = B::registers > 1 && p.stream;
    each_block<B::width>(
        p,
        [&](std::int64_t column) LANEWISE_INLINE_LAMBDA {
          if (prefetches) [[unlikely]] {
            (in.row.template prefetch<B::width>(p, column), ...);
          }
          if constexpr (any_lanes<V>) {
            write(column, op(in.template read<V>(column)...), stream, out...);
          } else {
            write(column, op.evaluate(in.template read<V>(column)...), stream, out...);
          }
        },
        [&]() LANEWISE_INLINE_LAMBDA {
          (in.next_row(p), ...);
          (out.next_row(p), ...);
        });
  }

  template <class Result, class Port>
  LANEWISE_INLINE static void write(std::int64_t column, const Result& result, bool stream,
                                    const Port& out) {
    out.template write<V>(column, result, stream);
  }

  template <class Pair, class First, class Second>
  LANEWISE_INLINE static void write(std::int64_t column, const Pair& results, bool stream,
                                    const First& first, const Second& second) {
    first.template write<V>(column, results.first, stream);
    second.template write<V>(column, results.second, stream);
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
