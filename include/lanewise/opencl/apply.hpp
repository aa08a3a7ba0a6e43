// lw::apply on an OpenCL device, for views of host memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../call/call.hpp"
#include "../call/lower.hpp"
#include "../call/stored_bits.hpp"
#include "../codecs/format.hpp"
#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../map/misuse.hpp"
#include "../map/typed_call.hpp"
#include "../runtime/profile_sink.hpp"
#include "../views/outputs.hpp"
#include "../views/tensor_view.hpp"
#include "context.hpp"
#include "round_trip.hpp"
#include "source.hpp"
#include "stages.hpp"
#include "task.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA::cl {

// Builds the program of a valid call if need be, and runs it on host memory.
inline status run_call(connection& device, const source& code, const call& c,
                       std::byte* const* starts) {
  const status s = check_device(device.device, code, c);
  if (!s.ok() || c.result().elements == 0) return s;
  const task work{device, code, c, reporter{{nullptr, {}, 0}}};
  run_events events;
  return work.error().ok() ? round_trip{work, c, starts}.run(events) : work.error();
}

// A view as find_misuse should see it. On OpenCL, a format needs no scalar forms.
template <class View>
struct with_any_format {
  using element_type = typename View::element_type;
  using format_type = std::conditional_t<plain_format<typename View::format_type>,
                                         typename View::format_type, plain<float>>;
};

// Says whether the formats can be recorded.
template <class... In, class... Out>
consteval bool report_formats(type_list<In...>, type_list<Out...>) {
  constexpr bool take_lanes = ((per_axis_format<In> || decodes_lanes<In, recorder>) && ...) &&
                              ((per_axis_format<Out> || encodes_lanes<Out, recorder>) && ...);
  static_assert(take_lanes,
                "lanewise: on OpenCL, a format needs its decode() or encode() over lanes");
  return take_lanes;
}

template <class Op, class Inputs, class Outputs>
struct typed_device_call;

template <class Op, class... T, class... In, class... U, class... Out>
struct typed_device_call<Op, type_list<tensor_view<T, In>...>, type_list<tensor_view<U, Out>...>> {
  static status run(connection& device, const Op& op, const tensor_view<T, In>&... in,
                    const tensor_view<U, Out>&... out) {
    const tensor tensors[] = {tensor_of(in)..., tensor_of(out)...};
    std::byte* const starts[] = {start_of(in)..., start_of(out)...};
    const call c{tensors, sizeof...(In), sizeof...(Out)};
    status s = device.error;
    if (s.ok()) s = check_call(c, starts, {});
    if (s.ok()) s = check_scales(c);
    if constexpr (report_formats(type_list<In...>{}, type_list<Out...>{})) {
      if (!s.ok()) return s;
      recording r;
      using choice =
          typed_arithmetic<recorder, Op, ending::stored, type_list<In...>, type_list<Out...>>;
      s = choice::visit(op, [&]<arithmetic How>() {
        using V = values_of<recorder, How>;
        const std::vector<V> results = record_op_on<V>(op, c, in.format()...);
        auto result = results.begin();
        int index = c.inputs;
        (record_encode(out.format(), {c, index++}, *result++), ...);
        return run_call(device, elementwise_source(device.device, r, c), c, starts);
      });
    }
    return s;
  }
};

template <class Op, class U, class Out, class... T, class... In>
status apply_to(connection& device, const Op& op, const tensor_view<U, Out>& out,
                const tensor_view<T, In>&... in) {
  using Result = with_any_format<tensor_view<U, Out>>;
  if constexpr (report_misuse<recorder, Op, ending::stored, false, Result, Result,
                              with_any_format<tensor_view<T, In>>...>()) {
    const auto run = [&]<class To, class... Views>(const Op& own, const To& result,
                                                   const Views&... views) {
      return typed_device_call<Op, type_list<Views...>, type_list<To>>::run(device, own, views...,
                                                                            result);
    };
    return on_stored_bits(run, op, out, in...);
  }
  return {};
}

template <class Op, class First, class Second, class... T, class... In>
status apply_to(connection& device, const Op& op, const output_pair<First, Second>& out,
                const tensor_view<T, In>&... in) {
  if constexpr (report_misuse<recorder, Op, ending::stored, true, with_any_format<First>,
                              with_any_format<Second>, with_any_format<tensor_view<T, In>>...>()) {
    return typed_device_call<Op, type_list<tensor_view<T, In>...>, type_list<First, Second>>::run(
        device, op, in..., out.first, out.second);
  }
  return {};
}

// Returns use(last, others...).
template <class Use, class... All>
status with_last_first(const Use& use, const All&... all) {
  const auto tied = std::tie(all...);
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    return use(std::get<sizeof...(Index)>(tied), std::get<Index>(tied)...);
  }(std::make_index_sequence<sizeof...(All) - 1>{});
}

}  // namespace detail::inline LANEWISE_ISA::cl

namespace opencl::inline LANEWISE_ISA {

// apply(device, op, in..., out), with the views of lw::apply. It uploads, runs, downloads and
// waits. A format of the user's own needs its forms over lanes.
template <class Op, detail::destination... Views>
  requires(sizeof...(Views) >= 2 && sizeof...(Views) <= max_inputs + 1)
status apply(const context& device, const Op& op, const Views&... views) {
  return detail::cl::with_last_first(
      [&](const auto&... reordered) {
        return detail::cl::apply_to(*detail::cl::context_access::of(device), op, reordered...);
      },
      views...);
}

}  // namespace opencl::inline LANEWISE_ISA
}  // namespace lanewise
