// Attributes, and what the compiler's flags allow.
#pragma once

#include "isa_namespace.hpp"

#if !defined(__GNUC__) || __cplusplus < 202002L
#error "lanewise needs GCC or Clang, and -std=c++20 or newer"
#endif

// For the members of plain data types. Files built with different -m flags share those types, so
// a member must never become a symbol that the linker could take from the wrong file.
#define LANEWISE_SHARED [[gnu::always_inline]] inline

// For the checks of a call, most of which fold away where the caller's shape is known.
#ifdef __OPTIMIZE__
#define LANEWISE_FOLDS [[gnu::always_inline]] inline
#else
#define LANEWISE_FOLDS inline
#endif

// For the steps of a kernel, which pay only if their vectors stay in registers. Kernels are
// `flatten`, which is enough for GCC, and compiles much faster there.
#if defined(__OPTIMIZE__) && defined(__clang__)
#define LANEWISE_INLINE [[gnu::always_inline]] inline
#define LANEWISE_INLINE_LAMBDA __attribute__((always_inline, flatten))
#else
#define LANEWISE_INLINE inline
#define LANEWISE_INLINE_LAMBDA
#endif

// GCC 12 warns, wrongly, about the undefined registers inside its own AVX-512 intrinsics.
#ifdef __clang__
#define LANEWISE_BEGIN_INTRINSICS
#define LANEWISE_END_INTRINSICS
#else
#define LANEWISE_BEGIN_INTRINSICS                                                      \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wuninitialized\"") \
      _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")
#define LANEWISE_END_INTRINSICS _Pragma("GCC diagnostic pop")
#endif

// What the AVX-512 back end needs. -mno-evex512 keeps the instructions but not the wide registers.
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__) && \
    (defined(__EVEX512__) || !defined(__EVEX256__))
#define LANEWISE_HAS_AVX512 1
#endif
