// Attributes, and the namespace that keeps code built with different flags apart.
#pragma once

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

// 1 if the macro is defined as 1 or as nothing, else 0.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define LANEWISE_FLAG(macro) LANEWISE_FLAG_VALUE(macro)
#define LANEWISE_FLAG_VALUE(value) LANEWISE_FLAG_TEST(LANEWISE_FLAG_SET_##value)
#define LANEWISE_FLAG_TEST(comma_if_set) LANEWISE_FLAG_PICK(comma_if_set 1, 0, )
#define LANEWISE_FLAG_PICK(ignored, result, ...) result
#define LANEWISE_FLAG_SET_1 ,
#define LANEWISE_FLAG_SET_ ,
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

#define LANEWISE_PASTE(...) LANEWISE_PASTE_VALUES(__VA_ARGS__)
#define LANEWISE_PASTE_VALUES(a, b, c, d, e, f, g, h) a##b##c##d##e##f##g##h
#define LANEWISE_FLAGS(a, b, c, d, e, f)                                                       \
  LANEWISE_PASTE(f_, , LANEWISE_FLAG(a), LANEWISE_FLAG(b), LANEWISE_FLAG(c), LANEWISE_FLAG(d), \
                 LANEWISE_FLAG(e), LANEWISE_FLAG(f))

// All code lives in an inline namespace of this name, with one digit for each feature that we
// test or that the compiler may use unasked. Only plain data types stay outside it.
#define LANEWISE_ISA                                                                            \
  LANEWISE_PASTE(isa_,                                                                          \
                 LANEWISE_FLAGS(LANEWISE_SCALAR_ONLY, __FAST_MATH__, __FINITE_MATH_ONLY__,      \
                                __SSE2__, __SSE3__, __SSSE3__),                                 \
                 LANEWISE_FLAGS(__SSE4_1__, __SSE4_2__, __AVX__, __AVX2__, __FMA__, __F16C__),  \
                 LANEWISE_FLAGS(__POPCNT__, __LZCNT__, __BMI__, __BMI2__, __MOVBE__, __GFNI__), \
                 LANEWISE_FLAGS(__AVX512F__, __AVX512BW__, __AVX512DQ__, __AVX512VL__,          \
                                __AVX512VBMI__, __AVX512VBMI2__),                               \
                 LANEWISE_FLAGS(__AVX512CD__, __AVX512IFMA__, __AVX512VNNI__, __AVXVNNI__,      \
                                __AVX512VPOPCNTDQ__, __SSE4A__),                                \
                 LANEWISE_FLAGS(__AVX512FP16__, __APX_F__, __ARM_NEON, __ARM_FEATURE_FMA,       \
                                __ARM_FEATURE_IDIV, __ARM_FEATURE_FP16_VECTOR_ARITHMETIC),      \
                 LANEWISE_FLAGS(__ARM_FEATURE_DOTPROD, __ARM_FEATURE_SHA3, __ARM_FEATURE_SVE,   \
                                __ARM_FEATURE_SVE2, __ARM_FEATURE_ATOMICS, __riscv_vector))
