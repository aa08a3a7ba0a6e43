// Chooses the stages of a job's program. There is a kernel for each op and for each format, and not
// for each combination of them, which would be too many to compile.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../codecs/exact_integer.hpp"
#include "../core/config.hpp"
#include "../engine/pipeline.hpp"
#include "../lanes/one_register.hpp"
#include "functor.hpp"
#include "job.hpp"
#include "program.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Returns visit(std::type_identity<V>{}) for the values that a program computes on. Integers of two
// limbs run as four, and a register at a time, to keep the code small.
template <class B, class Visit>
LANEWISE_INLINE auto visit_values(const method& how, const Visit& visit) {
  if (how.kind == arithmetic::floats) return visit(std::type_identity<real_lanes<B, float>>{});
  if (how.kind == arithmetic::doubles) return visit(std::type_identity<real_lanes<B, double>>{});
  if (how.limbs == 1) return visit(std::type_identity<exact_ints<1, B>>{});
  return visit(std::type_identity<exact_ints<max_limbs, one_register<B>>>{});
}

// The format of values V in a slot.
template <class V>
struct slot_format : std::type_identity<limb_format<V>> {};
template <class T, class B>
struct slot_format<lanes<T, B>> : std::type_identity<plain<T>> {};
template <class B>
struct slot_format<exact_ints<1, B>> : std::type_identity<plain<std::int32_t>> {};

template <class B, class V>
class assembler {
 public:
  using slot = typename slot_format<V>::type;

  assembler(const job& work, program<B>& result) noexcept : work_{work}, result_{result} {}

  void add_chain() noexcept {
    if (work_.link_count == 1 && add_fused(work_.links[0])) return;
    place value = decode(0, 0, work_.link_count == 0);
    for (int i = 0; i < work_.link_count; ++i) {
      const chain_link& link = work_.links[i];
      const place right = link.right == 0 ? value : decode(link.right, 1);
      const place to =
          i == work_.link_count - 1 ? result_place(work_.inputs, 0) : place::of_slot(0);
      const place places[] = {value, link.right == 0 ? to : right, to};
      link.visit([&]<class Op>(const Op& op) {
        if constexpr (any_lanes<V> || integer_op<Op>) add_op<V, slot>(op, places);
      });
      value = to;
    }
    if (work_.link_count == 0 && is_direct(0) && is_direct(1)) {
      const place places[] = {value, place::of_operand(1, 1)};
      add_op<V, slot>(identity, places);
    }
    encode(work_.inputs, value);
  }

  // The program borrows the functor.
  template <class Op>
  void add_functor(const Op& op) noexcept {
    if constexpr (any_lanes<V> || integer_op<Op>) {
      place places[max_tensors];
      for (int i = 0; i < work_.count(); ++i)
        places[i] = i < work_.inputs ? decode(i, i) : result_place(i, i - work_.inputs);
      [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        (add_functor_if_it_takes(op, places, std::make_index_sequence<Index + 1>{}), ...);
      }(std::make_index_sequence<max_inputs>{});
      for (int i = work_.inputs; i < work_.count(); ++i) encode(i, places[i]);
    }
  }

 private:
  using stored = typename slot::storage;
  static constexpr bool on_floats = std::same_as<V, floats<B>>;

  template <class Op, std::size_t... Index>
  void add_functor_if_it_takes(const Op& op, const place* places,
                               std::index_sequence<Index...> each) noexcept {
    using Reals = std::conditional_t<any_lanes<V>, V, floats<B>>;
    constexpr int inputs = sizeof...(Index);
    constexpr int outputs = outputs_for<Op, Reals>(decltype(each){});
    if constexpr (outputs != 0) {
      using Out = std::conditional_t<outputs == 1, type_list<slot>, type_list<slot, slot>>;
      if (work_.inputs != inputs) return;
      result_.add(pipeline<V, Op, type_list<repeated<slot, Index>...>, Out>::erased(&op, nullptr),
                  0, inputs, outputs, places, inputs + outputs);
    }
  }

  // A library op between operands of one format.
  template <class Values, class Format, class Op>
  LANEWISE_INLINE void add_op(const Op& op, const place* places) noexcept {
    static_assert(sizeof(Op) <= sizeof(clamp_op));
    using In = std::conditional_t<Op::inputs == 1, type_list<Format>, type_list<Format, Format>>;
    result_.add(pipeline<Values, Op, In, type_list<Format>>::erased(&op, nullptr), sizeof(Op),
                Op::inputs, 1, places, Op::inputs + 1);
  }

  // A short op costs less than a trip through a slot, so the formats that models mostly use have a
  // kernel for each. It says whether there is one.
  bool add_fused(const chain_link& link) noexcept {
    const job_tensor& in = work_.tensors[0];
    for (int i = 1; i < work_.count(); ++i) {
      if (work_.tensors[i].type != in.type || work_.tensors[i].scaled != in.scaled) return false;
    }
    const place places[] = {place::of_operand(0, 0), place::of_operand(1, 1),
                            place::of_operand(2, 2)};
    return link.visit([&]<class Op>([[maybe_unused]] const Op& op) {
      [[maybe_unused]] const auto add_if = [&]<class Values, class Format>(data_type type,
                                                                           scheme scaled) {
        if (in.type != type || in.scaled != scaled) return false;
        add_op<Values, Format>(op, places);
        return true;
      };
      if constexpr (on_floats && B::width > 1 && !Op::is_long && !Op::is_test &&
                    !std::same_as<Op, identity_op>) {
        if constexpr (Op::inputs == 1) {
          if (add_if.template operator()<V, quantized<std::int16_t>>(data_type::int16,
                                                                     scheme::per_tensor))
            return true;
        }
        return add_if.template operator()<V, plain<float16>>(data_type::float16, scheme::plain) ||
               add_if.template operator()<V, plain<bfloat16>>(data_type::bfloat16, scheme::plain);
      } else if constexpr (!any_lanes<V> &&
                           (std::same_as<Op, abs_op> || std::same_as<Op, neg_op>)) {
        return add_if.template operator()<exact_ints<1, B>, plain<std::int16_t>>(data_type::int16,
                                                                                 scheme::plain) ||
               add_if.template operator()<exact_ints<2, B>, plain<std::int64_t>>(data_type::int64,
                                                                                 scheme::plain);
      } else {
        return false;
      }
    });
  }

  // Whether a tensor holds values as a slot does, and so needs no converting.
  [[nodiscard]] bool is_direct(int tensor) const noexcept {
    const job_tensor& t = work_.tensors[tensor];
    return t.scaled == scheme::plain && visit_type(t.type, []<class T>(std::type_identity<T>) {
             return std::same_as<T, stored>;
           });
  }

  [[nodiscard]] place result_place(int tensor, int slot_index) const noexcept {
    return is_direct(tensor) ? place::of_operand(tensor, tensor) : place::of_slot(slot_index);
  }

  // The slot between the two stages of a conversion.
  [[nodiscard]] place between(int tensor) const noexcept {
    return place::of_slot(work_.inputs < work_.outputs ? work_.outputs : work_.inputs, tensor);
  }

  // Gives the place of an input's values. With `is_last`, that may be the output.
  place decode(int tensor, int slot_index, bool is_last = false) noexcept {
    const place from = place::of_operand(tensor, tensor);
    if (is_direct(tensor)) return from;
    const place to = is_last ? result_place(1, slot_index) : place::of_slot(slot_index);
    convert<true>(tensor, from, to);
    return to;
  }

  void encode(int tensor, place value) noexcept {
    if (!is_direct(tensor)) convert<false>(tensor, value, place::of_operand(tensor, tensor));
  }

  // Whether a job on values V can have a tensor of T.
  template <class T>
  static constexpr bool can_meet =
      any_lanes<V>
          ? !on_floats || !std::same_as<T, double>
          : plain_integer<plain<T>> && integer_bits_of<plain<T>> <= 8 * int{sizeof(stored)};

  // Values of 4 bytes have a kernel for every format. Wider ones meet a short integer as an int32,
  // and read a short float as a float, which changes no result.
  template <bool Decodes, class T>
  static constexpr bool takes_two_stages = sizeof(T) < 4 && sizeof(stored) > 4 &&
                                           (Decodes || !any_lanes<V> ||
                                            (std::integral<T> && !std::same_as<T, bool>));

  template <bool Decodes>
  [[gnu::noinline]] void convert(int tensor, place from, place to) noexcept {
    visit_type(work_.tensors[tensor].type, [&]<class T>(std::type_identity<T>) {
      if constexpr (!can_meet<T>) {
        return;
      } else if constexpr (takes_two_stages<Decodes, T>) {
        using Wide = std::conditional_t<std::integral<T>, std::int32_t, float>;
        using Via = std::conditional_t<std::integral<T>, exact_ints<1, B>, floats<B>>;
        const place middle = between(tensor);
        if constexpr (Decodes)
          add_conversion<Via, true, plain<T>, plain<Wide>>(tensor, from, middle);
        add_scaled<Decodes, Wide>(tensor, Decodes ? middle : from, Decodes ? to : middle);
        if constexpr (!Decodes)
          add_conversion<Via, false, plain<T>, plain<Wide>>(tensor, middle, to);
      } else {
        add_scaled<Decodes, T>(tensor, from, to);
      }
    });
  }

  template <bool Decodes, class T>
  void add_scaled(int tensor, place from, place to) noexcept {
    if constexpr (narrow_integer<T> && any_lanes<V>) {
      const scheme scaled = work_.tensors[tensor].scaled;
      if (scaled == scheme::per_tensor)
        return add_conversion<V, Decodes, quantized<T>, slot>(tensor, from, to);
      if (scaled == scheme::per_axis)
        return add_conversion<V, Decodes, quantized_per_axis<T>, slot>(tensor, from, to);
    }
    add_conversion<V, Decodes, plain<T>, slot>(tensor, from, to);
  }

  template <class Values, bool Decodes, class Format, class Wide>
  LANEWISE_INLINE void add_conversion(int tensor, place from, place to) noexcept {
    using In = std::conditional_t<Decodes, Format, Wide>;
    using Out = std::conditional_t<Decodes, Wide, Format>;
    const int scales = per_axis_format<Format> ? work_.scales_operand(tensor) : 0;
    const place places[] = {from, to, place::of_operand(scales, 0),
                            place::of_operand(scales + 1, 0)};
    result_.add(
        pipeline<Values, identity_op, type_list<In>, type_list<Out>>::erased(&identity, nullptr), 0,
        1, 1, places, per_axis_format<Format> ? 4 : 2);
  }

  const job& work_;
  program<B>& result_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
