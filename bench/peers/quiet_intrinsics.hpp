// Goes before a peer's headers. GCC 12 takes the deliberately undefined operands in its own AVX-512
// intrinsics for mistakes, once a peer's code is inlined into ours.
#pragma once

#if defined(__AVX512F__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif
