// The OpenCL C around a recorded function: finding, loading and storing elements. It holds no
// mathematics. source.hpp defines the macros and types that it leaves open.
#pragma once

#include <string_view>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

inline constexpr std::string_view prelude_text = R"cl(
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

// As in launch.hpp, but unsigned, since sums may wrap on the way to a place.
typedef struct { ulong in, out, in_channel, out_channel; } offsets;
typedef struct { offsets step; uint multiplier, shift; } carry;
typedef struct {
  offsets origin, item_step, element_step;
  carry carries[7];
  uint carry_count, items, in_is_vector, unused;
} walk;

INLINE offsets moved(offsets at, offsets step, uint times) {
  at.in += step.in * times;
  at.out += step.out * times;
  at.in_channel += step.in_channel * times;
  at.out_channel += step.out_channel * times;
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

INLINE in_bits element(uint4 v, uint k) {
  if (IN_SIZE == 8) return (in_bits)upsample(word(v, 2 * k + 1), word(v, 2 * k));
  return (in_bits)(word(v, k * IN_SIZE / 4) >> (k * IN_SIZE % 4 * 8));
}

// Element k of v must be 0.
INLINE uint4 with_element(uint4 v, uint k, uint size, ulong bits) {
  const uint i = k * size / 4;
  const uint low = (uint)bits << (k * size % 4 * 8);
  const uint high = size == 8 ? (uint)(bits >> 32) : 0;
  return (uint4)(v.x | (i == 0 ? low : 0), v.y | (i == 1 ? low : i == 0 ? high : 0),
                 v.z | (i == 2 ? low : 0), v.w | (i == 3 ? low : i == 2 ? high : 0));
}

INLINE float from_half(ushort bits) { return vload_half(0, (const half*)&bits); }

INLINE ushort to_half(float x) {
  ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}
)cl";

// A work-item moves REPEATS vectors of WIDTH elements, and starts all its loads first.
inline constexpr std::string_view kernel_text = R"cl(
__kernel void NAME(__global const uchar* in, __global uchar* out, __global const uint2* channels,
                   walk w, numbers n) {
  const uint group_size = get_local_size(0);
  const uint first = (uint)get_group_id(0) * group_size * REPEATS + (uint)get_local_id(0);
  offsets at[REPEATS];
  uint index[REPEATS];
  UNROLL for (uint r = 0; r < REPEATS; ++r) {
    index[r] = first + r * group_size;
    at[r] = moved(w.origin, w.item_step, index[r]);
  }
#pragma unroll 1
  for (uint i = 0; i < w.carry_count; ++i) {
    const carry c = w.carries[i];
    UNROLL for (uint r = 0; r < REPEATS; ++r) {
      index[r] = (mul_hi(index[r], c.multiplier) + index[r]) >> c.shift;
      at[r] = moved(at[r], c.step, index[r]);
    }
  }

  uint4 x[REPEATS];
  UNROLL for (uint r = 0; r < REPEATS; ++r) {
    x[r] = 0;
    if (first + r * group_size >= w.items) continue;
    if (WIDTH == 1 || w.in_is_vector) {
      x[r] = load(in + at[r].in, WIDTH * IN_SIZE);
    } else {
      UNROLL for (uint k = 0; k < WIDTH; ++k) {
        __global const uchar* from = in + moved(at[r], w.element_step, k).in;
        x[r] = with_element(x[r], k, IN_SIZE, *(__global const in_bits*)from);
      }
    }
  }

#if TABLED
  __local out_bits table[256];
  for (uint i = get_local_id(0); i < 256; i += group_size) {
    table[i] = transform((in_bits)i, &n, channels, w.origin);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#define RESULT table[element(x[r], k)]
#else
#define RESULT transform(element(x[r], k), &n, channels, moved(at[r], w.element_step, k))
#endif

  UNROLL for (uint r = 0; r < REPEATS; ++r) {
    if (first + r * group_size >= w.items) continue;
    uint4 y = 0;
    UNROLL for (uint k = 0; k < WIDTH; ++k) y = with_element(y, k, OUT_SIZE, RESULT);
    store(out + at[r].out, WIDTH * OUT_SIZE, y);
  }
}
#undef RESULT
#undef NAME
#undef WIDTH
#undef REPEATS
)cl";

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
