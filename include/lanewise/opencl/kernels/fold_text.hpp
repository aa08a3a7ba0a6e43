// The OpenCL C of reductions, softmax and the norms. It finds the values and joins them in the
// order of reduce/order.hpp. All arithmetic is in the functions that fold_source.hpp records.
//
// That order is one binary tree. Its leaves are the accumulators, each of which adds 8 values in
// turn. Halving 64 accumulators is the same as joining neighbours again and again, if they are
// first put in the order of their reversed index bits: 0, 32, 16, 48, 8 and so on. Chunks are
// joined with their neighbours too. So any aligned run of 2^k leaves can be joined on its own:
//
//   - a work-item computes 1, 2 or 4 leaves, and keeps their values in its registers;
//   - a team of 2^k work-items joins its leaves in local memory, and a work-group is several teams;
//   - a sequence that is too long for one team is cut into segments, whose totals go to a scratch
//     buffer, and further launches join those.
#pragma once

#include <string_view>

#include "../../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// One word of a long division, for the mean of integers. The divisor is from 1 to 2^48.
inline constexpr std::string_view long_division_text = R"cl(
INLINE int divide_word(ulong* rest, int word, int divisor_high, int divisor_low) {
  const ulong divisor = upsample(as_uint(divisor_high), as_uint(divisor_low));
  const ulong upper = *rest << 16 | as_uint(word) >> 16;
  const ulong lower = upper % divisor << 16 | (word & 0xffff);
  *rest = lower % divisor;
  return as_int((uint)(upper / divisor << 16 | lower / divisor));
}
)cl";

// What the kernels share, and the kernel `gather`, which joins the totals of segments.
inline constexpr std::string_view team_text = R"cl(
// See fold_launch.hpp.
typedef struct {
  ulong length, from, to;
  uint batches, segments, team_bits, accumulator_bits, across, known_passes;
} division;

typedef struct { uint team, member, segment, sequence; } role;

INLINE role role_of(const division* d) {
  const uint id = get_local_id(0), group = get_group_id(0);
  const uint teams = (uint)get_local_size(0) >> d->team_bits;
  role r;
  r.team = d->across ? id & (teams - 1) : id >> d->team_bits;
  r.member = d->across ? id >> (31 - clz(teams)) : id - (r.team << d->team_bits);
  r.segment = d->segments == 1 ? 0 : group / d->batches;
  r.sequence = (group - r.segment * d->batches) * teams + r.team;
  return r;
}

// The lowest `bits` of an index below 64, in reverse. The digits are 0 to 7, each reversed.
INLINE uint reversed(uint index, uint bits) {
  const uint digits = 0x73516240;
  return ((digits >> 4 * (index & 7) & 7) << 3 | (digits >> 4 * (index >> 3) & 7)) >> (6 - bits);
}

INLINE total join_eight(uint pass, total* t, const numbers* n) {
  UNROLL for (uint k = 0; k < 8; k += 2) join(pass, &t[k], &t[k + 1], n);
  join(pass, &t[0], &t[2], n);
  join(pass, &t[4], &t[6], n);
  join(pass, &t[0], &t[4], n);
  return t[0];
}

// Every work-item has written `count` leaves, and gets the total of its team's.
INLINE total join_team(uint pass, __local total* leaves, uint count, uint team, uint team_bits,
                       const numbers* n) {
  const uint size = count << team_bits;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint apart = 1; apart < size; apart *= 8) {
    const uint span = min(8 * apart, size), first = (uint)get_local_id(0) * span;
    if (first < count * (uint)get_local_size(0)) {
      total t[8];
      UNROLL for (uint k = 0; k < 8; ++k) {
        clear(pass, &t[k], n);
        if (k * apart < span) t[k] = leaves[first + k * apart];
      }
      leaves[first] = join_eight(pass, t, n);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return leaves[team * size];
}

// The total of a sequence in one pass, from each work-item's `count` leaves. With several segments,
// it comes from an earlier launch, or else this one leaves its part for a later one.
INLINE total join_pass(uint pass, const total* own, uint count, __local total* leaves,
                       __global total* scratch, role r, uint sequences, const division* d,
                       const numbers* n) {
  const uint in_chunk = ((r.segment << d->team_bits) + r.member) % (64 / count);
  UNROLL for (uint k = 0; k < count; ++k) {
    const uint leaf = count == 1 ? r.member
                                 : (r.member - in_chunk) * count +
                                       reversed(in_chunk * count + k, d->accumulator_bits);
    leaves[(r.team << d->team_bits) * count + leaf] = own[k];
  }
  const total all = join_team(pass, leaves, count, r.team, d->team_bits, n);
  if (d->segments == 1 || r.sequence >= sequences) return all;
  if (pass == d->known_passes && r.member == 0)
    scratch[d->to + (ulong)r.sequence * d->segments + r.segment] = all;
  return pass < d->known_passes ? scratch[(ulong)pass * sequences + r.sequence] : all;
}

#if !RESCALES
INLINE void write_result(places at, total t, const numbers* n) {
  uint2 e[OPERANDS];
  EACH_INPUT(if (!has(SOURCES, i)) e[i] = load(at.of[i], size).xy);
  finish(e, &t, n);
  EACH_OUTPUT(store(at.of[i], size, (uint4)(e[i], 0u, 0u)));
}
#endif

// Each sequence has `length` totals in the scratch buffer, and a work-item takes 8.
__kernel void gather(MEMORIES, __global total* scratch, numbers n, offsets origin, walk between,
                     division d) {
  __local total leaves[LARGEST_GROUP];
  const role r = role_of(&d);
  const bool is_real = r.sequence < between.items;
  const uint first = ((r.segment << d.team_bits) + r.member) * 8;
  total t[8];
  UNROLL for (uint k = 0; k < 8; ++k) {
    clear(d.known_passes, &t[k], &n);
    if (is_real && first + k < d.length) t[k] = scratch[d.from + r.sequence * d.length + first + k];
  }
  leaves[get_local_id(0)] = join_eight(d.known_passes, t, &n);
  const total all = join_team(d.known_passes, leaves, 1, r.team, d.team_bits, &n);
  if (!is_real || r.member != 0) return;
#if !RESCALES
  if (d.segments == 1) {
    write_result(locate(moved(STARTS, origin, 1, 1), &between, r.sequence, 1, 1), all, &n);
    return;
  }
#endif
  scratch[d.to + (ulong)r.sequence * d.segments + r.segment] = all;
}
)cl";

// Three kernels, whose work-items take COUNT leaves and move PER_ITEM elements at once:
//
//   wide      accumulators side by side, if every operand can be moved as aligned vectors
//   strided   the same one by one, if every operand has one step from value to value
//   narrow    the next leaf of any sequence, even in a work-group that is smaller than a chunk
//
// Softmax and layer_norm fold twice, and each of their PASSES needs the total of the one before. If
// there are several segments, there is a launch for each pass and one more that writes the results.
// The totals of the `known_passes` are then at the start of the scratch buffer.
//
// A norm has further passes, up to ALL_PASSES, for a row that must be scaled and done again; word 0
// of its statistics says so. They hold barriers, so a work-group goes through them if any of its
// rows needs to. As few do, they are short loops that read the values again.
inline constexpr std::string_view fold_kernel_text = R"cl(
__kernel void NAME(MEMORIES, __global total* scratch, numbers n, offsets origin, walk between,
                   division d, walk within) {
  __local total leaves[LARGEST_GROUP * COUNT];
  const role r = role_of(&d);
  const bool is_real = r.sequence < between.items;
  const places start = locate(moved(STARTS, origin, 1, 1), &between, r.sequence, 1, 1);
  const uint index = (r.segment << d.team_bits) + r.member;
  const uint chunk = index / (64 / COUNT), in_chunk = index % (64 / COUNT);
  const uint accumulator = COUNT == 1 ? reversed(in_chunk, d.accumulator_bits) : in_chunk * COUNT;
  const ulong first = (ulong)chunk * 512 + accumulator;
  // The values from `first` to the sequence's end.
  const uint left = is_real && first < d.length ? (uint)min(d.length - first, 512ul) : 0;
  statistics s;
  total all;

#if ALL_PASSES > PASSES
  __local uint has_retries;
  if (get_local_id(0) == 0) has_retries = 0;
  // A launch for one of those passes ends here for a work-group whose only row does not need it.
  // A CPU's compiler would copy all that follows a return before a barrier, and take twice as long.
  if (IS_GPU && d.known_passes >= PASSES && d.known_passes < ALL_PASSES && !d.across) {
    UNROLL for (uint pass = 0; pass < PASSES; ++pass) {
      all = scratch[(ulong)pass * between.items + r.sequence];
      settle(pass, &s, &all, &n);
    }
    if (s.at[0] == 0) return;
  }
#endif

  // The work-item's value v is this far after `first`, and goes to its leaf v % COUNT.
#define DISTANCE(v) ((v) / COUNT * 64 + (v) % COUNT)
#if COUNT == 1
#define PLACES(v) locate(start, &within, (uint)first + DISTANCE(v), 1, 1)
#else
  offsets step = within.axes[0].step;
  if (PER_ITEM != 1) { EACH_OPERAND(step.of[i] = size); }
  const places base = moved(moved(start, step, 512, chunk), step, 1, accumulator);
#define PLACES(v) moved(base, step, 1, DISTANCE(v))
#endif

  value x[8 * COUNT];
  UNROLL for (uint batch = 0; batch < 8 * COUNT; batch += LOADS * PER_ITEM) {
    item in[LOADS];
    UNROLL for (uint j = 0; j < LOADS; ++j) {
      const uint v = batch + j * PER_ITEM;
      const places at = PLACES(v);
      EACH_INPUT(in[j].of[i] = 0);
      if (DISTANCE(v) >= left) continue;
      EACH_INPUT(if (has(SOURCES, i)) in[j].of[i] = load(at.of[i], PER_ITEM * size));
    }
    UNROLL for (uint j = 0; j < LOADS * PER_ITEM; ++j) {
      uint2 e[OPERANDS];
      EACH_INPUT(e[i] = element(in[j / PER_ITEM].of[i], j % PER_ITEM, size));
      evaluate(&x[batch + j], e, &n);
    }
  }

  UNROLL for (uint pass = 0; pass < PASSES; ++pass) {
    total own[COUNT];
    UNROLL for (uint k = 0; k < COUNT; ++k) clear(pass, &own[k], &n);
    // A later pass than this launch is for would have the wrong statistics.
    const uint taken = d.segments == 1 || pass <= d.known_passes ? left : 0;
    UNROLL for (uint v = 0; v < 8 * COUNT; v += PER_ITEM) {
      if (DISTANCE(v) >= taken) continue;
      UNROLL for (uint k = v; k < v + PER_ITEM; ++k) {
        total term;
        take_term(pass, &term, &x[k], &s, first + DISTANCE(k), &n);
        join(pass, &own[k % COUNT], &term, &n);
      }
    }
    if (pass != 0) barrier(CLK_LOCAL_MEM_FENCE);
    all = join_pass(pass, own, COUNT, leaves, scratch, r, between.items, &d, &n);
#if RESCALES
    settle(pass, &s, &all, &n);
#endif
  }

#if ALL_PASSES > PASSES
  const bool is_retried = is_real && s.at[0] != 0 && (d.segments == 1 || d.known_passes >= PASSES);
  if (is_retried) has_retries = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint end = has_retries ? ALL_PASSES : 0;
  ROLLED for (uint pass = PASSES; pass < end; ++pass) {
    total own[COUNT];
    UNROLL for (uint k = 0; k < COUNT; ++k) clear(pass, &own[k], &n);
    const uint taken = is_retried && (d.segments == 1 || pass == d.known_passes) ? left : 0;
    ROLLED for (uint v = 0; v < 8 * COUNT; v += COUNT) {
      UNROLL for (uint k = 0; k < COUNT; ++k) {
        if (DISTANCE(v + k) >= taken) continue;
        const places at = PLACES(v + k);
        uint2 e[OPERANDS];
        EACH_INPUT(if (has(SOURCES, i)) e[i] = load(at.of[i], size).xy);
        value again;
        total term;
        evaluate(&again, e, &n);
        if (pass != PASSES) scale_value(&again, &s, &n);
        take_term(pass, &term, &again, &s, 0, &n);
        join(pass, &own[k], &term, &n);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    all = join_pass(pass, own, COUNT, leaves, scratch, r, between.items, &d, &n);
    if (is_retried) settle(pass, &s, &all, &n);
  }
  if (is_retried) {
    UNROLL for (uint v = 0; v < 8 * COUNT; ++v) scale_value(&x[v], &s, &n);
  }
#endif
  if (d.segments != 1 && d.known_passes != ALL_PASSES) return;

#if RESCALES
  UNROLL for (uint v = 0; v < 8 * COUNT; v += PER_ITEM) {
    if (DISTANCE(v) >= left) continue;
    const places at = PLACES(v);
    item y;
    EACH_OPERAND(y.of[i] = 0);
    EACH_INPUT(if (!has(SOURCES, i)) y.of[i] = load(at.of[i], PER_ITEM * size));
    UNROLL for (uint k = 0; k < PER_ITEM; ++k) {
      uint2 e[OPERANDS];
      EACH_INPUT(e[i] = element(y.of[i], k, size));
      finish(e, &x[v + k], &s, &n);
      EACH_OUTPUT(y.of[i] = with_element(y.of[i], k, size, e[i]));
    }
    EACH_OUTPUT(store(at.of[i], PER_ITEM * size, y.of[i]));
  }
#else
  if (is_real && r.member == 0) write_result(start, all, &n);
#endif
}
#undef NAME
#undef COUNT
#undef PER_ITEM
#undef LOADS
#undef DISTANCE
#undef PLACES
)cl";

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
