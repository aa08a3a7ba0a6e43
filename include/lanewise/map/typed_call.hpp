// A call of apply: all that follows from the types of its op and its views.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../call/boxes.hpp"
#include "../call/call.hpp"
#include "../call/lower.hpp"
#include "../call/plan.hpp"
#include "../call/small_call.hpp"
#include "../call/typed_arithmetic.hpp"
#include "../codecs/format.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/stack.hpp"
#include "../core/status.hpp"
#include "../views/tensor_view.hpp"
#include "pipeline.hpp"
#include "single_pass.hpp"
#include "table.hpp"
#include "walk.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Checks a call on views, and runs a kernel over one part of it.
template <bool MayHaveScales, bool HasChannels, bool IsGuarded>
[[gnu::noinline]] status check_and_run(const call& c, std::byte** starts, const kernel& k,
                                       const part& which, walk_function walk) {
  if (const status s = check_call(c, starts, which); !s.ok()) return s;
  if constexpr (MayHaveScales) {
    if (const status s = check_whole_scales(c); !s.ok()) return s;
  }
  if (c.result().elements == 0) return {};
  auto* const room = LANEWISE_STACK_ARRAY(plan::operand, c.operands());
  const plan p{room, c};
  const share work = share_of(p, starts[c.inputs], which);
  if constexpr (HasChannels) {
    if (const status s = check_channels_in(c, p, work); !s.ok()) return s;
    add_channel_starts(c, starts);
  }
  if constexpr (IsGuarded) {
    if (const status s = check_guarded(c, p, k, starts, work, walk); !s.ok()) return s;
  }
  walk(p, k, starts, work);
  return {};
}

// Runs a small call whose layouts are known, if it is a single pass, and says whether it did.
template <class B, int Inputs, int Count>
LANEWISE_FOLDS bool try_single_pass(const small_call<Count>& small, const kernel& k,
                                    std::byte** starts) {
  bool in_place = false;
  row_classes classes;
  if (!small.suits(starts, Inputs, Count, in_place) ||
      !is_single_pass(small, k, Inputs, Count, in_place, classes)) {
    return false;
  }
  run_single_pass<B>(small, classes, k, starts, Inputs, Count, in_place);
  return true;
}

// The same for any layouts. It is compiled once for each list of element sizes.
template <class B, int Inputs, std::size_t... Size>
[[gnu::noinline, gnu::flatten]] bool try_small_call(const kernel& k, std::byte** starts,
                                                    repeated<const layout*, Size>... layouts) {
  constexpr int count = sizeof...(Size);
  const tensor tensors[] = {{layouts, Size, nullptr, nullptr, {}}...};
  small_call<count> small;
  return small.find({tensors, Inputs, count - Inputs}) &&
         try_single_pass<B, Inputs>(small, k, starts);
}

template <class Backend, arithmetic How, class Op, class Inputs, class Outputs>
class typed_call;

template <class B, arithmetic How, class Op, class... In, class... Out>
class typed_call<B, How, Op, type_list<In...>, type_list<Out...>> {
 public:
  // The views have these formats.
  template <class... View>
  LANEWISE_FOLDS static status run(const Op& op, const part& which, const View&... v) {
    if constexpr (may_be_small) {
      const tensor lowered[] = {tensor_of(v)...};
      small_call<tensors> small;
      if (small.find_row({lowered, inputs, tensors - inputs}) &&
          allows_small(which, small.columns(), v...)) {
        std::byte* starts[] = {start_of(v)...};
        const void* const formats[] = {format_address(v.format())...};
        if (try_single_pass<B, inputs>(small, kernel_for(op, formats), starts)) return {};
      }
    }
    return run_any(op, which, v...);
  }

 private:
  using values = values_of<B, How>;
  using loops = pipeline<values, Op, type_list<In...>, type_list<Out...>>;

  static constexpr int inputs = sizeof...(In);
  static constexpr int tensors = loops::tensors;
  static constexpr bool has_channels = loops::operands != tensors;
  static constexpr bool may_be_small = !small_code && !has_channels && !How.is_guarded;
  static constexpr std::size_t sizes[sizeof...(In) + sizeof...(Out)] = {
      sizeof(typename In::storage)..., sizeof(typename Out::storage)...};
  // A user's format for bool must not be shown the 254 bytes that are neither true nor false.
  static constexpr bool tabulates =
      !small_code && !has_narrow_lanes<typename values::backend> &&
      ((plain_format<In> || !std::same_as<typename In::storage, bool>) && ...) &&
      prefers_table(loops::operands, sizes[0], sizes[1],
                    values::backend::width > 1 &&
                        (decodes_lanes<In, typename values::backend> && ...) &&
                        (encodes_lanes<Out, typename values::backend> && ...));

  LANEWISE_FOLDS static kernel kernel_for(const Op& op, const void* const* formats) {
    return loops::template erased<!small_code>(__builtin_addressof(op), formats);
  }

  // What a small call needs beside its layouts and its addresses.
  template <class... View>
  LANEWISE_FOLDS static bool allows_small(const part& which, std::int64_t elements,
                                          const View&... v) {
    const auto has_valid_scale = [](const tensor& t) {
      return t.whole == nullptr || check_quantization(*t.whole, t.limits, "").ok();
    };
    return which.is_whole() && (!tabulates || elements < table_threshold) &&
           (has_valid_scale(tensor_of(v)) && ...);
  }

  template <class... View>
  [[gnu::noinline]] static status run_any(const Op& op, const part& which, const View&... v) {
    std::byte* starts[std::size_t{loops::operands}] = {start_of(v)...};
    const void* const formats[] = {format_address(v.format())...};
    const kernel k = kernel_for(op, formats);
    if constexpr (may_be_small) {
      if (allows_small(which, view_access::layout_of(nth<inputs>(v...)).elements, v...) &&
          try_small_call<B, inputs, sizeof(*v.data())...>(k, starts,
                                                          &view_access::layout_of(v)...)) {
        return {};
      }
    }
    const tensor lowered[] = {tensor_of(v)...};
    const call c{lowered, inputs, tensors - inputs};
    constexpr bool is_plain = (plain_format<In> && ...) && (plain_format<Out> && ...);
    constexpr auto run_with =
        &check_and_run<!(small_code && is_plain), has_channels, How.is_guarded>;
    constexpr size_set all = sizes_of<In..., Out...>;
    constexpr auto walk = How.is_guarded ? &run_kernel<B, all> : walk_for_pipeline<B, all>();
    if constexpr (tabulates) {
      const std::int64_t elements = which.count < 1 ? 0 : c.result().elements / which.count;
      if (elements >= table_threshold && check_whole_scales(c).ok()) {
        result_table<B, sizes[1]> table;
        table.template fill<sizes[1]>(k, elements);
        return run_with(c, starts, table.erased(), which, walk);
      }
    }
    return run_with(c, starts, k, which, walk);
  }
};

// Runs the typed_call of the arithmetic that an op and these formats ask for.
template <class B, class In, class Out, class Op, class... View>
LANEWISE_FOLDS status run_typed_call(const Op& op, const part& which, const View&... views) {
  return typed_arithmetic<B, Op, ending::stored, In, Out>::visit(
      op, [&]<arithmetic How>() LANEWISE_FOLDS_LAMBDA {
        return typed_call<B, How, Op, In, Out>::run(op, which, views...);
      });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
