// Every op with its reference and its bound. The tests, the exhaustive accuracy check and the
// benchmark all read this table, so that a bound is stated once.
#pragma once

#include "op_spec.hpp"
#include "ulp.hpp"

#include <lanewise/lanewise.hpp>

#include <cmath>
#include <numbers>

namespace support {

namespace reference {
inline double abs(double x) { return std::fabs(x); }
inline double neg(double x) { return -x; }
inline double ceil(double x) { return std::ceil(x); }
inline double floor(double x) { return std::floor(x); }
inline double round(double x) { return std::nearbyint(x); }
inline double relu(double x) { return x <= 0 ? 0 : x; }
inline double square(double x) { return x * x; }
inline double sqrt(double x) { return std::sqrt(x); }
inline double rsqrt(double x) { return 1.0 / std::sqrt(x); }
inline double exp(double x) { return std::exp(x); }
inline double log(double x) { return std::log(x); }
inline double sin(double x) { return std::sin(x); }
inline double cos(double x) { return std::cos(x); }
inline double reciprocal(double x) { return 1 / x; }
inline double tanh(double x) { return std::tanh(x); }
inline double erf(double x) { return std::erf(x); }
inline double expm1(double x) { return std::expm1(x); }
inline double log1p(double x) { return std::log1p(x); }
inline double exp2(double x) { return std::exp2(x); }
inline double log2(double x) { return std::log2(x); }
inline double log10(double x) { return std::log10(x); }

// The activations' definitions, in forms that do not cancel. Double has range to spare for the
// tails of float32, and an input is limited only where an infinity would meet a 0.
inline double at_least(double x, double low) { return x < low ? low : x; }
inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
inline double silu(double x) { return at_least(x, -1e4) * sigmoid(x); }
inline double gelu(double x) { return at_least(x, -1e4) / 2 * std::erfc(-x / std::numbers::sqrt2); }
inline double gelu_tanh(double x) {
  const double inner = std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x);
  return at_least(x, -1e4) * sigmoid(2 * inner);
}
inline double softplus(double x) { return x > 100 ? x : std::log1p(std::exp(x)); }
inline double hard_sigmoid(double x) { return x > 3 ? 1 : at_least(x + 3, 0) / 6; }
inline double hard_swish(double x) { return at_least(x, -3) * hard_sigmoid(x); }

// An alpha just below a power of two makes the most of elu's error.
inline constexpr double alpha = 1.99f;
inline constexpr double slope = 0.01f;
inline double elu(double x) { return x < 0 ? alpha * std::expm1(x) : x; }
inline double leaky_relu(double x) { return x < 0 ? slope * x : x; }
}  // namespace reference

inline constexpr double plain_ulp = 1.0;
inline constexpr double composite_ulp = 2.0;
inline constexpr double fast_ulp = 3.0;

// Calls visit(op_spec, op) for each op. To keep compile time down, let the visitor only store a
// function pointer beside the spec, and loop over those at run time.
template <class Visitor>
void for_each_op(Visitor visit) {
  namespace lw = lanewise;
  visit(op_spec{"abs", reference::abs, correctly_rounded, true}, lw::abs);
  visit(op_spec{"neg", reference::neg, correctly_rounded, true}, lw::neg);
  visit(op_spec{"ceil", reference::ceil, correctly_rounded}, lw::ceil);
  visit(op_spec{"floor", reference::floor, correctly_rounded}, lw::floor);
  visit(op_spec{"round", reference::round, correctly_rounded}, lw::round);
  visit(op_spec{"relu", reference::relu, correctly_rounded}, lw::relu);
  visit(op_spec{"square", reference::square, correctly_rounded}, lw::square);
  visit(op_spec{"sqrt", reference::sqrt, correctly_rounded}, lw::sqrt);
  visit(op_spec{"rsqrt", reference::rsqrt, plain_ulp}, lw::rsqrt);
  visit(op_spec{"exp", reference::exp, plain_ulp}, lw::exp);
  visit(op_spec{"log", reference::log, plain_ulp}, lw::log);
  visit(op_spec{"sin", reference::sin, plain_ulp}, lw::sin);
  visit(op_spec{"cos", reference::cos, plain_ulp}, lw::cos);
  visit(op_spec{"reciprocal", reference::reciprocal, correctly_rounded}, lw::reciprocal);
  visit(op_spec{"tanh", reference::tanh, plain_ulp}, lw::tanh);
  visit(op_spec{"sigmoid", reference::sigmoid, plain_ulp}, lw::sigmoid);
  visit(op_spec{"erf", reference::erf, plain_ulp}, lw::erf);
  visit(op_spec{"expm1", reference::expm1, plain_ulp}, lw::expm1);
  visit(op_spec{"log1p", reference::log1p, plain_ulp}, lw::log1p);
  visit(op_spec{"exp2", reference::exp2, plain_ulp}, lw::exp2);
  visit(op_spec{"log2", reference::log2, plain_ulp}, lw::log2);
  visit(op_spec{"log10", reference::log10, plain_ulp}, lw::log10);
  visit(op_spec{"silu", reference::silu, composite_ulp}, lw::silu);
  visit(op_spec{"gelu", reference::gelu, composite_ulp}, lw::gelu);
  visit(op_spec{"gelu_tanh", reference::gelu_tanh, composite_ulp}, lw::gelu_tanh);
  visit(op_spec{"softplus", reference::softplus, composite_ulp}, lw::softplus);
  visit(op_spec{"hard_sigmoid", reference::hard_sigmoid, composite_ulp}, lw::hard_sigmoid);
  visit(op_spec{"hard_swish", reference::hard_swish, composite_ulp}, lw::hard_swish);
  // Lambdas, so that the type alone stands for the op and its parameter.
  visit(op_spec{"elu", reference::elu, composite_ulp, false, reference::alpha},
        [](auto v) { return lw::elu(reference::alpha)(v); });
  visit(op_spec{"leaky_relu", reference::leaky_relu, correctly_rounded, false, reference::slope},
        [](auto v) { return lw::leaky_relu(reference::slope)(v); });
  visit(op_spec{"fast::sqrt", reference::sqrt, fast_ulp}, lw::fast::sqrt);
  visit(op_spec{"fast::rsqrt", reference::rsqrt, fast_ulp}, lw::fast::rsqrt);
  visit(op_spec{"fast::exp", reference::exp, fast_ulp}, lw::fast::exp);
  visit(op_spec{"fast::log", reference::log, fast_ulp}, lw::fast::log);
  visit(op_spec{"fast::sin", reference::sin, fast_ulp}, lw::fast::sin);
  visit(op_spec{"fast::cos", reference::cos, fast_ulp}, lw::fast::cos);
  visit(op_spec{"fast::tanh", reference::tanh, fast_ulp}, lw::fast::tanh);
  visit(op_spec{"fast::sigmoid", reference::sigmoid, fast_ulp}, lw::fast::sigmoid);
  visit(op_spec{"fast::silu", reference::silu, fast_ulp}, lw::fast::silu);
}

}  // namespace support
