// Materialises a view.
#pragma once

#include <concepts>
#include <type_traits>

#include "../call/call.hpp"
#include "../call/lower.hpp"
#include "../call/stored_bits.hpp"
#include "../codecs/format.hpp"
#include "../codecs/per_axis.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/quantization.hpp"
#include "../core/status.hpp"
#include "../lanes/native.hpp"
#include "../ops/identity.hpp"
#include "../views/tensor_view.hpp"
#include "apply.hpp"
#include "walk.hpp"

namespace lanewise {
inline namespace LANEWISE_ISA {

// Bit for bit, for any trivially copyable element, when type, scale and zero point agree; else as
// apply(identity, ...). Two values of a user's format agree if it has no members, or they are ==.
template <class Backend = native, class T, class In, class U, class Out>
status copy(const tensor_view<T, In>& in, const tensor_view<U, Out>& out, const part& which = {}) {
  constexpr bool always_agree = std::same_as<In, Out> && std::is_empty_v<In>;
  if constexpr (std::same_as<typename In::storage, typename Out::storage> && !std::is_const_v<U>) {
    // The scales are no operands of a copy.
    const detail::tensor tensors[] = {
        {&detail::view_access::layout_of(in), sizeof(T), {}, {}, {}},
        {&detail::view_access::layout_of(out), sizeof(T), {}, {}, {}, 0, alignof(T)}};
    const detail::call call{tensors, 1, 1};
    std::byte* const starts[] = {detail::start_of(in), detail::start_of(out)};
    if (const status s = detail::check_call(call, starts, which);
        !s.ok() || call.result().elements == 0)
      return s;
    if (always_agree || detail::same_meaning(in.format(), out.format(), out.shape())) {
      const detail::plan plan{call};
      detail::run_copy<Backend, detail::size_set_of(sizeof(T))>(
          plan, starts, detail::share_of(plan, starts[1], which));
      return {};
    }
  }
  if constexpr (always_agree && !std::is_const_v<U>) {
    return {};
  } else {
    return lanewise::apply<Backend>(identity, in, out, which);
  }
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
