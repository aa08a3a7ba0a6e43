// out = encode(fold(op(decode(a), decode(b), ...))), over some axes.
#pragma once

#include "../call/arguments.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../lanes/native.hpp"
#include "../ops/identity.hpp"
#include "../views/outputs.hpp"
#include "kinds.hpp"
#include "typed_fold.hpp"

namespace lanewise::inline LANEWISE_ISA {

// `how` is lw::sum, mean, maximum, minimum, argmax or argmin. The output has the input's rank, and
// the axes where it has extent 1 are folded; one of rank 0 folds them all. An index counts through
// the folded axes in row-major order. Parts divide the outputs. A call that fails has written
// nothing.
template <class Backend = native, class How>
status reduce(How /*how*/, const detail::any_view auto& in, const detail::any_view auto& out,
              const part& which = {}) {
  return detail::reducing<Backend, How>::run(identity, which, out, in);
}

// reduce(how, op, in..., out[, part]) folds what apply would compute from an op and its inputs.
template <class Backend = native, class How, class Op, detail::any_view A, detail::any_view B,
          detail::view_or_part C = part, detail::view_or_part D = part,
          detail::view_or_part E = part, detail::view_or_part F = part,
          detail::view_or_part G = part>
status reduce(How /*how*/, const Op& op, const A& a, const B& b, const C& c = {}, const D& d = {},
              const E& e = {}, const F& f = {}, const G& g = {}, const part& last = {}) {
  return detail::from_arguments<detail::reducing<Backend, How>>(
      op, detail::input_places<A, B, C, D, E, F, G>{}, a, b, c, d, e, f, g, last);
}

}  // namespace lanewise::inline LANEWISE_ISA
