// A functor's loop for rows of one or two registers, such as the 16 bytes of a 4-bit block.
//
// The library's ops simply run on lanes of one register. A user's functor may be written for the
// lanes of its back end alone, so here each of their four registers is filled from a place of its
// own: rows of 16 elements on AVX2 go two to a block.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "../call/typed_arithmetic.hpp"
#include "../codecs/float16.hpp"
#include "../codecs/floating.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/quantized.hpp"
#include "../core/config.hpp"
#include "../lanes/halving.hpp"
#include "../lanes/one_register.hpp"
#include "../ops/op.hpp"
#include "kernel.hpp"
#include "ports.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The formats that a back end which widens_by_register can move a register at a time.
template <class Format, class B>
concept stores_by_register = std::same_as<Format, plain<float>> ||
                             (std::same_as<Format, plain<float16>> && converts_float16<B>);
template <class Format, class B>
concept loads_by_register =
    stores_by_register<Format, B> || quantized_format<Format> || per_axis_format<Format> ||
    (plain_format<Format> && sizeof(typename Format::storage) <= 4);

template <class V, class Op, class Inputs, class Outputs>
class register_loop;

template <class V, class Op, class... In, class... Out>
class register_loop<V, Op, type_list<In...>, type_list<Out...>> {
  using One = one_register<typename V::backend>;
  using R = floats<One>;
  static constexpr int inputs = sizeof...(In);
  static constexpr bool pairs_outputs =
      sizeof...(Out) == 2 && (std::same_as<Out, plain<float>> && ...);

 public:
  static constexpr std::int64_t longest_row = 2 * One::width;

  // Any input but the first may be constant.
  static constexpr kernel_traits traits{One::width,
                                        {(1U << inputs) - 2, pairs_outputs ? 3U << inputs : 0}};

  static void run(const kernel& k, const pass& p) {
    constexpr std::index_sequence_for<In...> from;
    constexpr std::index_sequence_for<Out...> to;
    p.columns == One::width ? open<1>(k, p, from, to) : open<2>(k, p, from, to);
  }

 private:
  static constexpr int registers = V::backend::registers;

  template <class Port>
  struct input {
    Port own;
    V values{};  // of the current block
  };

  template <std::size_t Index, class Format>
  using input_at =
      input<port<One, Format, false, row_kinds{Index == 0 ? constancy::never : constancy::seldom}>>;

  template <int PerRow, std::size_t... From, std::size_t... To>
  [[gnu::noinline, gnu::flatten]] static void open(const kernel& k, const pass& p,
                                                   std::index_sequence<From...>,
                                                   std::index_sequence<To...>) {
    local<Op> op = *static_cast<const Op*>(k.op);
    loop<PerRow, input_at<From, In>...>(
        p, op, {{k, p, From, 0}}...,
        port<One, Out, true, row_kinds{constancy::never, pairs_outputs}>{k, p, inputs + To, 0}...);
  }

  // A row's second register ends with it, and so may overlap the first. The last row fills what is
  // left of its block. Both are safe in place, as a block is read before any of it is written.
  template <int PerRow, class... Input, class... Output>
  LANEWISE_INLINE static void loop(const pass& p, const Op& op, std::type_identity_t<Input>... in,
                                   Output... out) {
    const std::int64_t second = p.columns - One::width;
    for (std::int64_t rows = p.rows; rows > 0; rows -= registers / PerRow) {
      const auto read = [&](auto& from, int i) LANEWISE_INLINE_LAMBDA {
        auto* const at = from.values.raw.at + i;
        at[0] = from.own.template read<R>(0).raw.at[0];
        if constexpr (PerRow == 2)
          at[1] = from.own.row.is_sparse() ? at[0] : from.own.template read<R>(second).raw.at[0];
      };
      for_each_register<registers / PerRow>([&](int row) LANEWISE_INLINE_LAMBDA {
        (read(in, PerRow * row), ...);
        if (rows > row + 1) (in.own.next_row(p), ...);
      });
      const auto results = op(in.values...);
      constexpr std::size_t count = sizeof...(Out);
      const V first = as_values<V>(result_at<0, count>(results));
      const V last = as_values<V>(result_at<count - 1, count>(results));
      for_each_register<registers>([&](int i) LANEWISE_INLINE_LAMBDA {
        const struct {
          R first;
          R second;
        } own{register_at(first, i), register_at(last, i)};
        write_results<R>(nth<count - 1>(own.first, own), i % PerRow * second, false, out...);
        if (i % PerRow == PerRow - 1 && rows > i / PerRow + 1) (out.next_row(p), ...);
      });
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
