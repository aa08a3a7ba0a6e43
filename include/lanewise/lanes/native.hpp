// Picks the widest back end that the compiler's flags allow.
#pragma once

#include "../core/config.hpp"
#include "scalar.hpp"

#ifdef LANEWISE_SCALAR_ONLY
#elif defined(LANEWISE_HAS_AVX512)
#include "avx512.hpp"
#define LANEWISE_NATIVE detail::avx512
#elif defined(__AVX2__) && defined(__FMA__)
#include "avx2.hpp"
#define LANEWISE_NATIVE detail::avx2
#elif defined(__SSE2__)
#include "sse2.hpp"
#define LANEWISE_NATIVE detail::sse2
#elif defined(__ARM_NEON) && defined(__AARCH64EL__)
#include "neon64.hpp"
#define LANEWISE_NATIVE detail::neon64
#elif defined(__ARM_NEON) && defined(__ARM_FEATURE_FMA) && defined(__ARMEL__)
#include "neon.hpp"
#define LANEWISE_NATIVE detail::neon
#elif defined(__wasm_simd128__) && __has_include(<xsimd/xsimd.hpp>)
#include "wasm.hpp"
#define LANEWISE_NATIVE detail::wasm
#endif

namespace lanewise::inline LANEWISE_ISA {

// Without xsimd an #error has already said so, and falling back keeps that the only error.
#if defined(LANEWISE_NATIVE) && defined(LANEWISE_HAS_XSIMD)
using native = LANEWISE_NATIVE;
#else
using native = scalar;
#endif

}  // namespace lanewise::inline LANEWISE_ISA

#undef LANEWISE_NATIVE
