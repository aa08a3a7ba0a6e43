// Softmax and the norms. They work along the last axis, in place too; for another axis, permute the
// views. Parts divide the rows. A call that fails has written nothing.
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

// x / sqrt(mean(x * x) + epsilon) * weight. The inputs broadcast as apply's do.
template <class Backend = native, detail::any_view X, detail::any_view Weight>
status rms_norm(const X& x, const Weight& weight, const detail::any_view auto& out,
                detail::number auto epsilon, const part& which = {}) {
  return detail::typed_rows<Backend, row_op::rms_norm, detail::type_list<X>, Weight>::run(
      identity, static_cast<double>(epsilon), which, out, x, weight);
}

// (x - mean(x)) / sqrt(variance(x) + epsilon) * weight + bias, with the biased variance.
template <class Backend = native, detail::any_view X, detail::any_view Weight,
          detail::any_view Bias>
status layer_norm(const X& x, const Weight& weight, const Bias& bias,
                  const detail::any_view auto& out, detail::number auto epsilon,
                  const part& which = {}) {
  return detail::typed_rows<Backend, row_op::layer_norm, detail::type_list<X>, Weight, Bias>::run(
      identity, static_cast<double>(epsilon), which, out, x, weight, bias);
}

// exp(x) / sum(exp(x)). A row of only -infinity gives zeros.
template <class Backend = native>
status softmax(const detail::any_view auto& in, const detail::any_view auto& out,
               const part& which = {}) {
  return detail::softmax_to<Backend, row_op::softmax>(identity, which, out, in);
}

// The same, on what apply would compute from an op and its inputs.
template <class Backend = native>
status softmax(const auto& op, const detail::any_view auto& in, const detail::any_view auto& out,
               const part& which = {}) {
  return detail::softmax_to<Backend, row_op::softmax>(op, which, out, in);
}

template <class Backend = native>
status softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
               const detail::any_view auto& out, const part& which = {}) {
  return detail::softmax_to<Backend, row_op::softmax>(op, which, out, a, b);
}

template <class Backend = native>
status softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
               const detail::any_view auto& c, const detail::any_view auto& out,
               const part& which = {}) {
  return detail::softmax_to<Backend, row_op::softmax>(op, which, out, a, b, c);
}

template <class Backend = native>
status softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
               const detail::any_view auto& c, const detail::any_view auto& d,
               const detail::any_view auto& out, const part& which = {}) {
  return detail::softmax_to<Backend, row_op::softmax>(op, which, out, a, b, c, d);
}

template <class Backend = native>
status softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
               const detail::any_view auto& c, const detail::any_view auto& d,
               const detail::any_view auto& e, const detail::any_view auto& out,
               const part& which = {}) {
  return detail::softmax_to<Backend, row_op::softmax>(op, which, out, a, b, c, d, e);
}

template <class Backend = native>
status softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
               const detail::any_view auto& c, const detail::any_view auto& d,
               const detail::any_view auto& e, const detail::any_view auto& f,
               const detail::any_view auto& out, const part& which = {}) {
  return detail::softmax_to<Backend, row_op::softmax>(op, which, out, a, b, c, d, e, f);
}

// x - log(sum(exp(x))). A row of only -infinity stays so.
template <class Backend = native>
status log_softmax(const detail::any_view auto& in, const detail::any_view auto& out,
                   const part& which = {}) {
  return detail::softmax_to<Backend, row_op::log_softmax>(identity, which, out, in);
}

// The same, on what apply would compute from an op and its inputs.
template <class Backend = native>
status log_softmax(const auto& op, const detail::any_view auto& in,
                   const detail::any_view auto& out, const part& which = {}) {
  return detail::softmax_to<Backend, row_op::log_softmax>(op, which, out, in);
}

template <class Backend = native>
status log_softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
                   const detail::any_view auto& out, const part& which = {}) {
  return detail::softmax_to<Backend, row_op::log_softmax>(op, which, out, a, b);
}

template <class Backend = native>
status log_softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
                   const detail::any_view auto& c, const detail::any_view auto& out,
                   const part& which = {}) {
  return detail::softmax_to<Backend, row_op::log_softmax>(op, which, out, a, b, c);
}

template <class Backend = native>
status log_softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
                   const detail::any_view auto& c, const detail::any_view auto& d,
                   const detail::any_view auto& out, const part& which = {}) {
  return detail::softmax_to<Backend, row_op::log_softmax>(op, which, out, a, b, c, d);
}

template <class Backend = native>
status log_softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
                   const detail::any_view auto& c, const detail::any_view auto& d,
                   const detail::any_view auto& e, const detail::any_view auto& out,
                   const part& which = {}) {
  return detail::softmax_to<Backend, row_op::log_softmax>(op, which, out, a, b, c, d, e);
}

template <class Backend = native>
status log_softmax(const auto& op, const detail::any_view auto& a, const detail::any_view auto& b,
                   const detail::any_view auto& c, const detail::any_view auto& d,
                   const detail::any_view auto& e, const detail::any_view auto& f,
                   const detail::any_view auto& out, const part& which = {}) {
  return detail::softmax_to<Backend, row_op::log_softmax>(op, which, out, a, b, c, d, e, f);
}

}  // namespace lanewise::inline LANEWISE_ISA
