// The OpenCL C around a recorded function: finding, loading and storing elements. It holds none of
// an op's mathematics. source.hpp defines the macros that it leaves open.
#pragma once

#include <string_view>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// What every kernel needs. Arrays are indexed only by constants, or in loops that are unrolled:
// any other index would make a GPU's compiler keep the array in slow scratch memory.
inline constexpr std::string_view prelude_text = R"cl(
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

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

// Between the recorded `transform` and the kernels. If TABLED, the only input is a byte: each
// work-group computes its 256 results once, and looks them up.
inline constexpr std::string_view compute_text = R"cl(
INLINE table_entry result_of(uint bits, const numbers* n) {
  uint2 e[OPERANDS] = {(uint2)(bits, 0u)};
  transform(e, n);
  return (table_entry)upsample(e[1].y, e[1].x);
}

#if TABLED
INLINE void fill_table(__local table_entry* table, const numbers* n) {
  for (uint byte = get_local_id(0); byte < 256; byte += get_local_size(0)) {
    table[byte] = result_of(byte, n);
  }
}
#else
#define fill_table(table, n)
#endif

// Element k of the outputs, which must be 0, from element k of the inputs.
INLINE void compute(item* x, uint k, const numbers* n, __local const table_entry* table) {
  uint2 e[OPERANDS];
  EACH_INPUT(e[i] = element(x->of[i], k, size));
#if TABLED
  const ulong entry = table[e[0].x & 255];
  e[1] = (uint2)((uint)entry, (uint)(entry >> 32));
#else
  transform(e, n);
#endif
  EACH_OUTPUT(x->of[i] = with_element(x->of[i], k, size, e[i]));
}
)cl";

// A costly function from 16 bits to 16 bits has a table too, which is too large for a work-group.
// This kernel writes it to the scratch buffer, and the kernel `look_up` reads it through the cache.
inline constexpr std::string_view tabulate_text = R"cl(
__kernel void tabulate(MEMORIES, __global table_entry* scratch, numbers n) {
  const uint bits = get_global_id(0);
  if (bits < 65536) scratch[bits] = result_of(bits, &n);
}
)cl";

// The kernels `wide`, `look_up` and `narrow`, whose items have COUNT elements of a row: WIDTH,
// or 1. A work-item takes REPEATS items, and starts all its loads first so that their delays
// overlap. `vectors` is the set of operands whose items are contiguous and aligned.
inline constexpr std::string_view row_kernel_text = R"cl(
__kernel void NAME(MEMORIES, __global const table_entry* scratch, numbers n, offsets origin, walk w,
                   uint vectors) {
  __local table_entry table[TABLED ? 256 : 1];
  const places start = moved(STARTS, origin, 1, 1);
  const offsets step = w.axes[0].step;
  const uint group_size = get_local_size(0);
  const uint first = (uint)get_group_id(0) * group_size * REPEATS + (uint)get_local_id(0);

  // As `locate`, in fewer steps for several items: as if there were one long row, and then a
  // correction for each time that an axis has turned over. On the way, an address may lie outside
  // its buffer, which a pointer may not.
  uint turns[REPEATS];
  offsets address[REPEATS];
  UNROLL for (uint r = 0; r < REPEATS; ++r) {
    turns[r] = first + r * group_size;
    EACH_OPERAND(address[r].of[i] = (uintptr_t)start.of[i] + step.of[i] * COUNT * turns[r]);
  }
  UNROLL for (uint a = 1; a < AXES; ++a) {
    if (w.axes[a].extent == 0) break;  // a test of the rank keeps some compilers from unrolling
    const axis inner = w.axes[a - 1];
    offsets carry = w.axes[a].step;
    EACH_OPERAND(carry.of[i] -= inner.step.of[i] * (a == 1 ? COUNT : 1) * inner.extent);
    UNROLL for (uint r = 0; r < REPEATS; ++r) {
      turns[r] = whole_turns(turns[r], inner);
      EACH_OPERAND(address[r].of[i] += carry.of[i] * turns[r]);
    }
  }
  places at[REPEATS];
  item x[REPEATS];
  UNROLL for (uint r = 0; r < REPEATS; ++r) {
    EACH_OPERAND(at[r].of[i] = (__global uchar*)(uintptr_t)address[r].of[i]);
    EACH_OPERAND(x[r].of[i] = 0);
  }
  UNROLL for (uint r = 0; r < REPEATS; ++r) {
    if (first + r * group_size >= w.items) continue;
    EACH_INPUT(x[r].of[i] = load_item(at[r].of[i], step.of[i], size, COUNT, has(vectors, i)));
  }
#if TABLED
  fill_table(table, &n);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  UNROLL for (uint r = 0; r < REPEATS; ++r) {
    if (first + r * group_size >= w.items) continue;
    UNROLL for (uint k = 0; k < COUNT; ++k) {
#if LOOKS_UP
      const uint bits = scratch[element(x[r].of[0], k, 2).x & 65535];
      x[r].of[1] = with_element(x[r].of[1], k, 2, (uint2)(bits, 0u));
#else
      compute(&x[r], k, &n, table);
#endif
    }
    EACH_OUTPUT(store_item(at[r].of[i], step.of[i], size, COUNT, i == INPUTS || has(vectors, i),
                           x[r].of[i]));
  }
}
#undef NAME
#undef COUNT
#undef REPEATS
#undef LOOKS_UP
)cl";

// The kernel for transposes. A work-group takes a tile of SIDE by SIDE elements. The inputs in the
// set `crosswise` are contiguous down its columns: they are read that way into local memory, and
// from there along the rows, so that both sides of the transpose move whole cache lines.
inline constexpr std::string_view tiled_kernel_text = R"cl(
#define LINE_ITEMS (SIDE / WIDTH)

// Each column is followed by a spare word, which spreads a row over the banks of local memory.
#define TILE_BYTES (SIDE * (SIDE * LARGEST_INPUT + 4))
INLINE __local uchar* in_tile(__local uint* tiles, uint i, uint size, uint column, uint row) {
  return (__local uchar*)tiles + i * TILE_BYTES + column * (SIDE * size + 4) + row * size;
}

INLINE void put_down_column(__local uchar* to, uint size, uint4 v) {
  if (WIDTH * size == 2) *(__local ushort*)to = (ushort)v.x;
  UNROLL for (uint j = 0; j < 4; ++j) {
    if (j < WIDTH * size / 4) ((__local uint*)to)[j] = word(v, j);
  }
}

INLINE uint4 take_along_row(__local const uchar* from, uint size) {
  uint4 v = 0;
  UNROLL for (uint k = 0; k < WIDTH; ++k) {
    __local const uchar* const at = from + k * (SIDE * size + 4);
    const uint low = size == 1   ? *at
                     : size == 2 ? *(__local const ushort*)at
                                 : *(__local const uint*)at;
    v = with_element(v, k, size, (uint2)(low, size == 8 ? ((__local const uint*)at)[1] : 0u));
  }
  return v;
}

__kernel void tiled(MEMORIES, __global const table_entry* scratch, numbers n, offsets origin,
                    walk w, uint vectors, uint crosswise, uint all_columns, uint all_rows) {
  __local table_entry table[TABLED ? 256 : 1];
  __local uint tiles[INPUTS * TILE_BYTES / 4];
  const uint group_size = get_local_size(0);
  const uint tile = get_group_id(0);
  const uint band = whole_turns(tile, w.axes[0]);
  const uint tile_row = band - whole_turns(band, w.axes[1]) * w.axes[1].extent;
  const uint columns = min((uint)SIDE, all_columns - (tile - band * w.axes[0].extent) * SIDE);
  const uint rows = min((uint)SIDE, all_rows - tile_row * SIDE);
  const places corner = locate(moved(STARTS, origin, 1, 1), &w, tile, SIDE, SIDE);
  const offsets across = w.axes[0].step, down = w.axes[1].step;

#define IS_STAGED(i) (i < INPUTS && (INPUTS == 1 || has(crosswise, i)))
  for (uint first = get_local_id(0); first < SIDE * LINE_ITEMS; first += group_size * LOADS) {
    item x[LOADS];
    UNROLL for (uint r = 0; r < LOADS; ++r) {
      const uint index = first + r * group_size;
      const uint column = index / LINE_ITEMS, row = index % LINE_ITEMS * WIDTH;
      const places at = moved(moved(corner, across, 1, column), down, 1, row);
      const uint count = min((uint)WIDTH, rows - row);
      EACH_INPUT(x[r].of[i] = IS_STAGED(i) && column < columns && row < rows
                                  ? load_item(at.of[i], down.of[i], size, count, has(vectors, i))
                                  : (uint4)(0u));
    }
    UNROLL for (uint r = 0; r < LOADS; ++r) {
      const uint index = first + r * group_size;
      const uint column = index / LINE_ITEMS, row = index % LINE_ITEMS * WIDTH;
      EACH_INPUT(if (IS_STAGED(i) && column < SIDE)
                     put_down_column(in_tile(tiles, i, size, column, row), size, x[r].of[i]));
    }
  }
  fill_table(table, &n);
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 1
  for (uint index = get_local_id(0); index < rows * LINE_ITEMS; index += group_size) {
    const uint row = index / LINE_ITEMS, column = index % LINE_ITEMS * WIDTH;
    if (column >= columns) continue;
    const places at = moved(moved(corner, across, 1, column), down, 1, row);
    const uint count = min((uint)WIDTH, columns - column);
    item x;
    EACH_INPUT(x.of[i] = IS_STAGED(i)
                             ? take_along_row(in_tile(tiles, i, size, column, row), size)
                             : load_item(at.of[i], across.of[i], size, count, has(vectors, i)));
    EACH_OUTPUT(x.of[i] = 0);
    UNROLL for (uint k = 0; k < WIDTH; ++k) compute(&x, k, &n, table);
    EACH_OUTPUT(store_item(at.of[i], across.of[i], size, count, has(vectors, i), x.of[i]));
  }
}
)cl";

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
