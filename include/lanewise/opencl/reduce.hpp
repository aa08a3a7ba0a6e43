// lw::reduce, softmax and the norms on an OpenCL device, for views of host memory.
#pragma once

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../ops/identity.hpp"
#include "../reduce/checks.hpp"
#include "../reduce/kinds.hpp"
#include "context.hpp"
#include "host/typed_call.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA::cl {

// For the arguments `in, out` or `op, in..., out`.
template <ending End, class First, class... Views>
status fold_on(const opencl::context& device, const fold_step& step, const First& first,
               const Views&... views) {
  if constexpr (any_view<First>) {
    static_assert(sizeof...(Views) == 1, "lanewise: several inputs need an op before them");
    return fold_on<End>(device, step, identity, first, views...);
  } else {
    static_assert(sizeof...(Views) >= 2 && sizeof...(Views) <= max_inputs + 1,
                  "lanewise: an op takes one to six inputs, and then the output");
    const auto run = [&]<class Out, class... In>(const Out& out, const In&... in) {
      return device_call<End, First, type_list<In...>, type_list<Out>>::run(device, first, step,
                                                                            in..., out);
    };
    return with_last_first(run, views...);
  }
}

// For the arguments `x, weights..., out, epsilon`.
template <row_op How, class X, class... Rest>
status norm_on(const opencl::context& device, const X& x, const Rest&... rest) {
  const auto run = [&]<any_view Out, any_view... Weights>(double epsilon, const Out& out,
                                                          const Weights&... weights) {
    return device_call<ending::rescaled, identity_op, type_list<X>, type_list<Out>,
                       type_list<Weights...>>::run(device, identity, {false, {}, How, -1, epsilon},
                                                   x, weights..., out);
  };
  const auto on_views = [&](number auto epsilon, const auto&... views) {
    return with_last_first(
        [&](const auto&... v) { return run(static_cast<double>(epsilon), v...); }, views...);
  };
  return with_last_first(on_views, rest...);
}

}  // namespace detail::inline LANEWISE_ISA::cl

// Each takes a device, and then the arguments of its namesake in `lanewise`. It uploads, runs,
// downloads and waits.
namespace opencl::inline LANEWISE_ISA {

// reduce(device, how, [op,] in..., out)
template <class How>
status reduce(const context& device, How /*how*/, const auto& first,
              const detail::any_view auto&... views) {
  if constexpr (detail::report_reduction_kind<How>()) {
    constexpr reduce_op kind = detail::reduce_op_of<How>;
    return detail::cl::fold_on<detail::ending_of(kind)>(device, {true, kind, {}, 0, 0}, first,
                                                        views...);
  }
  return {};
}

// softmax(device, [op,] in..., out)
status softmax(const context& device, const auto& first, const detail::any_view auto&... views) {
  return detail::cl::fold_on<detail::ending::rescaled>(device, {false, {}, row_op::softmax, -1, 1},
                                                       first, views...);
}

status log_softmax(const context& device, const auto& first,
                   const detail::any_view auto&... views) {
  return detail::cl::fold_on<detail::ending::rescaled>(
      device, {false, {}, row_op::log_softmax, -1, 1}, first, views...);
}

// rms_norm(device, x, [weight,] out, epsilon)
template <class... Rest>
  requires(sizeof...(Rest) == 2 || sizeof...(Rest) == 3)
status rms_norm(const context& device, const detail::any_view auto& x, const Rest&... rest) {
  return detail::cl::norm_on<row_op::rms_norm>(device, x, rest...);
}

// layer_norm(device, x, [weight, [bias,]] out, epsilon)
template <class... Rest>
  requires(sizeof...(Rest) >= 2 && sizeof...(Rest) <= 4)
status layer_norm(const context& device, const detail::any_view auto& x, const Rest&... rest) {
  return detail::cl::norm_on<row_op::layer_norm>(device, x, rest...);
}

}  // namespace opencl::inline LANEWISE_ISA
}  // namespace lanewise
