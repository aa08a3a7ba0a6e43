// out[i] = encode(op(decode(a[i]), decode(b[i]), ...))
#pragma once

#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../lanes/native.hpp"
#include "../views/outputs.hpp"
#include "../views/tensor_view.hpp"
#include "misuse.hpp"
#include "pipeline.hpp"
#include "typed_call.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <class B, class Op, class Out, class... In>
LANEWISE_FOLDS status apply_to(const Op& op, const part& which, const Out& out, const In&... in) {
  if constexpr (any_view<Out>) {
    if constexpr (report_misuse<B, Op, false, Out, Out, In...>())
      return typed_call<B, Op, type_list<In...>, type_list<Out>>::run(op, which, in..., out);
  } else {
    using First = decltype(out.first);
    using Second = decltype(out.second);
    if constexpr (report_misuse<B, Op, true, First, Second, In...>()) {
      return typed_call<B, Op, type_list<In...>, type_list<First, Second>>::run(
          op, which, in..., out.first, out.second);
    }
  }
  return {};
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// Runs a library op, a chain, or a pure generic functor over every element. The inputs broadcast
// against each other by NumPy's rules, and must then have the output's shape; the element types may
// all differ. `out` is a view, or lw::outputs(first, second). A call that fails has written
// nothing.
//
// There is one function for each number of inputs, so that the part may be given in braces.
template <class Backend = native, class Op, class T, class In, class U, class Out>
status apply(const Op& op, const tensor_view<T, In>& in, const tensor_view<U, Out>& out,
             const part& which = {}) {
  return detail::apply_to<Backend>(op, which, out, in);
}

template <class Backend = native, class Op, class T, class In, class First, class Second>
status apply(const Op& op, const tensor_view<T, In>& in, const output_pair<First, Second>& out,
             const part& which = {}) {
  return detail::apply_to<Backend>(op, which, out, in);
}

template <class Backend = native>
status apply(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
             const detail::destination auto& out, const part& which = {}) {
  return detail::apply_to<Backend>(op, which, out, a, b);
}

template <class Backend = native>
status apply(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
             const detail::any_view auto& c, const detail::destination auto& out,
             const part& which = {}) {
  return detail::apply_to<Backend>(op, which, out, a, b, c);
}

template <class Backend = native>
status apply(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
             const detail::any_view auto& c, const detail::any_view auto& d,
             const detail::destination auto& out, const part& which = {}) {
  return detail::apply_to<Backend>(op, which, out, a, b, c, d);
}

template <class Backend = native>
status apply(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
             const detail::any_view auto& c, const detail::any_view auto& d,
             const detail::any_view auto& e, const detail::destination auto& out,
             const part& which = {}) {
  return detail::apply_to<Backend>(op, which, out, a, b, c, d, e);
}

template <class Backend = native>
status apply(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
             const detail::any_view auto& c, const detail::any_view auto& d,
             const detail::any_view auto& e, const detail::any_view auto& f,
             const detail::destination auto& out, const part& which = {}) {
  return detail::apply_to<Backend>(op, which, out, a, b, c, d, e, f);
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
