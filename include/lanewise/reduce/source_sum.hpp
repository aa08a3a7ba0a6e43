// Sums along rows straight from a call's inputs: decode, op and add, with no tile in between. A
// matrix times a vector is such a sum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "../core/config.hpp"
#include "../map/kernel.hpp"
#include "../map/pass_runner.hpp"
#include "../map/pipeline.hpp"
#include "../map/ports.hpp"
#include "../ops/op.hpp"
#include "along.hpp"
#include "order.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <std::size_t Index, class B, class Format>
struct numbered_port {
  port<B, Format, false> own;
};

// It takes the kernel and a pass of the call's source, but sums the results and stores none.
template <class V, class Op, class Indices, class... In>
class source_sum;

template <class V, class Op, std::size_t... Index, class... In>
class source_sum<V, Op, std::index_sequence<Index...>, In...> {
 public:
  static void run(const kernel& k, const pass& p, std::byte* totals) {
    const std::int64_t row_bytes = ((p.pitches[Index] != 0 ? p.columns * sizes[Index] : 0) + ...);
    const bool is_large = p.rows * row_bytes >= prefetch_threshold && p.columns > least_strand_row;
    const std::int64_t each = can_stream<B> && is_large ? p.rows / strands : 0;
    if (each != 0) run_strands(k, p, each, totals);
    if (strands * each == p.rows) return;
    std::byte* at[std::size_t{operands}];
    locate(p, strands * each, 0, at);
    run_rows(k, {at, p.columns, p.rows - strands * each, p.pitches, p.sparse},
             totals + strands * each * std::int64_t{sizeof(T)});
  }

 private:
  using B = typename V::backend;
  using T = typename V::value_type;
  using source = pipeline<V, Op, type_list<In...>, type_list<plain<T>>>;
  static constexpr int inputs = source::inputs;
  static constexpr int operands = source::operands;
  static constexpr std::int64_t sizes[] = {sizeof(typename In::storage)...};
  // See run_strands. Shorter rows would change turns too often to gain from it.
  static constexpr std::int64_t strands = 4;
  static constexpr std::int64_t least_strand_row = chunk_length / 2;

  // The Reader of sum_rows, whose terms are the op's results.
  struct reader : numbered_port<Index, B, In>... {
    using unit = V;
    static constexpr bool keeps = false;
    static constexpr bool is_short = true;
    static constexpr bool takes_short_rows = false;

    const pass& p;
    local<Op> op;
    operand_set prefetched;

    template <class>
    [[nodiscard]] LANEWISE_INLINE V read(std::int64_t column) const {
      return as_values<V>(op(numbered_port<Index, B, In>::own.template read<V>(column)...));
    }
    LANEWISE_INLINE void prefetch(std::int64_t column) const {
      if (prefetched == 0) return;
      ((contains(prefetched, Index)
            ? numbered_port<Index, B, In>::own.row.template prefetch<accumulators>(p, column)
            : void()),
       ...);
    }
    LANEWISE_INLINE void keep(std::int64_t, const V&) const {}
    LANEWISE_INLINE void next_row() { (numbered_port<Index, B, In>::own.next_row(p), ...); }
  };

  [[gnu::noinline, gnu::flatten]] static void run_rows(const kernel& k, const pass& p,
                                                       std::byte* totals) {
    const operand_set moving = ((operand_set{p.pitches[Index] != 0} << Index) | ...);
    sum_rows<V>(reader{{{k, p, Index, source::scales_of(Index)}}...,
                       p,
                       *static_cast<const Op*>(k.op),
                       p.lookaheads != nullptr ? moving : 0},
                p.columns, p.rows, totals);
  }

  LANEWISE_FOLDS static void locate(const pass& p, std::int64_t row, std::int64_t column,
                                    std::byte** at) {
    at[inputs] = nullptr;
    for (int i = 0; i < operands; ++i) {
      if (i == inputs) continue;
      const std::int64_t step = i < inputs ? sizes[i] : 4 * p.sparse.stride(i);
      at[i] = p.at[i] + row * p.pitches[i] + column * step;
    }
  }

  // Main memory serves several runs of addresses faster than one. So the rows are cut into strands
  // of `each`, which take turns, a chunk at a time, and prefetch their next chunk.
  [[gnu::noinline]] static void run_strands(const kernel& k, const pass& p, std::int64_t each,
                                            std::byte* totals) {
    std::byte* at[std::size_t{operands}];
    std::int64_t pitches[max_operands];
    const std::int64_t lookaheads[] = {lesser(chunk_length, p.columns) * sizes[Index]...};
    for (int i = 0; i < operands; ++i) pitches[i] = i == inputs ? 0 : each * p.pitches[i];
    pairwise_stack<T> chunks[strands];
    for (std::int64_t row = 0; row < each; ++row) {
      for (std::int64_t index = 0, left = p.columns; left > 0; ++index, left -= chunk_length) {
        std::byte sums[strands * sizeof(T)];
        locate(p, row, index * chunk_length, at);
        run_rows(k, {at, lesser(left, chunk_length), strands, pitches, p.sparse, lookaheads}, sums);
        for (std::int64_t s = 0; s < strands; ++s) {
          const T total = chunks[s].add(value_at<T>(sums, s), index, left <= chunk_length,
                                        join_numbers<V, join::sum>);
          if (left <= chunk_length) set_value(totals, s * each + row, total);
        }
      }
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
