// The kernels that workloads are made from. One for each op and combination of formats would be too
// many to compile. So there is one for each op on floats, one for each format's way in and out, and
// a few that many ops share.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../codecs/exact_integer.hpp"
#include "../core/config.hpp"
#include "../lanes/one_register.hpp"
#include "../map/pipeline.hpp"
#include "job_tensor.hpp"
#include "typed_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The format in which values V wait between two kernels.
template <class V>
struct slot_format : std::type_identity<limb_format<V>> {};
template <class T, class B>
struct slot_format<lanes<T, B>> : std::type_identity<plain<T>> {};
template <class B>
struct slot_format<exact_ints<1, B>> : std::type_identity<plain<std::int32_t>> {};

template <class Op>
struct plain_variant : std::type_identity<Op> {};
template <class Shortcut, class Plain>
struct plain_variant<fast_op<Shortcut, Plain>> : std::type_identity<Plain> {};

// The groups of ops that share a kernel.

// Those of a few instructions.
template <class Op>
using short_ops = std::bool_constant<!Op::is_long && !integers_only<Op> &&
                                     std::same_as<Op, typename plain_variant<Op>::type> &&
                                     !one_of<Op, exp_op, log_op, rsqrt_op, sine_op<0>, sine_op<1>>>;
template <class Op>
using short_arithmetic = std::bool_constant<short_ops<Op>::value && !Op::is_test>;
template <class Op>
using floored_ops = std::bool_constant<one_of<Op, floor_div_op, mod_op>>;
// Not those two, whose function's large frame would come on top of this group's.
template <class Op>
using integer_ops = std::bool_constant<integer_op<Op> && !floored_ops<Op>::value>;
template <class Op>
using sums_and_products = std::bool_constant<one_of<Op, add_op, sub_op, mul_op>>;
template <class Op>
using sign_ops = std::bool_constant<one_of<Op, abs_op, neg_op>>;

// Any op of a group, chosen again for each block. The CPU predicts that branch, and the loop, the
// decoder and the encoder, which are most of a short kernel, are compiled once for the whole group.
template <template <class> class Group, int Inputs>
struct any_op_of : erased_op {
  static constexpr int inputs = Inputs;
  static constexpr bool is_light = true;

  template <class V, class... Right>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& x, const Right&... right) const {
    using Enum = std::conditional_t<Inputs == 1, unary_op, binary_op>;
    return visit_op_type(Enum{which},
                         [&]<class Op>(std::type_identity<Op>) LANEWISE_INLINE_LAMBDA -> V {
                           if constexpr (Group<Op>::value) {
                             return as_values<V>(as<Op>().evaluate(x, right...));
                           } else {
                             __builtin_unreachable();
                           }
                         });
  }

  LANEWISE_INLINE auto operator()(const auto&... x) const { return evaluate(x...); }
};

// A kernel without its op and its formats, which a composite supplies when it runs the stage.
template <class V, class Op, class In, class Out = In>
inline constexpr kernel kernel_of =
    pipeline<V, Op,
             std::conditional_t<
                 Op::inputs == 1, type_list<In>,
                 std::conditional_t<Op::inputs == 2, type_list<In, In>, type_list<In, In, In>>>,
             type_list<Out>>::erased(nullptr, nullptr);

// The kernel of an op between slots. It takes an erased_op.
template <class B, class V>
const kernel* op_kernel(const chain_link& link) noexcept {
  using slot = typename slot_format<V>::type;
  return link.visit_type([]<class Op>(std::type_identity<Op>) -> const kernel* {
    if constexpr (Op::inputs == 3 || (std::same_as<slot, plain<float>> && !integers_only<Op>)) {
      return &kernel_of<V, Op, slot>;
    } else if constexpr (!any_lanes<V> && floored_ops<Op>::value) {
      return &kernel_of<V, any_op_of<floored_ops, 2>, slot>;
    } else if constexpr (!any_lanes<V>) {
      return &kernel_of<V, any_op_of<integer_ops, Op::inputs>, slot>;
    } else if constexpr (integers_only<Op>) {
      return nullptr;  // the job has refused it
    } else if constexpr (short_ops<Op>::value) {
      return &kernel_of<V, any_op_of<short_ops, Op::inputs>, slot>;
    } else {
      // On doubles, a fast op is the plain one, and a long one gains nothing from more registers.
      using Values = std::conditional_t<Op::is_long, doubles<one_register<typename V::backend>>, V>;
      return &kernel_of<Values, typename plain_variant<Op>::type, slot>;
    }
  });
}

// Gives the kernel of a lone short op on floats its loop for short rows.
template <class B, class V>
void add_register_loop([[maybe_unused]] const chain_link& link,
                       [[maybe_unused]] kernel_traits& k) noexcept {
  if constexpr (std::same_as<V, floats<B>> && B::registers > 1) {
    const auto is_short = []<class Op>(std::type_identity<Op>) { return short_ops<Op>::value; };
    if (link.inputs == 3 || !link.visit_type(is_short)) return;
    using R = floats<one_register<B>>;
    const kernel& narrow = link.inputs == 1 ? kernel_of<R, any_op_of<short_ops, 1>, plain<float>>
                                            : kernel_of<R, any_op_of<short_ops, 2>, plain<float>>;
    k.run_by_register = narrow.run;
    k.by_register = &narrow;
    k.register_rows = B::width;
  }
}

// A kernel that decodes, runs the op and encodes, between tensors that all have the format of `t`;
// or null. There is one where trips through a slot would cost much beside the op, for the formats
// that models mostly use.
template <class B, class V>
const kernel* fused_kernel(const chain_link& link, const job_tensor& t) noexcept {
  const auto is = [&](data_type type, scheme scaled = scheme::plain) {
    return t.type == type && t.scaled == scaled;
  };
  const auto is_among = [&]<template <class> class Group>() {
    return link.visit_type([]<class Op>(std::type_identity<Op>) { return Group<Op>::value; });
  };
  if constexpr (std::same_as<V, floats<B>> && B::width > 1) {
    using unary = any_op_of<short_arithmetic, 1>;
    using binary = any_op_of<short_arithmetic, 2>;
    if (is(data_type::float16)) {
      // Its conversions are single instructions, beside which a branch to the op would show.
      return link.visit_type([]<class Op>(std::type_identity<Op>) -> const kernel* {
        if constexpr (short_arithmetic<Op>::value || std::same_as<Op, exp_op>) {
          return &kernel_of<V, std::conditional_t<Op::inputs == 1, Op, binary>, plain<float16>>;
        } else {
          return nullptr;
        }
      });
    }
    if (is_among.template operator()<sums_and_products>()) {
      using Op = any_op_of<sums_and_products, 2>;
      if (is(data_type::int8, scheme::per_tensor)) return &kernel_of<V, Op, quantized<std::int8_t>>;
      if (is(data_type::uint8, scheme::per_tensor))
        return &kernel_of<V, Op, quantized<std::uint8_t>>;
    }
    if (t.element_size != 2 || !is_among.template operator()<short_arithmetic>()) return nullptr;
    if (is(data_type::bfloat16))
      return link.right == 0 ? &kernel_of<V, unary, plain<bfloat16>>
                             : &kernel_of<V, binary, plain<bfloat16>>;
    return link.right == 0 && is(data_type::int16, scheme::per_tensor)
               ? &kernel_of<V, unary, quantized<std::int16_t>>
               : nullptr;
  } else if constexpr (!any_lanes<V>) {
    using Op = any_op_of<sign_ops, 1>;
    if (!is_among.template operator()<sign_ops>()) return nullptr;
    return is(data_type::int64) ? &kernel_of<exact_ints<2, B>, Op, plain<std::int64_t>> : nullptr;
  } else {
    return nullptr;
  }
}

// The way between a tensor and a slot. Values of 4 bytes have a kernel for every format. Wider ones
// meet a short integer as an int32, and read a short float as a float, which changes no result.
struct conversion {
  const kernel* main;    // it applies any scales; null if the tensor holds values as a slot does
  const kernel* narrow;  // between the tensor and the main kernel; null if they meet directly
};

template <class Format>
struct widened
    : std::type_identity<plain<std::conditional_t<plain_integer<Format>, std::int32_t, float>>> {};
template <class T>
struct widened<quantized<T>> : std::type_identity<quantized<std::int32_t>> {};
template <class T>
struct widened<quantized_per_axis<T>> : std::type_identity<quantized_per_axis<std::int32_t>> {};

template <class V, bool Decodes, class Outer, class Inner>
inline constexpr const kernel* converter =
    &kernel_of<V, identity_op, std::conditional_t<Decodes, Outer, Inner>,
               std::conditional_t<Decodes, Inner, Outer>>;

template <class B, class V, bool Decodes, class Format>
consteval conversion conversion_of() {
  using T = typename Format::storage;
  using slot = typename slot_format<V>::type;
  constexpr int slot_bits = 8 * sizeof(typename slot::storage);
  constexpr bool can_meet = any_lanes<V>
                                ? slot_bits == 64 || !std::same_as<T, double>
                                : plain_integer<Format> && integer_bits_of<Format> <= slot_bits;
  if constexpr (!can_meet || std::same_as<Format, slot>) {
    return {};
  } else if constexpr (sizeof(T) < 4 && slot_bits > 32 &&
                       (Decodes || !any_lanes<V> || narrow_integer<T>)) {
    using Wide = typename widened<Format>::type;
    // The slots hold a block of the widest stage, and 64 wide values would take too much stack.
    using Ints = exact_ints<1, std::conditional_t<Decodes && B::width == 64, one_register<B>, B>>;
    using Via = std::conditional_t<std::integral<T>, Ints, floats<B>>;
    return {converter<V, Decodes, Wide, slot>,
            converter<Via, Decodes, plain<T>, plain<typename Wide::storage>>};
  } else {
    return {converter<V, Decodes, Format, slot>, nullptr};
  }
}

template <class B, class V, bool Decodes>
conversion conversion_for(const job_tensor& t) noexcept {
  return visit_type(t.type, [&]<class T>(std::type_identity<T>) {
    if constexpr (narrow_integer<T> && any_lanes<V>) {
      if (t.scaled == scheme::per_tensor) return conversion_of<B, V, Decodes, quantized<T>>();
      if (t.scaled == scheme::per_axis)
        return conversion_of<B, V, Decodes, quantized_per_axis<T>>();
    }
    return conversion_of<B, V, Decodes, plain<T>>();
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
