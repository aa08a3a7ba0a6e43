// A call of reduce, softmax or a norm: all that follows from the types of its op and its views.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../call/lower.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../map/misuse.hpp"
#include "../map/pipeline.hpp"
#include "../ops/identity.hpp"
#include "../views/tensor_view.hpp"
#include "checks.hpp"
#include "passages.hpp"
#include "run_reduction.hpp"
#include "run_rows.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The rest of a call's checks, and the addresses of its other operands.
inline status prepare_fold(const call& c, std::byte** starts, const part& which) noexcept {
  if (const status s = which.status(); !s.ok()) return s;
  if (const status s = check_scales(c); !s.ok()) return s;
  add_channel_starts(c, starts);
  return {};
}

// All the checks of a typed call, on the CPU or on OpenCL.
inline status prepare_reduction(const call& c, reduce_op how, int index_bits, std::byte** starts,
                                const part& which, folding& f) noexcept {
  if (const status s = check_reduction(c, how, index_bits, f); !s.ok()) return s;
  if (const status s = check_folded_overlaps(c, f, starts); !s.ok()) return s;
  return prepare_fold(c, starts, which);
}

inline status prepare_rows(const call& c, row_op how, double epsilon, std::byte** starts,
                           const part& which, folding& f) noexcept {
  if (const status s = check_rows(c, how, -1, epsilon, f); !s.ok()) return s;
  if (const status s = prepare_fold(c, starts, which); !s.ok() || c.result().elements == 0)
    return s;
  return check_overlaps(c, starts);
}

// These two are compiled once for each back end. choose(value_bits, length) gives the kernels.
template <class B>
[[gnu::noinline]] status check_and_reduce(const call& c, const passages& ways, std::byte** starts,
                                          const part& which, reduction r,
                                          const reduction_kernels* (*choose)(int, std::int64_t),
                                          int value_bits) {
  folding f;
  const status s =
      prepare_reduction(c, r.how, r.output_is_bool ? 0 : r.output_bits, starts, which, f);
  if (!s.ok() || c.result().elements == 0) return s;
  r.kernels = choose(value_bits, f.length);
  alignas(64) std::byte arena[fold_arena_bytes<B>];
  run_reduction({c, f, ways, starts, which, arena, sizeof(arena)}, r);
  return {};
}

template <class B>
[[gnu::noinline]] status check_and_rescale(const call& c, const passages& ways, std::byte** starts,
                                           const part& which, row_op how, double epsilon,
                                           void (*run)(const fold_call&, double)) {
  folding f;
  const status s = prepare_rows(c, how, epsilon, starts, which, f);
  if (!s.ok() || c.result().elements == 0) return s;
  alignas(64) std::byte arena[fold_arena_bytes<B>];
  run({c, f, ways, starts, which, arena, sizeof(arena)}, epsilon);
  return {};
}

template <class View>
using format_of = typename View::format_type;

template <class B, reduce_op How, class Op, class Out, class... In>
struct typed_reduction {
  [[gnu::noinline]] static status run(const Op& op, const part& which, const Out& out,
                                      const In&... in) {
    const tensor lowered[] = {tensor_of(in)..., tensor_of(out)};
    const call c{lowered, inputs, 1};
    std::byte* starts[3 * (inputs + 1)] = {start_of(in)..., start_of(out)};
    const void* const source_formats[] = {format_address(in.format())..., &values_format};
    const void* const sink_formats[] = {nullptr, format_address(out.format())};
    const int value_bits = needs_after(op, needs_of_inputs(facts.integer_bits)).result;
    const auto run_on = [&]<class V>(std::type_identity<V>) -> status {
      using T = typename tile_format_of<V>::storage;
      passages ways{inputs, source_passage<B, V, format_of<In>...>(op, source_formats), {}};
      if constexpr (any_lanes<V> && !gives_index(How)) {
        ways.sink = sink_passage<B, V, format_of<Out>>(sink_formats);
        if constexpr (join_of(How) == join::sum)
          ways.sum_source = source_summer<V, Op, format_of<In>...>();
        if (suits_dense_rows(How, ways)) {
          if (const dense_rows all{c, true, V::backend::width}; all.can_run(c, starts, which)) {
            reduce_dense_rows(all, ways, fold_on_lanes<V, join_of(How)>, starts, which);
            return {};
          }
        }
      }
      const reduction r{How, nullptr, !any_lanes<V>, output.integer_bits, is_bool};
      return check_and_reduce<B>(c, ways, starts, which, r, &kernels_for<B, T, How>, value_bits);
    };
    return choice::visit(
        op, [&]<arithmetic Lanes>() { return run_on(std::type_identity<values_of<B, Lanes>>{}); });
  }

 private:
  static constexpr int inputs = sizeof...(In);
  static constexpr format_facts facts = (facts_of<format_of<In>> | ...);
  static constexpr format_facts output = facts_of<format_of<Out>>;
  static constexpr bool is_bool = std::same_as<format_of<Out>, plain<bool>>;
  static constexpr wide_format values_format{};
  using choice = typed_arithmetic<B, Op, ending_of(How), type_list<format_of<In>...>,
                                  type_list<format_of<Out>>>;
};

template <class B, class How, class Op, class Out, class... In>
LANEWISE_FOLDS status reduce_to(const Op& op, const part& which, const Out& out, const In&... in) {
  if constexpr (report_misuse<B, Op, ending_of(reduce_op_of<How>), false, Out, Out, In...>())
    return typed_reduction<B, reduce_op_of<How>, Op, Out, In...>::run(op, which, out, in...);
  return {};
}

// The op makes the values from the views `In`. A norm's weights follow those.
template <class B, row_op How, class Inputs, class... Weights>
struct typed_rows;

template <class B, row_op How, class... In, class... Weights>
struct typed_rows<B, How, type_list<In...>, Weights...> {
  template <class Op, class Out>
  [[gnu::noinline]] static status run(const Op& op, double epsilon, const part& which,
                                      const Out& out, const In&... in, const Weights&... weights) {
    if constexpr (report_misuse<B, Op, ending::rescaled, false, Out, Out, In...>() &&
                  (report_misuse<B, identity_op, ending::rescaled, false, Out, Out, Weights>() &&
                   ...)) {
      using V =
          values_of<B, typed_arithmetic<B, Op, ending::rescaled, type_list<format_of<In>...>,
                                        type_list<format_of<Out>>, format_of<Weights>...>::usual>;
      constexpr int inputs = sizeof...(In) + sizeof...(Weights);
      const tensor lowered[] = {tensor_of(in)..., tensor_of(weights)..., tensor_of(out)};
      const call c{lowered, inputs, 1};
      std::byte* starts[3 * (inputs + 1)] = {start_of(in)..., start_of(weights)..., start_of(out)};
      const void* const source_formats[] = {format_address(in.format())..., nullptr};
      const void* const sink_formats[] = {nullptr, format_address(weights.format())...,
                                          format_address(out.format())};
      const passages ways{sizeof...(In), source_passage<B, V, format_of<In>...>(op, source_formats),
                          sink_passage<B, V, format_of<Out>, format_of<Weights>...>(sink_formats)};
      if (ways.source.is_plain && ways.sink.is_plain && is_valid_epsilon(epsilon)) {
        if (const dense_rows all{c, false, V::backend::width}; all.can_run(c, starts, which)) {
          rows_on<V, How>::run_dense(all, starts, which, epsilon);
          return {};
        }
      }
      return check_and_rescale<B>(c, ways, starts, which, How, epsilon, &rows_on<V, How>::run);
    }
    return {};
  }
};

template <class B, row_op How, class Op, class Out, class... In>
LANEWISE_FOLDS status softmax_to(const Op& op, const part& which, const Out& out, const In&... in) {
  return typed_rows<B, How, type_list<In...>>::run(op, 0, which, out, in...);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
