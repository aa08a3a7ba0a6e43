// out = encode(fold(op(decode(a), decode(b), ...))), over some axes.
#pragma once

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
// the axes where it has extent 1 are folded; an index counts through them in row-major order. Parts
// divide the outputs. A call that fails has written nothing.
template <class Backend = native, detail::reduction_kind How>
status reduce(How /*how*/, const detail::any_view auto& in, const detail::any_view auto& out,
              const part& which = {}) {
  return detail::reduce_to<Backend, How>(identity, which, out, in);
}

// The same, on what apply would compute from an op and its inputs. There is one function for each
// number of inputs, so that the part may be given in braces.
template <class Backend = native, detail::reduction_kind How>
status reduce(How /*how*/, const auto& op, const detail::any_view auto& in,
              const detail::any_view auto& out, const part& which = {}) {
  return detail::reduce_to<Backend, How>(op, which, out, in);
}

template <class Backend = native, detail::reduction_kind How>
status reduce(How /*how*/, const auto& op, const detail::any_view auto& a,
              const detail::any_view auto& b, const detail::any_view auto& out,
              const part& which = {}) {
  return detail::reduce_to<Backend, How>(op, which, out, a, b);
}

template <class Backend = native, detail::reduction_kind How>
status reduce(How /*how*/, const auto& op, const detail::any_view auto& a,
              const detail::any_view auto& b, const detail::any_view auto& c,
              const detail::any_view auto& out, const part& which = {}) {
  return detail::reduce_to<Backend, How>(op, which, out, a, b, c);
}

template <class Backend = native, detail::reduction_kind How>
status reduce(How /*how*/, const auto& op, const detail::any_view auto& a,
              const detail::any_view auto& b, const detail::any_view auto& c,
              const detail::any_view auto& d, const detail::any_view auto& out,
              const part& which = {}) {
  return detail::reduce_to<Backend, How>(op, which, out, a, b, c, d);
}

template <class Backend = native, detail::reduction_kind How>
status reduce(How /*how*/, const auto& op, const detail::any_view auto& a,
              const detail::any_view auto& b, const detail::any_view auto& c,
              const detail::any_view auto& d, const detail::any_view auto& e,
              const detail::any_view auto& out, const part& which = {}) {
  return detail::reduce_to<Backend, How>(op, which, out, a, b, c, d, e);
}

template <class Backend = native, detail::reduction_kind How>
status reduce(How /*how*/, const auto& op, const detail::any_view auto& a,
              const detail::any_view auto& b, const detail::any_view auto& c,
              const detail::any_view auto& d, const detail::any_view auto& e,
              const detail::any_view auto& f, const detail::any_view auto& out,
              const part& which = {}) {
  return detail::reduce_to<Backend, How>(op, which, out, a, b, c, d, e, f);
}

}  // namespace lanewise::inline LANEWISE_ISA
