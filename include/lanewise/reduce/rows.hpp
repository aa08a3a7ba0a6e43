// Softmax and the norms. They work along the last axis, in place too; for another axis, permute the
// views. Parts divide the rows. A call that fails has written nothing.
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

// x / sqrt(mean(x * x) + epsilon), times a weight if there is one. The inputs broadcast as apply's
// do.
template <class Backend = native>
status rms_norm(const detail::any_view auto& x, const detail::any_view auto& out,
                detail::number auto epsilon, const part& which = {}) {
  return detail::normalize<Backend, row_op::rms_norm>(epsilon, which, out, x);
}

template <class Backend = native>
status rms_norm(const detail::any_view auto& x, const detail::any_view auto& weight,
                const detail::any_view auto& out, detail::number auto epsilon,
                const part& which = {}) {
  return detail::normalize<Backend, row_op::rms_norm>(epsilon, which, out, x, weight);
}

// (x - mean(x)) / sqrt(variance(x) + epsilon), with the biased variance, times a weight and plus a
// bias if there are any.
template <class Backend = native>
status layer_norm(const detail::any_view auto& x, const detail::any_view auto& out,
                  detail::number auto epsilon, const part& which = {}) {
  return detail::normalize<Backend, row_op::layer_norm>(epsilon, which, out, x);
}

template <class Backend = native>
status layer_norm(const detail::any_view auto& x, const detail::any_view auto& weight,
                  const detail::any_view auto& out, detail::number auto epsilon,
                  const part& which = {}) {
  return detail::normalize<Backend, row_op::layer_norm>(epsilon, which, out, x, weight);
}

template <class Backend = native>
status layer_norm(const detail::any_view auto& x, const detail::any_view auto& weight,
                  const detail::any_view auto& bias, const detail::any_view auto& out,
                  detail::number auto epsilon, const part& which = {}) {
  return detail::normalize<Backend, row_op::layer_norm>(epsilon, which, out, x, weight, bias);
}

// exp(x) / sum(exp(x)). A row of only -infinity gives zeros.
template <class Backend = native>
status softmax(const detail::any_view auto& in, const detail::any_view auto& out,
               const part& which = {}) {
  return detail::softmaxing<Backend, row_op::softmax>::run(identity, which, out, in);
}

// softmax(op, in..., out[, part]) takes what apply would compute from an op and its inputs.
template <class Backend = native, class Op, detail::any_view A, detail::any_view B,
          detail::view_or_part C = part, detail::view_or_part D = part,
          detail::view_or_part E = part, detail::view_or_part F = part,
          detail::view_or_part G = part>
status softmax(const Op& op, const A& a, const B& b, const C& c = {}, const D& d = {},
               const E& e = {}, const F& f = {}, const G& g = {}, const part& last = {}) {
  return detail::from_arguments<detail::softmaxing<Backend, row_op::softmax>>(
      op, detail::input_places<A, B, C, D, E, F, G>{}, a, b, c, d, e, f, g, last);
}

// x - log(sum(exp(x))). A row of only -infinity stays so.
template <class Backend = native>
status log_softmax(const detail::any_view auto& in, const detail::any_view auto& out,
                   const part& which = {}) {
  return detail::softmaxing<Backend, row_op::log_softmax>::run(identity, which, out, in);
}

// log_softmax(op, in..., out[, part]) takes what apply would compute from an op and its inputs.
template <class Backend = native, class Op, detail::any_view A, detail::any_view B,
          detail::view_or_part C = part, detail::view_or_part D = part,
          detail::view_or_part E = part, detail::view_or_part F = part,
          detail::view_or_part G = part>
status log_softmax(const Op& op, const A& a, const B& b, const C& c = {}, const D& d = {},
                   const E& e = {}, const F& f = {}, const G& g = {}, const part& last = {}) {
  return detail::from_arguments<detail::softmaxing<Backend, row_op::log_softmax>>(
      op, detail::input_places<A, B, C, D, E, F, G>{}, a, b, c, d, e, f, g, last);
}

}  // namespace lanewise::inline LANEWISE_ISA
