// Attributes, and what the compiler's flags allow.
#pragma once

#include "isa_namespace.hpp"

#if !(defined(__GNUC__) || defined(__clang__)) || __cplusplus < 202002L
#error "lanewise needs GCC or Clang, and -std=c++20 or newer"
#endif

// Whether to leave out the paths that only buy speed. Xcode builds every release with -Os, so there
// the flag does not say that size matters.
#ifndef LANEWISE_SMALL_CODE
#if defined(__OPTIMIZE_SIZE__) && !defined(__APPLE__)
#define LANEWISE_SMALL_CODE 1
#else
#define LANEWISE_SMALL_CODE 0
#endif
#endif

// For the members of plain data types. Files built with different -m flags share those types, so
// a member must never become a symbol that the linker could take from the wrong file.
#define LANEWISE_SHARED [[gnu::always_inline]] inline

// For the checks of a call, most of which fold away where the caller's shape is known.
#if defined(__OPTIMIZE__) && !LANEWISE_SMALL_CODE
#define LANEWISE_FOLDS [[gnu::always_inline]] inline
#define LANEWISE_FOLDS_LAMBDA __attribute__((always_inline))
#else
#define LANEWISE_FOLDS inline
#define LANEWISE_FOLDS_LAMBDA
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

// -mno-evex512 keeps AVX-512's instructions but not its wide registers. GCC 16 dropped that flag,
// and __EVEX512__ with it.
#if defined(__EVEX256__) && !defined(__EVEX512__) && (defined(__clang__) || __GNUC__ < 16)
#define LANEWISE_NO_EVEX512 1
#elif defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#define LANEWISE_HAS_AVX512 1
#endif

namespace lanewise::detail {

// Files that differ in this share their functions, of which the linker keeps any one. So it may
// change how a function does its job, but neither that job nor a type.
constexpr bool small_code = LANEWISE_SMALL_CODE;

}  // namespace lanewise::detail
