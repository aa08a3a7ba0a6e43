// The one list of ops. The enums unary_op and binary_op, their names, the dispatch of workloads and
// OpenCL, and the tests' loops all follow from it.
//
// A line gives an enumerator and an object of the op's type. Its place is the enumerator's value,
// which programs store, so a new op goes at the end.
#pragma once

#include "abs.hpp"
#include "add.hpp"
#include "affine.hpp"
#include "bitwise.hpp"
#include "ceil.hpp"
#include "clamp.hpp"
#include "comparisons.hpp"
#include "cos.hpp"
#include "div.hpp"
#include "elu.hpp"
#include "erf.hpp"
#include "exp.hpp"
#include "exp2.hpp"
#include "expm1.hpp"
#include "fast/exp.hpp"
#include "fast/log.hpp"
#include "fast/sigmoid.hpp"
#include "fast/sin.hpp"
#include "fast/sqrt.hpp"
#include "fast/tanh.hpp"
#include "floor.hpp"
#include "floor_div.hpp"
#include "gelu.hpp"
#include "gelu_tanh.hpp"
#include "hard_sigmoid.hpp"
#include "hard_swish.hpp"
#include "identity.hpp"
#include "leaky_relu.hpp"
#include "log.hpp"
#include "log10.hpp"
#include "log1p.hpp"
#include "log2.hpp"
#include "logical_not.hpp"
#include "lookup.hpp"
#include "maximum.hpp"
#include "min_max.hpp"
#include "minimum.hpp"
#include "mod.hpp"
#include "mul.hpp"
#include "neg.hpp"
#include "pow.hpp"
#include "reciprocal.hpp"
#include "relu.hpp"
#include "round.hpp"
#include "rsqrt.hpp"
#include "sigmoid.hpp"
#include "silu.hpp"
#include "sin.hpp"
#include "softplus.hpp"
#include "sqrt.hpp"
#include "square.hpp"
#include "squared_difference.hpp"
#include "sub.hpp"
#include "tanh.hpp"
#include "where.hpp"

// clang-format off
#define LANEWISE_UNARY_OPS(OP) \
  OP(abs, lanewise::abs) \
  OP(neg, lanewise::neg) \
  OP(exp, lanewise::exp) \
  OP(log, lanewise::log) \
  OP(sqrt, lanewise::sqrt) \
  OP(rsqrt, lanewise::rsqrt) \
  OP(sin, lanewise::sin) \
  OP(cos, lanewise::cos) \
  OP(ceil, lanewise::ceil) \
  OP(square, lanewise::square) \
  OP(identity, lanewise::identity) \
  OP(logical_not, lanewise::detail::logical_not_op{}) \
  OP(fast_exp, lanewise::fast::exp) \
  OP(fast_log, lanewise::fast::log) \
  OP(fast_sqrt, lanewise::fast::sqrt) \
  OP(fast_rsqrt, lanewise::fast::rsqrt) \
  OP(fast_sin, lanewise::fast::sin) \
  OP(fast_cos, lanewise::fast::cos) \
  OP(affine, lanewise::affine(1, 0)) \
  OP(clamp, lanewise::clamp(0, 1)) \
  OP(floor, lanewise::floor) \
  OP(round, lanewise::round) \
  OP(relu, lanewise::relu) \
  OP(reciprocal, lanewise::reciprocal) \
  OP(leaky_relu, lanewise::leaky_relu(1)) \
  OP(tanh, lanewise::tanh) \
  OP(sigmoid, lanewise::sigmoid) \
  OP(erf, lanewise::erf) \
  OP(expm1, lanewise::expm1) \
  OP(log1p, lanewise::log1p) \
  OP(exp2, lanewise::exp2) \
  OP(log2, lanewise::log2) \
  OP(log10, lanewise::log10) \
  OP(silu, lanewise::silu) \
  OP(gelu, lanewise::gelu) \
  OP(gelu_tanh, lanewise::gelu_tanh) \
  OP(softplus, lanewise::softplus) \
  OP(elu, lanewise::elu(1)) \
  OP(hard_sigmoid, lanewise::hard_sigmoid) \
  OP(hard_swish, lanewise::hard_swish) \
  OP(fast_tanh, lanewise::fast::tanh) \
  OP(fast_sigmoid, lanewise::fast::sigmoid) \
  OP(fast_silu, lanewise::fast::silu)

#define LANEWISE_BINARY_OPS(OP) \
  OP(add, lanewise::add) \
  OP(sub, lanewise::sub) \
  OP(mul, lanewise::mul) \
  OP(div, lanewise::div) \
  OP(minimum, lanewise::minimum) \
  OP(maximum, lanewise::maximum) \
  OP(squared_difference, lanewise::squared_difference) \
  OP(equal, lanewise::equal) \
  OP(not_equal, lanewise::not_equal) \
  OP(less, lanewise::less) \
  OP(less_equal, lanewise::less_equal) \
  OP(greater, lanewise::greater) \
  OP(greater_equal, lanewise::greater_equal) \
  OP(pow, lanewise::pow) \
  OP(floor_div, lanewise::floor_div) \
  OP(mod, lanewise::mod) \
  OP(bitwise_and, lanewise::bitwise_and) \
  OP(bitwise_or, lanewise::bitwise_or) \
  OP(bitwise_xor, lanewise::bitwise_xor)
// clang-format on
