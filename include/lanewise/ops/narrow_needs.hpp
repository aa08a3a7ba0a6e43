// Which ops and chains give their usual results on lanes of 8 or 16 bits.
//
// Such lanes saturate, or round to float16, at every step. That is what the output would do to the
// last step anyway, and it commutes with any choosing and limiting that follows. So uint8 lanes
// can run `add | clamp(9, 99)`, but `sub | abs` needs int16 lanes, which hold the difference.
#pragma once

#include <concepts>

#include "../core/config.hpp"
#include "chain.hpp"
#include "list.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class T, class... Others>
concept one_of = (std::same_as<T, Others> || ...);

// The result is the lesser or the greater of two inputs.
template <class Op>
concept picks_by_order = one_of<Op, minimum_op, maximum_op, min_max_op<false>, min_max_op<true>>;

// The result is an input, 0 or a bound.
template <class Op>
concept only_picks = picks_by_order<Op> || one_of<Op, identity_op, relu_op, clamp_op>;

// One step, which saturates or rounds once.
template <class Op>
concept is_one_step = Op::is_test || one_of<Op, add_op, sub_op, mul_op, square_op, neg_op, abs_op>;

template <class Op>
concept runs_on_narrow_integers =
    only_picks<Op> || is_one_step<Op> || integers_only<Op> ||
    one_of<Op, squared_difference_op, where_op, floor_op, ceil_op, round_op>;

template <class Op>
concept runs_on_halves =
    only_picks<Op> || is_one_step<Op> || one_of<Op, div_op, reciprocal_op, sqrt_op>;

// What the ops so far ask of narrow lanes. By default, they cannot run there.
struct narrow_needs {
  bool on_integers = false;
  bool on_halves = false;
  int operand_bits = 0;     // hold the integers that go into the last op that does more than pick
  int result_bits = 0;      // hold that op's exact result
  bool is_limited = false;  // by a clamp, whose bounds may lie outside the lanes
  bool has_rounded = false;
  bool may_underflow = false;  // to a zero, which a clamp would then take for a true one
  bool gives_mask = false;
};

constexpr narrow_needs narrow_needs_of_inputs(int bits) {
  return {bits != 0, bits == 0, bits, bits};
}

// With one more op. Only `on_halves` depends on its parameters.
template <class Op>
constexpr narrow_needs needs_after([[maybe_unused]] const Op& op, narrow_needs n) {
  if constexpr (!library_op<Op>) {
    return {};
  } else {
    n.on_integers &= runs_on_narrow_integers<Op>;
    n.on_halves &= runs_on_halves<Op>;
    n.gives_mask = Op::is_test;
    if constexpr (std::same_as<Op, clamp_op>) {
      n.on_halves &= !n.may_underflow && op.suits_halves();
      n.is_limited = true;
    } else if constexpr (!only_picks<Op>) {
      n.on_integers &= !n.is_limited;
      n.on_halves &= !n.is_limited && !n.has_rounded;
      n.has_rounded = true;
      n.may_underflow = !one_of<Op, add_op, sub_op, neg_op, abs_op>;
      n.operand_bits = n.result_bits;
      if constexpr (runs_on_narrow_integers<Op>) {
        if (n.on_integers && n.result_bits <= max_exact_bits)
          n.result_bits = Op::integer_bits(n.result_bits);
      }
    }
    return n;
  }
}

template <class F, class G>
constexpr narrow_needs needs_after(const chain<F, G>& op, narrow_needs before) {
  return needs_after(op.second, needs_after(op.first, before));
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
