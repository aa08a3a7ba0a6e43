// The OpenCL C of calls that map elements to elements. record/source.hpp defines the macros that it
// leaves open.
#pragma once

#include <string_view>

#include "../../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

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

  ROLLED for (uint index = get_local_id(0); index < rows * LINE_ITEMS; index += group_size) {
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
