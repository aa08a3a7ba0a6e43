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
template <class B, walk_limits Limits, bool HasChannels>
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
  run_kernel<B, Limits>(p, k, starts, work);
  return {};
}

template <class Backend, class Op, class Inputs, class Outputs>
struct typed_call;

template <class B, class Op, class... T, class... In, class... U, class... Out>
struct typed_call<B, Op, type_list<tensor_view<T, In>...>, type_list<tensor_view<U, Out>...>> {
  static constexpr format_facts input_facts = (facts_of<In> | ...);
  static constexpr format_facts facts = (input_facts | ... | facts_of<Out>);
  static constexpr bool writes_bool = (std::same_as<Out, plain<bool>> || ...);
  using reals = real_lanes<B, real_for<facts.has_double>>;

  // For the op's usual parameters; see needs_reals.
  static constexpr method how = [] {
    if constexpr (integer_op<Op> && facts.integer_bits != 0) {
      return choose_method(facts, bits_into_last(Op{}, input_facts.integer_bits, writes_bool));
    } else {
      return choose_method(facts, 0);
    }
  }();
  static constexpr bool is_exact = how.kind == arithmetic::integers;
  using values = std::conditional_t<is_exact, exact_ints<is_exact ? how.limbs : 1, B>, reals>;

  // A clamp with a fraction in its bounds hands the next op something that is no integer.
  static constexpr bool may_need_reals =
      is_exact && (writes_bool ? has_parameters<Op> : has_parameters_before_last<Op>);
  LANEWISE_FOLDS static bool needs_reals(const Op& op)
    requires may_need_reals
  {
    return bits_into_last(op, input_facts.integer_bits, writes_bool) == 0;
  }

  LANEWISE_FOLDS static status run(const Op& op, const part& which, const tensor_view<T, In>&... in,
                                   const tensor_view<U, Out>&... out) {
    if constexpr (operands == tensors) {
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
      ((plain_format<In> || !std::same_as<typename In::storage, bool>) && ...) &&
      prefers_table(operands, sizes[0], sizes[1],
                    values::backend::width > 1 &&
                        (decodes_lanes<In, typename values::backend> && ...) &&
                        (encodes_lanes<Out, typename values::backend> && ...));
  static constexpr walk_limits limits = limits_for<In..., Out...>(tabulates && sizes[1] == 8);

  LANEWISE_FOLDS static kernel kernel_for(const Op& op, const void* const* formats) {
    if constexpr (may_need_reals) {
      if (needs_reals(op)) return pipeline_on<reals>::erased(&op, formats);
    }
    constexpr bool is_long = requires { requires Op::is_long; };
    kernel k = pipeline_on<values>::template erased<!is_long>(__builtin_addressof(op), formats);
    if constexpr (tensors == inputs + 1 && (takes_rows_by_register<B, Op, Out, In...> && ...)) {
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
      return other.dense && (&other == &result || other.extents == result.extents) &&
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
    if constexpr (operands == inputs + 1) {
      pass whole{starts, 0};
      std::int64_t pitches[std::size_t{operands}];
      if (which.count == 1 && which.index == 0 &&
          c.result().elements <= (tabulates ? table_threshold : small_call_elements) &&
          find_single_pass(c, k, whole, pitches) && (has_valid_scale(v) && ...)) {
        k.run(k, whole);
        return {};
      }
    }
    constexpr bool has_channels = operands != tensors;
    constexpr auto run_with = &check_and_run<B, limits, has_channels>;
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

}  // namespace lanewise::detail::inline LANEWISE_ISA
