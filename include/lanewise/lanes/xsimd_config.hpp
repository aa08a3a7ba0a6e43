// xsimd's configuration, mended for the valid flags under which xsimd does not compile.
//
// It knows WebAssembly only under Emscripten. It takes AVX-512 for a chain in which each extension
// needs those before it: F, CD, DQ, BW, and then IFMA, VBMI and VBMI2; or F, CD, ER and PF. Flags
// may leave a gap in that. Under any other flags nothing changes, so a user's own use of xsimd is
// not affected.
#pragma once

#include <xsimd/config/xsimd_config.hpp>

#include "../core/config.hpp"

#ifdef __wasm_simd128__
#undef XSIMD_NO_SUPPORTED_ARCHITECTURE
#undef XSIMD_WITH_WASM
#define XSIMD_WITH_WASM 1
#endif

// -mno-evex512 leaves none of the chain.
#ifdef LANEWISE_NO_EVEX512
#undef XSIMD_WITH_AVX512F
#define XSIMD_WITH_AVX512F 0
#endif

// xsimd uses no instruction of CD, so that gap is filled.
#if (XSIMD_WITH_AVX512DQ || XSIMD_WITH_AVX512ER) && !XSIMD_WITH_AVX512CD
#undef XSIMD_WITH_AVX512CD
#define XSIMD_WITH_AVX512CD 1
#endif

// Any other gap ends the chain. Our own use of VBMI does not go through xsimd.
#if XSIMD_WITH_AVX512BW && !XSIMD_WITH_AVX512DQ
#undef XSIMD_WITH_AVX512BW
#define XSIMD_WITH_AVX512BW 0
#endif
#if !XSIMD_WITH_AVX512BW
#undef XSIMD_WITH_AVX512IFMA
#define XSIMD_WITH_AVX512IFMA 0
#undef XSIMD_WITH_AVX512VNNI_AVX512BW
#define XSIMD_WITH_AVX512VNNI_AVX512BW 0
#endif
#if !XSIMD_WITH_AVX512IFMA
#undef XSIMD_WITH_AVX512VBMI
#define XSIMD_WITH_AVX512VBMI 0
#endif
#if !XSIMD_WITH_AVX512VBMI
#undef XSIMD_WITH_AVX512VBMI2
#define XSIMD_WITH_AVX512VBMI2 0
#undef XSIMD_WITH_AVX512VNNI_AVX512VBMI2
#define XSIMD_WITH_AVX512VNNI_AVX512VBMI2 0
#endif
#if !XSIMD_WITH_AVX512ER
#undef XSIMD_WITH_AVX512PF
#define XSIMD_WITH_AVX512PF 0
#endif
