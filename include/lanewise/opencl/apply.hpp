// lw::apply on an OpenCL device, for views of host memory.
#pragma once

#include "../call/stored_bits.hpp"
#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../views/outputs.hpp"
#include "context.hpp"
#include "host/typed_call.hpp"

namespace lanewise::opencl::inline LANEWISE_ISA {

// apply(device, op, in..., out), with the views of lw::apply. It uploads, runs, downloads and
// waits. A format of the user's own needs its forms over lanes.
template <class Op, detail::destination... Views>
  requires(sizeof...(Views) >= 2 && sizeof...(Views) <= max_inputs + 1)
status apply(const context& device, const Op& op, const Views&... views) {
  using detail::type_list;
  const auto run = [&]<class Out, class... In>(const Op& own, const Out& out, const In&... in) {
    constexpr auto stored = detail::ending::stored;
    if constexpr (detail::any_view<Out>) {
      return detail::cl::device_call<stored, Op, type_list<In...>, type_list<Out>>::run(
          device, own, {}, in..., out);
    } else {
      using Both = type_list<decltype(out.first), decltype(out.second)>;
      return detail::cl::device_call<stored, Op, type_list<In...>, Both>::run(
          device, own, {}, in..., out.first, out.second);
    }
  };
  return detail::cl::with_last_first(
      [&](const auto&... reordered) { return detail::on_stored_bits(run, op, reordered...); },
      views...);
}

}  // namespace lanewise::opencl::inline LANEWISE_ISA
