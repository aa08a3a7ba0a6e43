// From an op as a run-time value to the typed interface's function object.
#pragma once

#include "../core/config.hpp"
#include "../ops/abs.hpp"
#include "../ops/affine.hpp"
#include "../ops/ceil.hpp"
#include "../ops/clamp.hpp"
#include "../ops/cos.hpp"
#include "../ops/exp.hpp"
#include "../ops/fast/exp.hpp"
#include "../ops/fast/log.hpp"
#include "../ops/fast/sin.hpp"
#include "../ops/fast/sqrt.hpp"
#include "../ops/identity.hpp"
#include "../ops/log.hpp"
#include "../ops/neg.hpp"
#include "../ops/rsqrt.hpp"
#include "../ops/sin.hpp"
#include "../ops/sqrt.hpp"
#include "../ops/square.hpp"
#include "descriptor.hpp"
#include "unary_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Returns visit(function object). logical_not has none, and counts as identity.
template <class Visit>
LANEWISE_INLINE auto visit_op(const unary_descriptor& step, const Visit& visit) {
  switch (step.op) {
    case unary_op::abs:
      return visit(lanewise::abs);
    case unary_op::neg:
      return visit(lanewise::neg);
    case unary_op::exp:
      return visit(lanewise::exp);
    case unary_op::log:
      return visit(lanewise::log);
    case unary_op::sqrt:
      return visit(lanewise::sqrt);
    case unary_op::rsqrt:
      return visit(lanewise::rsqrt);
    case unary_op::sin:
      return visit(lanewise::sin);
    case unary_op::cos:
      return visit(lanewise::cos);
    case unary_op::ceil:
      return visit(lanewise::ceil);
    case unary_op::square:
      return visit(lanewise::square);
    case unary_op::fast_exp:
      return visit(fast::exp);
    case unary_op::fast_log:
      return visit(fast::log);
    case unary_op::fast_sqrt:
      return visit(fast::sqrt);
    case unary_op::fast_rsqrt:
      return visit(fast::rsqrt);
    case unary_op::fast_sin:
      return visit(fast::sin);
    case unary_op::fast_cos:
      return visit(fast::cos);
    case unary_op::affine:
      return visit(lanewise::affine(step.parameters[0], step.parameters[1]));
    case unary_op::clamp:
      return visit(lanewise::clamp(step.parameters[0], step.parameters[1]));
    case unary_op::identity:
    case unary_op::logical_not:
      break;
  }
  return visit(lanewise::identity);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
