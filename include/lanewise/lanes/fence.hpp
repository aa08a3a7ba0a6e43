// Hides where a float or a double came from, so that no compiler flag can contract or reorder the
// steps around it. An empty `asm` does that, and costs nothing if it names the value's own
// register.
#pragma once

#include "../core/config.hpp"

// The registers of each type. Where the hardware lacks a type, it lies in integer registers.
#if defined(__SSE2_MATH__)
#define LANEWISE_FLOAT_AT "+x"
#define LANEWISE_DOUBLE_AT "+x"
#elif defined(__aarch64__) && defined(__ARM_FP)
#define LANEWISE_FLOAT_AT "+w"
#define LANEWISE_DOUBLE_AT "+w"
#elif defined(__ARM_FP) && (__ARM_FP & 8) != 0
#define LANEWISE_FLOAT_AT "+t"
#define LANEWISE_DOUBLE_AT "+w"
#elif defined(__ARM_FP)
#define LANEWISE_FLOAT_AT "+t"
#elif defined(__riscv_flen)
#define LANEWISE_FLOAT_AT "+f"
#if __riscv_flen >= 64
#define LANEWISE_DOUBLE_AT "+f"
#endif
#elif defined(__arm__) || defined(__riscv) || defined(__wasm__)
#define LANEWISE_FLOAT_AT "+r"
#else
// Memory suits any target, and drops the extra precision of x87's registers.
#define LANEWISE_FLOAT_AT "+m"
#define LANEWISE_DOUBLE_AT "+m"
#endif
#ifndef LANEWISE_DOUBLE_AT
#define LANEWISE_DOUBLE_AT "+r"
#endif

namespace lanewise::detail::inline LANEWISE_ISA {

LANEWISE_FOLDS float fence(float x) {
  __asm__("" : LANEWISE_FLOAT_AT(x));
  return x;
}
LANEWISE_FOLDS double fence(double x) {
  __asm__("" : LANEWISE_DOUBLE_AT(x));
  return x;
}

// Hides both values in one step, so that neither is known apart from the other.
LANEWISE_FOLDS void tie(float& a, float& b) {
  __asm__("" : LANEWISE_FLOAT_AT(a), LANEWISE_FLOAT_AT(b));
}
LANEWISE_FOLDS void tie(double& a, double& b) {
  __asm__("" : LANEWISE_DOUBLE_AT(a), LANEWISE_DOUBLE_AT(b));
}

}  // namespace lanewise::detail::inline LANEWISE_ISA

#undef LANEWISE_FLOAT_AT
#undef LANEWISE_DOUBLE_AT
