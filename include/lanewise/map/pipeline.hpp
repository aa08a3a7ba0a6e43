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
#include "../lanes/one_register.hpp"
#include "../ops/chain.hpp"
#include "../ops/op.hpp"
#include "kernel.hpp"
#include "ports.hpp"
#include "register_loop.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// One loop would do for every pass, but it asks in each block how each operand lies, which slows a
// short op. So a kernel may also have loops for the commonest cases.
enum class loop_kind : std::uint8_t {
  general,     // the only one that prefetches and streams
  by_row,      // a tensor, and one number for each of its rows from every other input
  contiguous,  // no operand is sparse
};

// V is the type of the values that the op sees.
template <class V, class Op, class Inputs, class Outputs>
struct pipeline;

template <class V, class Op, class... In, class... Out>
struct pipeline<V, Op, type_list<In...>, type_list<Out...>> {
  using B = typename V::backend;
  static constexpr int inputs = sizeof...(In);
  static constexpr int tensors = inputs + sizeof...(Out);
  static constexpr operand_set per_axis = set_of({per_axis_format<In>..., per_axis_format<Out>...});
  static constexpr int operands = scales_operand(per_axis, tensors, tensors);

  // The operand that holds a tensor's scales.
  static consteval int scales_of(std::size_t tensor) {
    return scales_operand(per_axis, tensors, static_cast<int>(tensor));
  }

  // The kernel borrows the op and the formats. With Specialises, it has all the loops that may pay.
  template <bool Specialises = false>
  LANEWISE_FOLDS static constexpr kernel erased(const Op* op, const void* const* formats) {
    if constexpr (has_row_loop<Specialises> || has_contiguous_loop<Specialises>) {
      return {traits<Specialises>, &run<Specialises>, op, formats, usual_room<B>};
    } else {
      return {traits<Specialises>, &run_loop<loop_kind::general>, op, formats, usual_room<B>};
    }
  }

 private:
  template <class, class, class, class>
  friend struct pipeline;

  template <std::size_t Index, class... Format>
  using format_at_place = std::remove_cvref_t<decltype(nth<Index>(std::declval<Format&>()...))>;

  static constexpr bool is_long = requires { requires Op::is_long; };
  // Those with an integer meaning, bar pow, are a few instructions.
  static constexpr bool is_short = integer_op<Op> && !is_long;
  // A kernel that waits for memory gains by storing past the cache, on every CPU.
  static constexpr bool streams = [] {
    if constexpr (can_stream<B>) {
      return is_short || requires { requires Op::is_light; } ||
             (B::register_bytes == 64 && library_op<Op> && !is_long);
    }
    return false;
  }();
  static constexpr bool is_by_register = B::width > 1 && B::registers == 1 && !has_narrow_lanes<B>;
  static constexpr operand_set scales = (1U << operands) - (1U << tensors);

  // A lone input that is constant is rare, and not worth any code.
  template <class Format>
  static constexpr bool may_be_constant = inputs > 1 && (is_by_register && any_lanes<V>
                                                             ? spreads<Format, B>
                                                             : spreads_in_registers<Format, B>);
  static constexpr operand_set constants = set_of({may_be_constant<In>...}) | scales;
  static constexpr operand_set row_constants = (set_of({spreads<In, B>...}) | scales) & ~1U;

  static constexpr bool pairs_inputs = [] {
    if constexpr (inputs > 1) {
      using First = format_at_place<0, In...>;
      return std::same_as<First, format_at_place<1, In...>> && alternates_in_registers<First, B> &&
             moves_pairs<sizeof(typename First::storage), B>;
    }
    return false;
  }();
  // No power of two, if the sizes differ.
  static constexpr std::size_t out_size = (sizeof(typename Out::storage) | ...);
  static constexpr bool pairs_outputs = sizeof...(Out) == 2 && moves_pairs<out_size, B>;

  static constexpr operand_set paired_outputs = pairs_outputs ? 3U << inputs : 0;
  static constexpr sparse_operands takes{
      constants, set_of({alternates_in_registers<In, B>...}) | paired_outputs};
  static constexpr bool takes_partial = is_by_register && std::same_as<V, floats<B>> &&
                                        (std::same_as<In, plain<float>> && ...) &&
                                        (std::same_as<Out, plain<float>> && ...);

  template <bool Specialises>
  static constexpr bool has_row_loop =
      Specialises && !is_long && B::width > 1 && row_constants != 0;
  template <bool Specialises>
  static constexpr bool has_contiguous_loop = Specialises &&
                                              (can_stream<B> ? is_short : !is_long) &&
                                              B::width > 1 && takes.both() != 0;

  template <bool Specialises>
  static consteval kernel_traits find_traits() {
    // A scale is a float, and the zero point after it is not.
    kernel_traits k{B::width,
                    takes,
                    has_row_loop<Specialises> ? row_constants : 0,
                    set_of({plain_format<In>...}) | (scales & 0x55555555U << tensors),
                    takes_partial,
                    streams};
    if constexpr (Specialises && B::registers > 1 && std::same_as<V, floats<B>> &&
                  !has_narrow_lanes<B>) {
      constexpr bool is_all_floats =
          (std::same_as<In, plain<float>> && ...) && (std::same_as<Out, plain<float>> && ...);
      constexpr bool moves_registers = widens_by_register<B> && (loads_by_register<In, B> && ...) &&
                                       (stores_by_register<Out, B> && ...);
      if constexpr (!has_library_ops_only<Op>) {
        if constexpr (moves_registers && inputs > 1 && per_axis == 0 &&
                      sizeof(typename format_at_place<0, In...>::storage) == 1) {
          using loop = register_loop<V, Op, type_list<In...>, type_list<Out...>>;
          k.run_by_register = &loop::run;
          k.by_register = &loop::traits;
          k.register_rows = loop::longest_row + 1;
        }
      } else if constexpr (is_all_floats || (moves_registers && is_short)) {
        using narrow = pipeline<floats<one_register<B>>, Op, type_list<In...>, type_list<Out...>>;
        k.run_by_register = &narrow::template run<is_short>;
        k.by_register = &narrow::template traits<is_short>;
        // A short op is bound by its stores, of which an overlapping block repeats up to four.
        k.register_rows = B::width * (is_short && widens_by_register<B> ? 8 : 1);
      }
    }
    return k;
  }

  template <bool Specialises>
  static constexpr kernel_traits traits = find_traits<Specialises>();

  template <bool Specialises>
  static void run(const kernel& k, const pass& p) {
    [[maybe_unused]] const bool is_large = can_stream<B> && (p.lookaheads != nullptr || p.stream);
    if constexpr (has_contiguous_loop<Specialises>) {
      if (p.sparse.both() == 0 && !is_large) return run_loop<loop_kind::contiguous>(k, p);
    }
    if constexpr (has_row_loop<Specialises>) {
      if (p.sparse.constant == row_constants && (p.sparse.alternating & ~paired_outputs) == 0 &&
          (!is_large || (row_constants & ~constants) != 0))
        return run_loop<loop_kind::by_row>(k, p);
    }
    run_loop<loop_kind::general>(k, p);
  }

  template <loop_kind Loop>
  [[gnu::noinline, gnu::flatten]] static void run_loop(const kernel& k, const pass& p) {
    [[maybe_unused]] const scope_of<B> scope;
    open<Loop>(k, p, std::index_sequence_for<In...>{}, std::index_sequence_for<Out...>{});
  }

  template <loop_kind Loop, std::size_t Index, class Format>
  static constexpr row_kinds kinds_of =
      Loop == loop_kind::general
          ? row_kinds{may_be_constant<Format> ? constancy::seldom : constancy::never,
                      alternates_in_registers<Format, B>}
          : row_kinds{Loop == loop_kind::by_row && contains(row_constants, Index)
                          ? constancy::always
                          : constancy::never};

  template <loop_kind Loop, std::size_t... From, std::size_t... To>
  LANEWISE_INLINE static void open(const kernel& k, const pass& p, std::index_sequence<From...>,
                                   std::index_sequence<To...>) {
    constexpr bool by_row = Loop == loop_kind::by_row;
    constexpr row_kinds out_kinds{constancy::never, Loop != loop_kind::contiguous && pairs_outputs};
    local<Op> op = *static_cast<const Op*>(k.op);
    loop<Loop, port<B, In, false, kinds_of<Loop, From, In>, by_row>...>(
        p, op, {k, p, From, scales_of(From)}...,
        port<B, Out, true, out_kinds, by_row>{k, p, inputs + To, scales_of(inputs + To)}...);
  }

  template <loop_kind Loop, class... InPort, class... OutPort>
  LANEWISE_INLINE static void loop(const pass& p, const Op& op, std::type_identity_t<InPort>... in,
                                   OutPort... out) {
    // A loop over single registers has no time to test for prefetching or streaming.
    constexpr bool may_be_large = can_stream<B> && !is_by_register && Loop == loop_kind::general;
    const bool prefetches = may_be_large && p.lookaheads != nullptr;
    const bool stream = may_be_large && p.stream;
    constexpr bool may_pair = Loop == loop_kind::general && pairs_inputs;
    bool is_pair = false;
    if constexpr (may_pair) is_pair = nth<0>(in...).row.pairs_with(nth<1>(in...).row, p);

    const auto compute = [&](const auto&... x) LANEWISE_INLINE_LAMBDA {
      if constexpr (any_lanes<V>) {
        return op(x...);
      } else {
        return op.evaluate(x...);
      }
    };
    const auto step = [&](std::int64_t place) LANEWISE_INLINE_LAMBDA {
      const std::int64_t column = advances_addresses<B> ? 0 : place;
      if (prefetches) [[unlikely]] {
        (in.row.template prefetch<B::width>(p, column), ...);
      }
      if constexpr (may_pair) {
        write_results<V>(read_with_pair<V>(compute, column, is_pair, in...), column, stream,
                         out...);
      } else {
        write_results<V>(compute(in.template read<V>(column)...), column, stream, out...);
      }
      if constexpr (advances_addresses<B>)
        (in.advance(B::width), ..., (out.advance(B::width), ...));
    };
    const auto seek = [&]([[maybe_unused]] std::int64_t column) LANEWISE_INLINE_LAMBDA {
      if constexpr (advances_addresses<B>) (in.seek(column), ..., (out.seek(column), ...));
    };
    const auto next_row = [&]() LANEWISE_INLINE_LAMBDA {
      (in.next_row(p), ...);
      (out.next_row(p), ...);
    };
    if constexpr (takes_partial) {
      const auto partial = [&](std::int64_t column, std::int64_t count) LANEWISE_INLINE_LAMBDA {
        const V result = as_values<V>(op(in.read_first(column, count)...));
        (store_up_to<B>(out.row.address(column), count, result), ...);
      };
      each_block<B::width>(p, step, seek, next_row, partial);
    } else {
      each_block<B::width>(p, step, seek, next_row);
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
