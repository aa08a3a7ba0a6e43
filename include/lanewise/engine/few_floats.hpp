// Less than a block of floats, a register at a time: padding them to a block costs more than the
// op.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../codecs/floating.hpp"
#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/one_register.hpp"
#include "../ops/chain.hpp"
#include "kernel.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A user's functor may be written for the lanes of one back end, and would refuse narrower ones.
template <class B, class In, class Op, class Out>
concept runs_by_register = (B::registers > 1) && std::same_as<In, plain<float>> &&
                           std::same_as<Out, plain<float>> && has_library_ops_only<Op>;

template <class B, class Op>
[[gnu::noinline, gnu::flatten]] void transform_few_floats(const Op& op, const std::byte* in,
                                                          std::byte* out, std::int64_t count) {
  using One = one_register<B>;
#pragma GCC unroll 1
  for (std::int64_t at = 0; at < count; at += One::width) {
    const floats<One> x = load_up_to<One>(in + 4 * at, count - at, padding_of<plain<float>>);
    store_up_to(out + 4 * at, count - at, as_values<floats<One>>(op(x)));
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
