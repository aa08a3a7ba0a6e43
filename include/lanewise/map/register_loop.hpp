// A kernel's loop for rows that are shorter than a block, such as the 16 bytes of a 4-bit block.
//
// The library's ops simply run on lanes of one register. A user's functor may be written for the
// lanes of its back end alone, so here each of their four registers is filled from a place of its
// own: rows of 16 floats on AVX2 go two to a block.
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
  static constexpr int inputs = sizeof...(In);

 public:
  // Any input but the first may be constant.
  static constexpr kernel_traits traits{One::width, {(1U << inputs) - 2}};

  [[gnu::noinline, gnu::flatten]] static void run(const kernel& k, const pass& p) {
    [&]<std::size_t... From, std::size_t... To>(std::index_sequence<From...>,
                                                std::index_sequence<To...>) LANEWISE_INLINE_LAMBDA {
      local<Op> op = *static_cast<const Op*>(k.op);
      loop(p, op, cursor<port<One, In, false, kinds_of<From>>>{{k, p, From, 0}}...,
           cursor<port<One, Out, true>>{{k, p, inputs + To, 0}}...);
    }(std::index_sequence_for<In...>{}, std::index_sequence_for<Out...>{});
  }

 private:
  static constexpr int registers = V::backend::registers;

  template <std::size_t Index>
  static constexpr row_kinds kinds_of{Index == 0 ? constancy::never : constancy::seldom};

  // An operand's port, and what the current block has taken from it or is to give it.
  template <class Port>
  struct cursor {
    Port own;
    V values{};
    std::byte* places[std::size_t{registers}]{};
  };

  template <class... Cursor>
  LANEWISE_INLINE static void loop(const pass& p, const Op& op, Cursor... all) {
    constexpr std::int64_t width = One::width;
    const std::int64_t columns = p.columns;
    std::int64_t rows = p.rows;
    std::int64_t left = columns - width;  // in the row, after the current register
    // A row's last register may overlap the one before. After the last row, it is taken again.
    const auto move_on = [&]() LANEWISE_INLINE_LAMBDA {
      if (left != 0) {
        const std::int64_t by = lesser(left, width);
        (all.own.advance(by), ...);
        left -= by;
      } else if (--rows > 0) {
        (all.own.advance(width - columns), ...);
        (all.own.next_row(p), ...);
        left = columns - width;
      }
    };
    [&]<std::size_t... From, std::size_t... To>(std::index_sequence<From...>,
                                                std::index_sequence<To...>) LANEWISE_INLINE_LAMBDA {
      do {
        for_each_register<registers>([&](int i) LANEWISE_INLINE_LAMBDA {
          ((nth<From>(all...).values.raw.at[i] =
                nth<From>(all...).own.template read<floats<One>>(0).raw.at[0]),
           ...);
          ((nth<inputs + To>(all...).places[i] = nth<inputs + To>(all...).own.row.address(0)), ...);
          move_on();
        });
        const auto results = op(nth<From>(all...).values...);
        (write(nth<inputs + To>(all...), as_values<V>(result_at<To, sizeof...(To)>(results))), ...);
      } while (rows > 0);
    }(std::index_sequence_for<In...>{}, std::index_sequence_for<Out...>{});
  }

  template <class Cursor>
  LANEWISE_INLINE static void write(const Cursor& out, const V& result) {
    for_each_register<registers>([&](int i) LANEWISE_INLINE_LAMBDA {
      const floats<One> one{typename floats<One>::group{{result.raw.at[i]}}};
      out.own.template encode<floats<One>>(out.places[i], one, false);
    });
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
