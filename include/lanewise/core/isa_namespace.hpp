// LANEWISE_ISA names the inline namespace of all our code; only plain data types stay outside it.
//
// The linker merges inline functions by name, so two files must get different names if their flags
// allow different instructions. The name is an architecture's level, then a short code for each
// further feature that we test or that the compiler may use unasked. -march=x86-64-v3 gives
// `x86_v3`, and adding -mgfni gives `x86_v3_g`. To add a feature, give it a code that its
// architecture does not use yet. A join takes up to eight pieces, each of which may be a join.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)

// `yes` if the macro is defined as 1 or as nothing, else `no`.
#define LANEWISE_CHOOSE(macro, yes, no) LANEWISE_CHOOSE_VALUE(macro, yes, no)
#define LANEWISE_CHOOSE_VALUE(value, yes, no) LANEWISE_CHOOSE_TEST(LANEWISE_SET_##value, yes, no)
#define LANEWISE_CHOOSE_TEST(comma_if_set, yes, no) LANEWISE_SECOND(comma_if_set yes, no, )
#define LANEWISE_SECOND(first, second, ...) second
#define LANEWISE_SET_1 ,
#define LANEWISE_SET_ ,

#define LANEWISE_FLAG(macro) LANEWISE_CHOOSE(macro, 1, 0)
#define LANEWISE_IF(macro, code) LANEWISE_CHOOSE(macro, code, )

// The pieces as one word. A ninth piece would be a second word, which does not compile.
#define LANEWISE_JOIN(...) LANEWISE_JOIN_EIGHT(__VA_ARGS__, , , , , , , , , )
#define LANEWISE_JOIN_EIGHT(a, b, c, d, e, f, g, h, ninth, ...) a##b##c##d##e##f##g##h ninth

// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

#if defined(__x86_64__) || defined(__i386__)

// What each level of the x86-64 ABI adds. A level that is incomplete is spelled out.
#define LANEWISE_X86_V2                                                     \
  LANEWISE_JOIN(LANEWISE_IF(__SSE3__, _3), LANEWISE_IF(__SSSE3__, _s3),     \
                LANEWISE_IF(__SSE4_1__, _41), LANEWISE_IF(__SSE4_2__, _42), \
                LANEWISE_IF(__POPCNT__, _p))
#define LANEWISE_X86_V3                                                                          \
  LANEWISE_JOIN(LANEWISE_IF(__AVX__, _a), LANEWISE_IF(__AVX2__, _a2), LANEWISE_IF(__FMA__, _f),  \
                LANEWISE_IF(__F16C__, _c), LANEWISE_IF(__LZCNT__, _l), LANEWISE_IF(__BMI__, _b), \
                LANEWISE_IF(__BMI2__, _b2), LANEWISE_IF(__MOVBE__, _m))
#define LANEWISE_X86_V4                                                         \
  LANEWISE_JOIN(LANEWISE_IF(__AVX512F__, _z), LANEWISE_IF(__AVX512BW__, _bw),   \
                LANEWISE_IF(__AVX512CD__, _cd), LANEWISE_IF(__AVX512DQ__, _dq), \
                LANEWISE_IF(__AVX512VL__, _vl))

#if !defined(__SSE4_2__) || !defined(__POPCNT__)
#define LANEWISE_LEVEL                                                                       \
  LANEWISE_JOIN(LANEWISE_CHOOSE(__SSE2__, x86_v1, x86_v0), LANEWISE_X86_V2, LANEWISE_X86_V3, \
                LANEWISE_X86_V4)
#elif !defined(__AVX2__) || !defined(__FMA__) || !defined(__F16C__) || !defined(__LZCNT__) || \
    !defined(__BMI__) || !defined(__BMI2__) || !defined(__MOVBE__)
#define LANEWISE_LEVEL LANEWISE_JOIN(x86_v2, LANEWISE_X86_V3, LANEWISE_X86_V4)
#elif !defined(__AVX512BW__) || !defined(__AVX512CD__) || !defined(__AVX512DQ__) || \
    !defined(__AVX512VL__)
#define LANEWISE_LEVEL LANEWISE_JOIN(x86_v3, LANEWISE_X86_V4)
#else
#define LANEWISE_LEVEL x86_v4
#endif

#define LANEWISE_FEATURES                                                                          \
  LANEWISE_JOIN(                                                                                   \
      LANEWISE_JOIN(LANEWISE_IF(__SSE4A__, _4a), LANEWISE_IF(__FMA4__, _f4),                       \
                    LANEWISE_IF(__XOP__, _x), LANEWISE_IF(__TBM__, _t), LANEWISE_IF(__GFNI__, _g), \
                    LANEWISE_IF(__APX_F__, _r), LANEWISE_IF(__EVEX512__, _e),                      \
                    LANEWISE_IF(__AVX10_2__, _10)),                                                \
      LANEWISE_JOIN(LANEWISE_IF(__AVXVNNI__, _an), LANEWISE_IF(__AVXIFMA__, _ai),                  \
                    LANEWISE_IF(__AVXVNNIINT8__, _a8), LANEWISE_IF(__AVXVNNIINT16__, _aw),         \
                    LANEWISE_IF(__AVXNECONVERT__, _ac), LANEWISE_IF(__AVX512ER__, _er)),           \
      LANEWISE_JOIN(LANEWISE_IF(__AVX512VBMI__, _v), LANEWISE_IF(__AVX512VBMI2__, _w),             \
                    LANEWISE_IF(__AVX512IFMA__, _i), LANEWISE_IF(__AVX512VNNI__, _n),              \
                    LANEWISE_IF(__AVX512VPOPCNTDQ__, _q), LANEWISE_IF(__AVX512BITALG__, _k),       \
                    LANEWISE_IF(__AVX512BF16__, _y), LANEWISE_IF(__AVX512FP16__, _h)))

#elif defined(__aarch64__) || defined(__arm__)

// __ARM_FP is a set of bits, one for each width that the floating-point unit has.
#ifdef __ARM_FP
#define LANEWISE_ARM_FP LANEWISE_JOIN(_fp, __ARM_FP)
#else
#define LANEWISE_ARM_FP
#endif
#if defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS > 0
#define LANEWISE_ARM_VECTORS LANEWISE_JOIN(_z, __ARM_FEATURE_SVE_BITS)
#elif defined(__ARM_FEATURE_MVE)
#define LANEWISE_ARM_VECTORS LANEWISE_JOIN(_mve, __ARM_FEATURE_MVE)
#else
#define LANEWISE_ARM_VECTORS
#endif

#if defined(__aarch64__) && defined(__ARM_NEON)
#define LANEWISE_LEVEL LANEWISE_JOIN(arm64_v, __ARM_ARCH)
#else
#define LANEWISE_LEVEL                                                                   \
  LANEWISE_JOIN(arm_v, __ARM_ARCH, LANEWISE_ARM_FP, LANEWISE_IF(__ARM_NEON, _n),         \
                LANEWISE_IF(__ARM_FEATURE_FMA, _f), LANEWISE_IF(__ARM_FEATURE_IDIV, _i), \
                LANEWISE_IF(__ARM_FEATURE_DSP, _e),                                      \
                LANEWISE_IF(__ARM_FEATURE_DIRECTED_ROUNDING, _o))
#endif

#define LANEWISE_FEATURES                                                                         \
  LANEWISE_JOIN(                                                                                  \
      LANEWISE_JOIN(LANEWISE_IF(__ARM_FEATURE_ATOMICS, _a), LANEWISE_IF(__ARM_FEATURE_RCPC, _r),  \
                    LANEWISE_IF(__ARM_FEATURE_QRDMX, _q), LANEWISE_IF(__ARM_FEATURE_COMPLEX, _c), \
                    LANEWISE_IF(__ARM_FEATURE_FRINT, _t), LANEWISE_IF(__ARM_FEATURE_MOPS, _p),    \
                    LANEWISE_IF(__ARM_FEATURE_CSSC, _k), LANEWISE_IF(__ARM_FEATURE_SHA3, _3)),    \
      LANEWISE_JOIN(LANEWISE_IF(__ARM_FEATURE_FP16_SCALAR_ARITHMETIC, _h),                        \
                    LANEWISE_IF(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC, _w),                        \
                    LANEWISE_IF(__ARM_FEATURE_FP16_FML, _l),                                      \
                    LANEWISE_IF(__ARM_FEATURE_BF16_VECTOR_ARITHMETIC, _b),                        \
                    LANEWISE_IF(__ARM_FEATURE_DOTPROD, _d),                                       \
                    LANEWISE_IF(__ARM_FEATURE_MATMUL_INT8, _m)),                                  \
      LANEWISE_IF(__ARM_FEATURE_SVE, _s), LANEWISE_IF(__ARM_FEATURE_SVE2, _s2),                   \
      LANEWISE_ARM_VECTORS)

#else

#define LANEWISE_LEVEL generic
#define LANEWISE_FEATURES                                                  \
  LANEWISE_JOIN(LANEWISE_IF(__riscv_vector, _v), LANEWISE_IF(__VSX__, _x), \
                LANEWISE_IF(__POWER9_VECTOR__, _9), LANEWISE_IF(__wasm_simd128__, _w))

#endif

#define LANEWISE_ISA                                                                           \
  LANEWISE_JOIN(LANEWISE_LEVEL, LANEWISE_FEATURES, LANEWISE_IF(LANEWISE_SCALAR_ONLY, _scalar), \
                LANEWISE_IF(__FAST_MATH__, _fast), LANEWISE_IF(__FINITE_MATH_ONLY__, _finite))
