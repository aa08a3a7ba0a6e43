// out[i] = encode(op(decode(a[i]), decode(b[i]), ...))
#pragma once

#include "../call/arguments.hpp"
#include "../call/stored_bits.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../lanes/native.hpp"
#include "../lanes/upper_halves.hpp"
#include "../views/outputs.hpp"
#include "../views/tensor_view.hpp"
#include "misuse.hpp"
#include "typed_call.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// What from_arguments calls for apply.
template <class B>
struct applying {
  template <class Op, class Out, class... In>
  LANEWISE_FOLDS static status run(const Op& op, const part& which, const Out& out,
                                   const In&... in) {
    const upper_halves_guard guard;
    if constexpr (!any_view<Out>) {
      using First = decltype(out.first);
      using Second = decltype(out.second);
      if constexpr (report_misuse<B, Op, ending::stored, true, First, Second, In...>()) {
        return run_typed_call<B, formats_of<In...>, formats_of<First, Second>>(
            op, which, in..., out.first, out.second);
      }
    } else if constexpr (report_misuse<B, Op, ending::stored, false, Out, Out, In...>()) {
      const auto use = [&]<class To, class... From>(const Op& own, const To& to,
                                                    const From&... from) LANEWISE_FOLDS_LAMBDA {
        return run_typed_call<B, formats_of<From...>, formats_of<To>>(own, which, from..., to);
      };
      return on_stored_bits(use, op, out, in...);
    }
    return {};
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// apply(op, in..., out[, part]) runs a library op, a chain, or a pure generic functor over every
// element. The one to six inputs broadcast against each other by NumPy's rules, and must then have
// the output's shape; the element types may all differ. `out` is a view, or lw::outputs(first,
// second). A call that fails has written nothing.
template <class Backend = native, class Op, detail::any_view A, detail::destination B,
          detail::view_or_part C = part, detail::view_or_part D = part,
          detail::view_or_part E = part, detail::view_or_part F = part,
          detail::view_or_part G = part>
status apply(const Op& op, const A& a, const B& b, const C& c = {}, const D& d = {},
             const E& e = {}, const F& f = {}, const G& g = {}, const part& last = {}) {
  return detail::from_arguments<detail::applying<Backend>>(
      op, detail::input_places<A, B, C, D, E, F, G>{}, a, b, c, d, e, f, g, last);
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
