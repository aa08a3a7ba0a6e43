// A call of reduce, softmax or a norm: all that follows from the types of its op and its views.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../call/arguments.hpp"
#include "../call/lower.hpp"
#include "../call/stored_bits.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../lanes/upper_halves.hpp"
#include "../map/misuse.hpp"
#include "../map/pipeline.hpp"
#include "../ops/identity.hpp"
#include "../views/tensor_view.hpp"
#include "checks.hpp"
#include "direct_rows.hpp"
#include "run_reduction.hpp"
#include "run_rows.hpp"
#include "typed_maps.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The rest of a call's checks, and the addresses of its other operands.
inline status prepare_fold(const call& c, std::byte** starts, const part& which) noexcept {
  if (const status s = which.status(); !s.ok()) return s;
  if (const status s = check_scales(c); !s.ok()) return s;
  add_channel_starts(c, starts);
  return c.result().elements == 0 ? status{} : check_alignment(c, starts);
}

// All the checks of a typed call, on the CPU or on OpenCL.
[[gnu::noinline]] inline status prepare_reduction(const call& c, reduce_op how, int index_bits,
                                                  std::byte** starts, const part& which,
                                                  folding& f) noexcept {
  if (const status s = check_reduction(c, how, index_bits, f); !s.ok()) return s;
  if (const status s = check_folded_overlaps(c, f, starts); !s.ok()) return s;
  return prepare_fold(c, starts, which);
}

[[gnu::noinline]] inline status prepare_rows(const call& c, row_op how, double epsilon,
                                             std::byte** starts, const part& which,
                                             folding& f) noexcept {
  if (const status s = check_rows(c, how, -1, epsilon, f); !s.ok()) return s;
  if (const status s = prepare_fold(c, starts, which); !s.ok() || c.result().elements == 0)
    return s;
  return check_overlaps(c, starts);
}

// These two are compiled once for each back end. choose(value_bits, length) gives the kernels.
template <class B, bool IsGuarded>
[[gnu::noinline]] status check_and_reduce(const call& c, tile_maps& ways, std::byte** starts,
                                          const part& which, reduction r,
                                          const reduction_kernels* (*choose)(int, std::int64_t),
                                          int value_bits) {
  folding f;
  status s = prepare_reduction(c, r.how, r.output.is_bool ? 0 : r.output.bits, starts, which, f);
  if (!s.ok() || c.result().elements == 0) return s;
  r.kernels = choose(value_bits, f.length);
  const fold_call whole{c, f, ways, starts, which};
  const auto run = [&](const fold_call& own) { run_reduction<B>(own, r); };
  if (!IsGuarded || check_guarded_fold(whole, run, s)) run(whole);
  return s;
}

template <class B, bool IsGuarded>
[[gnu::noinline]] status check_and_rescale(const call& c, tile_maps& ways, std::byte** starts,
                                           const part& which, share rest, row_op how,
                                           double parameter, const row_kernels& k) {
  folding f;
  status s = prepare_rows(c, how, parameter, starts, which, f);
  if (!s.ok() || c.result().elements == 0) return s;
  const fold_call whole{c, f, ways, starts, which, rest};
  const auto run = [&](const fold_call& own) { run_rows<B>(own, k, parameter); };
  if (!IsGuarded || check_guarded_fold(whole, run, s)) run(whole);
  return s;
}

template <class View>
using format_of = typename View::format_type;

template <class B, reduce_op How, class Op, class Out, class... In>
struct typed_reduction {
  [[gnu::noinline]] static status run(const Op& op, const part& which, const Out& out,
                                      const In&... in) {
    const upper_halves_guard guard;
    return choice::visit(op, [&]<arithmetic Lanes>() LANEWISE_INLINE_LAMBDA {
      constexpr bool may_fold_stored = std::same_as<Op, identity_op> &&
                                       folds_stored<B>(How, Lanes.kind) &&
                                       (stores_narrow_integers<format_of<In>> && ...);
      if constexpr (may_fold_stored && Lanes.kind != lane_kind::integers) {
        if (keeps_order(tensor_of(nth<0>(in...))))
          return run_on<Lanes, true>(op, which, out, in...);
      }
      return run_on < Lanes,
             may_fold_stored && Lanes.kind == lane_kind::integers > (op, which, out, in...);
    });
  }

 private:
  static constexpr int inputs = sizeof...(In);
  static constexpr wide_format values_format{};
  using choice = typed_arithmetic<B, Op, ending_of(How), type_list<format_of<In>...>,
                                  type_list<format_of<Out>>>;

  // With IsStored, the tile has the one input's format.
  template <arithmetic Lanes, bool IsStored>
  LANEWISE_FOLDS static status run_on(const Op& op, const part& which, const Out& out,
                                      const In&... in) {
    using V = values_of<B, Lanes>;
    using Tile = std::conditional_t<IsStored, std::remove_cvref_t<decltype(nth<0>(in.format()...))>,
                                    tile_format_of<V>>;
    const tensor lowered[] = {tensor_of(in)..., tensor_of(out)};
    const call c{lowered, inputs, 1};
    std::byte* starts[3 * (inputs + 1)] = {start_of(in)..., start_of(out)};
    // The tile is the source's last tensor, and the sink's first.
    const void* const formats[] = {
        format_address(in.format())...,
        IsStored ? format_address(nth<0>(in.format()...)) : &values_format,
        format_address(out.format())};
    // The shortcut makes its own, of which the compiler then keeps only what is used.
    const auto make_maps = [&]() __attribute__((always_inline)) {
      tile_maps ways{inputs, source_map<B, V, Tile, format_of<In>...>(op, formats), {}};
      if constexpr (any_lanes<V> && !gives_index(How)) {
        ways.sink = sink_map<B, V, Tile, format_of<Out>>(formats + inputs);
        if constexpr (IsStored && std::same_as<Tile, format_of<Out>>) {
          if (same_meaning(in.format()..., out.format(), {})) ways.sink = copy_map<B, Tile>();
        } else if constexpr (join_of(How) == join::sum) {
          if constexpr (!small_code) ways.sums = source_sums_of<V, Op, format_of<In>...>();
        }
      }
      return ways;
    };
    constexpr format_facts facts = (facts_of<format_of<In>> | ...);
    constexpr format_facts output = facts_of<format_of<Out>>;
    constexpr auto choose = &kernels_for<B, typename Tile::storage, How>;
    const int value_bits = needs_after(op, needs_of_inputs(facts.integer_bits)).result;
    reduction r{How, !any_lanes<V>, {output.integer_bits, output.has_bool}};
    if constexpr (!small_code && How == base_of(How) && !Lanes.is_guarded &&
                  !(per_axis_format<format_of<In>> || ...)) {
      direct_rows<inputs + 1> all;
      if (all.find_rows(c, true, V::backend::width) && all.can_run(starts, inputs, which) &&
          (!(quantized_format<format_of<In>> || ...) || check_whole_scales(c).ok())) {
        r.kernels = choose(value_bits, all.columns());
        const tile_maps ways = make_maps();
        if (r.is_direct(ways, all.columns()))
          return all.reduce(ways, r.kernels->fold, starts, which), status{};
      }
    }
    tile_maps ways = make_maps();
    return check_and_reduce<B, Lanes.is_guarded>(c, ways, starts, which, r, choose, value_bits);
  }
};

// For from_arguments.
template <class B, class How>
struct reducing {
  template <class Op, class Out, class... In>
  LANEWISE_FOLDS static status run(const Op& op, const part& which, const Out& out,
                                   const In&... in) {
    if constexpr (report_reduction_kind<How>()) {
      if constexpr (report_misuse<B, Op, ending_of(reduce_op_of<How>), false, Out, Out, In...>())
        return typed_reduction<B, reduce_op_of<How>, Op, Out, In...>::run(op, which, out, in...);
    }
    return {};
  }
};

// The op makes the values from the views `In`. A norm's weights follow those. The parameter is its
// epsilon.
template <class B, row_op How, class Inputs, class... Weights>
struct typed_rows;

template <class B, row_op How, class... In, class... Weights>
struct typed_rows<B, How, type_list<In...>, Weights...> {
  template <class Op, class Out>
  [[gnu::noinline]] static status run(const Op& op, double parameter, const part& which,
                                      const Out& out, const In&... in, const Weights&... weights) {
    if constexpr (report_misuse<B, Op, ending::rescaled, false, Out, Out, In...>() &&
                  (report_misuse<B, identity_op, ending::rescaled, false, Out, Out, Weights>() &&
                   ...)) {
      const upper_halves_guard guard;
      constexpr arithmetic how =
          typed_arithmetic<B, Op, ending::rescaled, type_list<format_of<In>...>,
                           type_list<format_of<Out>>, format_of<Weights>...>::usual;
      using V = values_of<B, how>;
      using Tile = tile_format_of<V>;
      using Rows = rows_on<V, How, sizeof...(Weights)>;
      constexpr int inputs = sizeof...(In) + sizeof...(Weights);
      const tensor lowered[] = {tensor_of(in)..., tensor_of(weights)..., tensor_of(out)};
      const call c{lowered, inputs, 1};
      std::byte* starts[3 * (inputs + 1)] = {start_of(in)..., start_of(weights)..., start_of(out)};
      share rest{0, 0};
      if constexpr (!small_code && is_plain_source<Tile, Op, format_of<In>...,
                                                   format_of<Weights>..., format_of<Out>>) {
        if constexpr (How == row_op::softmax && B::width > 1) {
          direct_rows<2> one;
          if (which.count == 1 && one.find_lone_row(c, V::backend::width, chunk_length) &&
              one.can_run(starts, 1, which))
            return softmax_of_row<V>(starts[0], starts[1], one.columns()), status{};
        }
        direct_rows<inputs + 1> all;
        if ((!is_norm(How) || is_valid_epsilon(parameter)) &&
            all.find_rows(c, false, V::backend::width) && all.can_run(starts, inputs, which)) {
          rest = all.rescale(&Rows::run, parameter, sizeof...(Weights), starts, which);
          if (rest.count == 0) return {};
        }
      }
      const void* const formats[] = {format_address(in.format())..., nullptr,
                                     format_address(weights.format())...,
                                     format_address(out.format())};
      tile_maps ways{
          sizeof...(In), source_map<B, V, Tile, format_of<In>...>(op, formats),
          sink_map<B, V, Tile, format_of<Out>, format_of<Weights>...>(formats + sizeof...(In))};
      return check_and_rescale<B, how.is_guarded>(c, ways, starts, which, rest, How, parameter,
                                                  row_kernels_of<Rows>);
    }
    return {};
  }
};

// For from_arguments.
template <class B, row_op How>
struct softmaxing {
  template <class Op, class Out, class... In>
  LANEWISE_FOLDS static status run(const Op& op, const part& which, const Out& out,
                                   const In&... in) {
    return typed_rows<B, How, type_list<In...>>::run(op, 1, which, out, in...);
  }
};

template <class B, row_op How, class Out, class X, class... Weights>
LANEWISE_FOLDS status normalize(number auto epsilon, const part& which, const Out& out, const X& x,
                                const Weights&... weights) {
  return typed_rows<B, How, type_list<X>, Weights...>::run(identity, static_cast<double>(epsilon),
                                                           which, out, x, weights...);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
