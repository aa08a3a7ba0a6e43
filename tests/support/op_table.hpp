// Every op with its reference and its bound. The tests, the exhaustive accuracy check and the
// benchmark all read this table, so that a bound is stated once.
#pragma once

#include "op_spec.hpp"
#include "ulp.hpp"

#include <lanewise/lanewise.hpp>

#include <cmath>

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
}  // namespace reference

inline constexpr double plain_ulp = 1.0;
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
  visit(op_spec{"fast::sqrt", reference::sqrt, fast_ulp}, lw::fast::sqrt);
  visit(op_spec{"fast::rsqrt", reference::rsqrt, fast_ulp}, lw::fast::rsqrt);
  visit(op_spec{"fast::exp", reference::exp, fast_ulp}, lw::fast::exp);
  visit(op_spec{"fast::log", reference::log, fast_ulp}, lw::fast::log);
  visit(op_spec{"fast::sin", reference::sin, fast_ulp}, lw::fast::sin);
  visit(op_spec{"fast::cos", reference::cos, fast_ulp}, lw::fast::cos);
}

}  // namespace support
