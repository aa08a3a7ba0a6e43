// The OpenCL C that every program starts with: finding, loading and storing elements, and the
// steps that a device may not round as the CPU does. record/source.hpp defines the open macros.
#pragma once

#include <string_view>

#include "../../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// What every kernel needs. Arrays are indexed only by constants, or in loops that are unrolled:
// any other index would make a GPU's compiler keep the array in slow scratch memory.
inline constexpr std::string_view prelude_text = R"cl(
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

// EACH_INPUT(statement) and EACH_OUTPUT(statement) repeat it with `i` and `size` for each operand.
#define FOR_OPERAND(INDEX, SIZE, STATEMENT) { const uint i = INDEX, size = SIZE; STATEMENT; }
#define EACH_OPERAND(STATEMENT) EACH_INPUT(STATEMENT) EACH_OUTPUT(STATEMENT)

typedef struct { __global uchar* of[OPERANDS]; } places;
typedef struct { long of[OPERANDS]; } offsets;
typedef struct { uint4 of[OPERANDS]; } item;

// launch.hpp writes these. The axes from `rank` on are all zeros.
typedef struct { offsets step; uint extent, multiplier, shift, unused; } axis;
typedef struct { uint rank, items; axis axes[AXES]; } walk;

INLINE bool has(uint set, uint i) { return (set >> i & 1) != 0; }

INLINE places moved(places at, offsets step, uint unit, uint times) {
  EACH_OPERAND(at.of[i] += step.of[i] * unit * times);
  return at;
}

INLINE uint whole_turns(uint index, axis a) {
  return (mul_hi(index, a.multiplier) + index) >> a.shift;
}

// Where an item is, if items are `across` elements long on the first axis and `down` on the second.
INLINE places locate(places at, const walk* w, uint index, uint across, uint down) {
  UNROLL for (uint a = 0; a < AXES; ++a) {
    const uint unit = a == 0 ? across : a == 1 ? down : 1;
    if (a + 1 == AXES || a + 1 == w->rank) return moved(at, w->axes[a].step, unit, index);
    const uint turns = whole_turns(index, w->axes[a]);
    at = moved(at, w->axes[a].step, unit, index - turns * w->axes[a].extent);
    index = turns;
  }
  return at;
}

// Up to 16 bytes of elements travel as one uint4. Vectors of char, short or half would do, but
// some compilers split those into single loads.
INLINE uint4 load(__global const uchar* from, uint bytes) {
  if (bytes == 16) return *(__global const uint4*)from;
  if (bytes == 8) return (uint4)(*(__global const uint2*)from, 0u, 0u);
  if (bytes == 4) return (uint4)(*(__global const uint*)from, 0u, 0u, 0u);
  return (uint4)((uint)(bytes == 2 ? *(__global const ushort*)from : *from), 0u, 0u, 0u);
}

INLINE void store(__global uchar* to, uint bytes, uint4 v) {
  if (bytes == 16) *(__global uint4*)to = v;
  if (bytes == 8) *(__global uint2*)to = v.xy;
  if (bytes == 4) *(__global uint*)to = v.x;
  if (bytes == 2) *(__global ushort*)to = (ushort)v.x;
  if (bytes == 1) *to = (uchar)v.x;
}

INLINE uint word(uint4 v, uint i) { return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w; }

// Element k of v, in the lowest bytes of the result. The bytes above it are not cleared.
INLINE uint2 element(uint4 v, uint k, uint size) {
  if (size == 8) return (uint2)(word(v, 2 * k), word(v, 2 * k + 1));
  return (uint2)(word(v, k * size / 4) >> (k * size % 4 * 8), 0u);
}

// Element k of v must be 0, and so must the bytes of `bits` above the new element.
INLINE uint4 with_element(uint4 v, uint k, uint size, uint2 bits) {
  const uint i = k * size / 4;
  const uint low = bits.x << (k * size % 4 * 8);
  const uint high = size == 8 ? bits.y : 0;
  return (uint4)(v.x | (i == 0 ? low : 0), v.y | (i == 1 ? low : i == 0 ? high : 0),
                 v.z | (i == 2 ? low : 0), v.w | (i == 3 ? low : i == 2 ? high : 0));
}

// From 1 to WIDTH elements. `is_vector` says that WIDTH of them would be contiguous and aligned.
INLINE uint4 load_item(__global const uchar* from, long step, uint size, uint count,
                       bool is_vector) {
  if (is_vector && count == WIDTH) return load(from, WIDTH * size);
  uint4 v = load(from, size);
  UNROLL for (uint k = 1; k < WIDTH; ++k) {
    if (k < count) v = with_element(v, k, size, load(from + step * k, size).xy);
  }
  return v;
}

INLINE void store_item(__global uchar* to, long step, uint size, uint count, bool is_vector,
                       uint4 v) {
  if (is_vector && count == WIDTH) {
    store(to, WIDTH * size, v);
    return;
  }
  UNROLL for (uint k = 0; k < WIDTH; ++k) {
    if (k < count) store(to + step * k, size, (uint4)(element(v, k, size), 0u, 0u));
  }
}

// The embedded profile lets the built-in conversions flush a subnormal half.
INLINE float from_half(ushort bits) {
#ifdef __EMBEDDED_PROFILE__
  if ((bits & 0x7c00) == 0) return (bits & 0x3ff) * (bits < 0x8000 ? 0x1p-24f : -0x1p-24f);
#endif
  return vload_half(0, (const half*)&bits);
}

INLINE ushort to_half(float x) {
#ifdef __EMBEDDED_PROFILE__
  // The last bit of 0.5 is worth the least half, so the sum does the rounding.
  if (fabs(x) < 0x1p-14f) return (as_uint(fabs(x) + 0.5f) & 0x7ff) | (as_uint(x) >> 16 & 0x8000);
#endif
  ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}
)cl";

// For a device that rounds both correctly.
inline constexpr std::string_view exact_divide_and_sqrt_text = R"cl(
INLINE float divide(float a, float b) { return a / b; }
INLINE float square_root(float a) { return sqrt(a); }
)cl";

// A correctly rounded quotient from a divider that may be off by a few ULP. It works on the two
// fractions, where nothing overflows or underflows. One correction by the remainder leaves one of
// the two floats around the true quotient; their remainders are exact, and the smaller one wins.
// Scaling to a subnormal rounds a second time, so a tie there is first moved toward the truth.
//
// The square root likewise: a Newton step leaves one of the two floats around the true root, and a
// float s is the nearest if the fraction lies between its products with its two neighbours.
inline constexpr std::string_view mended_divide_and_sqrt_text = R"cl(
INLINE float rough_divide(float a, float b) { return a / b; }

INLINE float toward(float q, float rest) { return as_float(as_int(q) + (rest < 0 ? -1 : 1)); }

INLINE float divide(float a, float b) {
  if (a == 0 || b == 0 || !isfinite(a) || !isfinite(b)) return rough_divide(a, b);
  int above, below;
  const float x = frexp(fabs(a), &above), y = frexp(fabs(b), &below);
  float q = rough_divide(x, y);
  q += rough_divide(fma(-q, y, x), y);
  const float rest = fma(-q, y, x), other = toward(q, rest);
  if (fabs(fma(-other, y, x)) < fabs(rest)) q = other;
  const int e = above - below;
  if (e < -125 && fma(-q, y, x) != 0 && fabs(ldexp(ldexp(q, e), -e) - q) == ldexp(1.0f, -150 - e)) {
    q = toward(q, fma(-q, y, x));
  }
  return as_float(as_uint(ldexp(q, e)) | ((as_uint(a) ^ as_uint(b)) & 0x80000000u));
}

INLINE float square_root(float a) {
  if (!(a > 0) || isinf(a)) return sqrt(a);
  int e;
  float x = frexp(a, &e);
  if ((e & 1) != 0) x += x;
  float s = sqrt(x);
  s += rough_divide(fma(-s, s, x), s + s);
  const float below = toward(s, -1), above = toward(s, 1);
  return ldexp(fma(-s, below, x) <= 0 ? below : fma(-s, above, x) > 0 ? above : s, e >> 1);
}
)cl";

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
