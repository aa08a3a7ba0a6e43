// A call of apply: all that follows from the types of its op and its views.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../call/arithmetic.hpp"
#include "../call/boxes.hpp"
#include "../call/call.hpp"
#include "../call/lower.hpp"
#include "../call/plan.hpp"
#include "../codecs/format.hpp"
#include "../codecs/per_axis.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../ops/chain.hpp"
#include "../ops/op.hpp"
#include "../views/tensor_view.hpp"
#include "few_floats.hpp"
#include "pipeline.hpp"
#include "small_call.hpp"
#include "table.hpp"
#include "walk.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Checks a call on views, and runs a kernel over one part of it. This is compiled once for each set
// of element sizes.
template <class B, walk_limits Limits, bool HasChannels, bool IsGuarded>
[[gnu::noinline]] status check_and_run(const call& c, std::byte** starts, const kernel& k,
                                       const part& which) {
  if (const status s = check_call(c, starts, which); !s.ok()) return s;
  if (const status s = check_whole_scales(c); !s.ok() || c.result().elements == 0) return s;
  const plan p{c};
  const share work = share_of(p, starts[c.inputs], which);
  if constexpr (HasChannels) {
    if (const status s = check_channels_in(c, p, work); !s.ok()) return s;
    add_channel_starts(c, starts);
  }
  if constexpr (IsGuarded) {
    if (const status s = check_guarded(c, p, k, starts, work, &run_kernel<B, Limits>); !s.ok())
      return s;
  }
  run_kernel<B, Limits>(p, k, starts, work);
  return {};
}

template <class Backend, arithmetic How, class Op, class Inputs, class Outputs>
struct typed_call;

template <class B, arithmetic How, class Op, class... T, class... In, class... U, class... Out>
struct typed_call<B, How, Op, type_list<tensor_view<T, In>...>, type_list<tensor_view<U, Out>...>> {
  using values = values_of<B, How>;

  LANEWISE_FOLDS static status run(const Op& op, const part& which, const tensor_view<T, In>&... in,
                                   const tensor_view<U, Out>&... out) {
    if constexpr (operands == tensors && !How.is_guarded) {
      // The shortcut is taken only if the outputs have one shape.
      const std::int64_t count = (view_access::layout_of(out).elements | ...);
      if (which.count == 1 && which.index == 0 && is_small(count) &&
          (makes_one_row(out, in..., out...) && ...) && (has_valid_scale(in) && ...) &&
          (has_valid_scale(out) && ...)) {
        if constexpr (runs_by_register<B, Op, In..., Out...>) {
          if (count < B::width) {
            transform_few_floats<B>(op, count, start_of(out)..., in.data()...);
            return {};
          }
        }
        std::byte* const starts[] = {start_of(in)..., start_of(out)...};
        const void* const formats[] = {format_address(in.format())...,
                                       format_address(out.format())...};
        run_one_row(kernel_for(op, formats), starts, count);
        return {};
      }
    }
    return plan_and_run(op, which, in..., out...);
  }

 private:
  template <class V>
  using pipeline_on = pipeline<V, Op, type_list<In...>, type_list<Out...>>;

  static constexpr int inputs = sizeof...(In);
  static constexpr int tensors = inputs + sizeof...(Out);
  static constexpr int operands = pipeline_on<values>::operands;
  static constexpr std::int64_t sizes[sizeof...(In) + sizeof...(Out)] = {
      sizeof(typename In::storage)..., sizeof(typename Out::storage)...};
  // A user's format for bool must not be shown the 254 bytes that are neither true nor false.
  static constexpr bool tabulates =
      !has_narrow_lanes<typename values::backend> &&
      ((plain_format<In> || !std::same_as<typename In::storage, bool>) && ...) &&
      prefers_table(operands, sizes[0], sizes[1],
                    values::backend::width > 1 &&
                        (decodes_lanes<In, typename values::backend> && ...) &&
                        (encodes_lanes<Out, typename values::backend> && ...));
  static constexpr walk_limits limits = limits_for<In..., Out...>(tabulates && sizes[1] == 8);

  LANEWISE_FOLDS static kernel kernel_for(const Op& op, const void* const* formats) {
    constexpr bool is_long = requires { requires Op::is_long; };
    kernel k = pipeline_on<values>::template erased<!is_long>(__builtin_addressof(op), formats);
    if constexpr (How.kind == lane_kind::floats && tensors == inputs + 1 &&
                  (takes_rows_by_register<B, Op, Out, In...> && ...)) {
      const kernel narrow =
          pipeline_on<floats<one_register<B>>>::template erased<true>(&op, formats);
      k.run_by_register = narrow.run;
      k.register_block = narrow.block;
    }
    return k;
  }

  // The shortcut below needs no plan. It is for valid calls over one row that the caches hold.

  LANEWISE_FOLDS static bool is_small(std::int64_t count) {
    // A view with an error has no elements.
    return count != 0 &&
           count < (tabulates ? table_threshold : prefetch_threshold / limits.element_bytes);
  }

  // Whether every view is dense and of this output's shape, and either apart from it or, for an
  // input, in its place.
  template <class View, class... All>
  LANEWISE_FOLDS static bool makes_one_row(const View& out, const All&... all) {
    const layout& result = view_access::layout_of(out);
    constexpr auto out_size = static_cast<std::int64_t>(sizeof(*out.data()));
    int index = 0;
    int in_its_place = 0;  // among the outputs, itself included
    const auto suits = [&](const layout& other, const std::byte* start, std::int64_t size) {
      const std::int64_t distance = distance_between(start, start_of(out));
      in_its_place += index++ >= inputs && distance == 0;
      return other.dense &&
             reinterpret_cast<std::uintptr_t>(start_of(out)) % alignof(decltype(*out.data())) ==
                 0 &&
             (&other == &result || other.extents == result.extents) &&
             are_apart_or_in_place(distance, result.elements, size, out_size);
    };
    return (suits(view_access::layout_of(all), start_of(all), sizeof(*all.data())) && ...) &&
           in_its_place == 1;
  }

  template <class View>
  LANEWISE_FOLDS static bool has_valid_scale(const View& v) {
    const tensor t = tensor_of(v);
    return t.whole == nullptr || check_quantization(*t.whole, t.limits, "").ok();
  }

  LANEWISE_FOLDS static void run_one_row(const kernel& k, std::byte* const* starts,
                                         std::int64_t count) {
    const bool in_place = is_in_place(starts, inputs, tensors);
    const row_runner<B> runner{k, sizes, tensors, inputs, tensors, in_place, nullptr};
    if (runner.takes_whole({starts, count})) return k.run(k, {starts, count});
    run_with_scratch<B, limits.element_bytes>(runner, {starts, count});
  }

  template <class... View>
  [[gnu::noinline]] static status plan_and_run(const Op& op, const part& which, const View&... v) {
    const tensor lowered[] = {tensor_of(v)...};
    const call c{lowered, inputs, tensors - inputs};
    std::byte* starts[std::size_t{operands}] = {start_of(v)...};
    const void* const formats[] = {format_address(v.format())...};
    kernel k = kernel_for(op, formats);
    if constexpr (operands == inputs + 1 && !How.is_guarded) {
      pass whole{starts, 0};
      std::int64_t pitches[std::size_t{operands}];
      if (which.count == 1 && which.index == 0 &&
          c.result().elements <= (tabulates ? table_threshold : small_call_elements) &&
          find_single_pass(c, k, whole, pitches) && check_alignment(c, starts).ok() &&
          (has_valid_scale(v) && ...)) {
        k.run(k, whole);
        return {};
      }
    }
    constexpr bool has_channels = operands != tensors;
    constexpr auto run_with = &check_and_run<B, limits, has_channels, How.is_guarded>;
    if constexpr (tabulates) {
      const std::int64_t elements = which.count < 1 ? 0 : c.result().elements / which.count;
      if (elements >= table_threshold && check_whole_scales(c).ok()) {
        result_table<B, std::size_t{sizes[1]}> table;
        table.template fill<std::size_t{sizes[1]}>(k, elements);
        return run_with(c, starts, table.erased(), which);
      }
    }
    return run_with(c, starts, k, which);
  }
};

// Runs the typed_call of the arithmetic that an op and its views ask for.
template <class B, class Op, class... In, class... Out>
LANEWISE_FOLDS status run_typed_call(type_list<In...> /*inputs*/, type_list<Out...> /*outputs*/,
                                     const Op& op, const part& which, const auto&... views) {
  using choice = typed_arithmetic<B, Op, ending::stored, type_list<typename In::format_type...>,
                                  type_list<typename Out::format_type...>>;
  return choice::visit(op, [&]<arithmetic How>() {
    return typed_call<B, How, Op, type_list<In...>, type_list<Out...>>::run(op, which, views...);
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
