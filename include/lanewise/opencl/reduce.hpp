// lw::reduce, softmax and the norms on an OpenCL device, for views of host memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "../call/call.hpp"
#include "../call/lower.hpp"
#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../ops/identity.hpp"
#include "../reduce/checks.hpp"
#include "../reduce/kinds.hpp"
#include "../reduce/typed_fold.hpp"
#include "apply.hpp"
#include "context.hpp"
#include "fold_source.hpp"
#include "stages.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA::cl {

// Says whether the op and the formats can be recorded.
template <ending End, class Op, class Out, class... In>
consteval bool report_fold() {
  using Result = with_any_format<Out>;
  return report_misuse<recorder, Op, End, false, Result, Result, with_any_format<In>...>() &&
         report_formats(type_list<format_of<In>...>{}, type_list<format_of<Out>>{});
}

template <reduce_op How, class Op, class Out, class... In>
status reduce_on(connection& device, const Op& op, const Out& out, const In&... in) {
  constexpr format_facts output = facts_of<format_of<Out>>;
  constexpr bool is_bool = std::same_as<format_of<Out>, plain<bool>>;
  const tensor tensors[] = {tensor_of(in)..., tensor_of(out)};
  const call c{tensors, sizeof...(In), 1};
  std::byte* starts[max_operands] = {start_of(in)..., start_of(out)};
  folding f;
  status s = device.error;
  if (s.ok()) s = prepare_reduction(c, How, is_bool ? 0 : output.integer_bits, starts, {}, f);
  if (!s.ok()) return s;

  const auto run_on = [&]<arithmetic Lanes>() {
    using V = values_of<recorder, Lanes>;
    fold_recording r{device.device, c, f, c.inputs};
    const auto encode = [&]<class Y>([[maybe_unused]] const Y& y) {
      if constexpr (any_lanes<Y> || output.integer_bits != 0)
        record_encode(out.format(), {c, c.inputs}, y);
    };
    const V x = record_op_on<V>(op, c, in.format()...).front();
    return run_call(device, r.reduction(x, How, is_bool, encode), c, starts);
  };
  if constexpr (report_fold<ending_of(How), Op, Out, In...>()) {
    s = typed_arithmetic<recorder, Op, ending_of(How), type_list<format_of<In>...>,
                         type_list<format_of<Out>>>::visit(op, run_on);
  }
  return s;
}

// The op makes the values from the views `In`. A norm's weights follow those.
template <row_op How, class... Weights>
struct rows_on_device {
  template <class Op, class Out, class... In>
  static status run(connection& device, const Op& op, double epsilon, const Weights&... weights,
                    const Out& out, const In&... in) {
    using V =
        values_of<recorder,
                  typed_arithmetic<recorder, Op, ending::rescaled, type_list<format_of<In>...>,
                                   type_list<format_of<Out>>, format_of<Weights>...>::usual>;
    const tensor tensors[] = {tensor_of(in)..., tensor_of(weights)..., tensor_of(out)};
    const call c{tensors, sizeof...(In) + sizeof...(Weights), 1};
    std::byte* starts[max_operands] = {start_of(in)..., start_of(weights)..., start_of(out)};
    folding f;
    status s = device.error;
    if (s.ok()) s = prepare_rows(c, How, epsilon, starts, {}, f);
    if constexpr (report_fold<ending::rescaled, Op, Out, In...>() &&
                  (report_fold<ending::rescaled, identity_op, Out, Weights>() && ...)) {
      if (!s.ok()) return s;
      fold_recording r{device.device, c, f, sizeof...(In)};
      const auto finish = [&](const V& y) {
        if constexpr (is_norm(How)) {
          const auto weighed = [&](const auto&... w) { return weigh(y, w...); };
          record_encode(out.format(), {c, c.inputs},
                        record_op_on<V, sizeof...(In)>(weighed, c, weights.format()...).front());
        } else {
          record_encode(out.format(), {c, c.inputs}, y);
        }
      };
      const V x = record_op_on<V>(op, c, in.format()...).front();
      s = run_call(device, r.rows(x, How, epsilon, finish), c, starts);
    }
    return s;
  }
};

// Returns use(op, out, in...) for the arguments `in, out` or `op, in..., out`.
template <class Use, class First, class... Views>
status with_op_and_views(const Use& use, const First& first, const Views&... views) {
  if constexpr (any_view<First>) {
    static_assert(sizeof...(Views) == 1, "lanewise: several inputs need an op before them");
    return use(identity, views..., first);
  } else {
    static_assert(sizeof...(Views) >= 2 && sizeof...(Views) <= max_inputs + 1,
                  "lanewise: an op takes one to six inputs, and then the output");
    return with_last_first([&](const auto&... v) { return use(first, v...); }, views...);
  }
}

template <row_op How>
status softmax_on(const opencl::context& device, const auto&... arguments) {
  return with_op_and_views(
      [&](const auto& op, const auto&... v) {
        return rows_on_device<How>::run(*context_access::of(device), op, 1, v...);
      },
      arguments...);
}

}  // namespace detail::inline LANEWISE_ISA::cl

// Each takes a device, and then the arguments of its namesake in `lanewise`. It uploads, runs,
// downloads and waits.
namespace opencl::inline LANEWISE_ISA {

// reduce(device, how, [op,] in..., out)
template <detail::reduction_kind How>
status reduce(const context& device, How /*how*/, const auto& first,
              const detail::any_view auto&... views) {
  return detail::cl::with_op_and_views(
      [&](const auto&... reordered) {
        return detail::cl::reduce_on<detail::reduce_op_of<How>>(
            *detail::cl::context_access::of(device), reordered...);
      },
      first, views...);
}

// softmax(device, [op,] in..., out)
status softmax(const context& device, const auto& first, const detail::any_view auto&... views) {
  return detail::cl::softmax_on<row_op::softmax>(device, first, views...);
}

status log_softmax(const context& device, const auto& first,
                   const detail::any_view auto&... views) {
  return detail::cl::softmax_on<row_op::log_softmax>(device, first, views...);
}

template <detail::any_view Weight>
status rms_norm(const context& device, const detail::any_view auto& x, const Weight& weight,
                const detail::any_view auto& out, detail::number auto epsilon) {
  return detail::cl::rows_on_device<row_op::rms_norm, Weight>::run(
      *detail::cl::context_access::of(device), identity, static_cast<double>(epsilon), weight, out,
      x);
}

template <detail::any_view Weight, detail::any_view Bias>
status layer_norm(const context& device, const detail::any_view auto& x, const Weight& weight,
                  const Bias& bias, const detail::any_view auto& out, detail::number auto epsilon) {
  return detail::cl::rows_on_device<row_op::layer_norm, Weight, Bias>::run(
      *detail::cl::context_access::of(device), identity, static_cast<double>(epsilon), weight, bias,
      out, x);
}

}  // namespace opencl::inline LANEWISE_ISA
}  // namespace lanewise
