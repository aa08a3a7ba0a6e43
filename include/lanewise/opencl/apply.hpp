// lw::apply on an OpenCL device, for views of host memory.
#pragma once

#include <concepts>
#include <type_traits>

#include "../codecs/format.hpp"
#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../engine/call.hpp"
#include "../engine/kernel.hpp"
#include "../runtime/profile_sink.hpp"
#include "../views/tensor_view.hpp"
#include "context.hpp"
#include "round_trip.hpp"
#include "source.hpp"
#include "stages.hpp"
#include "task.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA::cl {

template <class In, class Op, class Out>
source source_of(const In& in, const Op& op, const Out& out, const call& c) {
  recording r;
  if constexpr (plain_integer<In> && plain_integer<Out> && exact_on_integers<Op>) {
    record_exact<typename In::storage, typename Out::storage>(Op::on_integers);
  } else {
    record_encode(out, record_op(op, record_decode<real_of<In, Out>>(in)));
  }
  return {r, c.in, c.out};
}

inline status run_call(connection& device, const source& code, const call& c) {
  const status s = check_device(device.device, code, c.in, c.out);
  if (!s.ok() || c.elements() == 0) return s;
  const task work{device, code, c.in, c.out, reporter{{nullptr, {}, 0}}};
  run_events events;
  return work.error().ok() ? round_trip{work}.run(c.in_data, c.out_data, events) : work.error();
}

}  // namespace detail::inline LANEWISE_ISA::cl

namespace opencl::inline LANEWISE_ISA {

// Uploads, runs, downloads and waits. A format of the user's own needs its forms over lanes.
template <class Op, class T, class In, class U, class Out>
status apply(const context& device, const Op& op, const tensor_view<T, In>& in,
             const tensor_view<U, Out>& out) {
  using detail::cl::recorder;
  constexpr bool takes_lanes = detail::functor_on<Op, lanes<detail::real_of<In, Out>, recorder>>;
  constexpr bool formats_take_lanes =
      (detail::per_axis_format<In> || detail::decodes_lanes<In, recorder>) &&
      (detail::per_axis_format<Out> || detail::encodes_lanes<Out, recorder>);
  static_assert(!std::is_const_v<U>, "lanewise: the output view is const");
  static_assert(takes_lanes,
                "lanewise: a functor must take and return lanes: write [](auto v) { ... }");
  static_assert(formats_take_lanes,
                "lanewise: on OpenCL, a format needs its decode() or encode() over lanes");
  status s = device.status();
  if constexpr (!std::is_const_v<U> && takes_lanes && formats_take_lanes) {
    const detail::call call{in, out, {}};
    if (s.ok()) s = call.check();
    if (s.ok()) s = detail::check_format(in, "input");
    if (s.ok()) s = detail::check_format(out, "output");
    if (!s.ok()) return s;
    s = detail::cl::run_call(*detail::cl::context_access::of(device),
                             detail::cl::source_of(in.format(), op, out.format(), call), call);
  }
  return s;
}

}  // namespace opencl::inline LANEWISE_ISA
}  // namespace lanewise
