// The kernels of workloads on narrow lanes: one for each type of lane, which runs any link of a
// chain between tensors or slots of that type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../call/arithmetic.hpp"
#include "../core/config.hpp"
#include "../ops/narrow_needs.hpp"
#include "data_type.hpp"
#include "kernels.hpp"
#include "typed_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// As any_op_of, for the unary and the binary ops at once. A unary one is given its input twice.
struct any_narrow_op {
  static constexpr int inputs = 2;

  chain_link link;  // a stage is given the address of its op, which is this one's too

  template <class V>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& x, const V& y) const {
    return link.visit_type([&]<class Op>(std::type_identity<Op>) LANEWISE_INLINE_LAMBDA -> V {
      if constexpr (Op::inputs == 3 ||
                    !(any_lanes<V> ? runs_on_halves<Op> : runs_on_narrow_integers<Op>)) {
        __builtin_unreachable();
      } else if constexpr (Op::inputs == 1) {
        return as_values<V>(link.op.as<Op>().evaluate(x));
      } else {
        return as_values<V>(Op::evaluate(x, y));
      }
    });
  }

  LANEWISE_INLINE auto operator()(const auto& x, const auto& y) const { return evaluate(x, y); }
};

// The kernel for these lanes, if `type` is theirs and B has them; else null.
template <class B>
const kernel* narrow_kernel([[maybe_unused]] narrow_lane lane,
                            [[maybe_unused]] data_type type) noexcept {
  const kernel* found = nullptr;
  if constexpr (B::width > 1) {
    const auto offer = [&]<class T>(T, narrow_lane its_lane, data_type its_type) {
      if (lane == its_lane && type == its_type)
        found = &kernel_of<exact_ints<1, narrow_backend<T, B>>, any_narrow_op, plain<T>>;
    };
    offer(std::uint8_t{}, narrow_lane::uint8, data_type::uint8);
    offer(std::int8_t{}, narrow_lane::int8, data_type::int8);
    offer(std::int16_t{}, narrow_lane::int16, data_type::int16);
    offer(std::uint16_t{}, narrow_lane::uint16, data_type::uint16);
  }
  if constexpr (computes_halves<B>) {
    if (lane == narrow_lane::float16 && type == data_type::float16)
      found = &kernel_of<floats<typename B::for_halves>, any_narrow_op, plain<float16>>;
  }
  return found;
}

// From the 0 or 1 of any 16-bit type to a bool.
template <class B>
inline constexpr const kernel* narrow_to_bool =
    &kernel_of<exact_ints<1, narrow_backend<std::int16_t, B>>, identity_op, plain<std::int16_t>,
               plain<bool>>;

}  // namespace lanewise::detail::inline LANEWISE_ISA
