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
#include "copy_walk.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// These two copy bit for bit. Each is compiled once for each size of element.

template <class B, std::size_t Size>
[[gnu::noinline]] bool try_small_copy(const layout& in, const layout& out, std::byte** starts) {
  const tensor both[] = {{&in, Size, nullptr, nullptr, {}}, {&out, Size, nullptr, nullptr, {}}};
  small_call<2> small;
  return small.find({both, 1, 1}) && copy_small<B, size_set_of(Size)>(small, starts);
}

template <class B, size_set Size>
[[gnu::noinline]] status check_and_copy(const call& c, std::byte** starts, const part& which) {
  if (const status s = check_call(c, starts, which); !s.ok()) return s;
  const plan_for<2> p{c};
  run_copy<B, Size>(p, starts, share_of(p, starts[1], which));
  return {};
}

// The scales are no operands of such a copy.
template <class T, class Format>
LANEWISE_FOLDS tensor bits_of_view(const tensor_view<T, Format>& v) noexcept {
  return {&view_access::layout_of(v), sizeof(T), nullptr, nullptr, {}, 0, alignof(T)};
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// Bit for bit, for any trivially copyable element, when type, scale and zero point agree; else as
// apply(identity, ...). Two values of a user's format agree if it has no members, or they are ==.
template <class Backend = native, class T, class In, class U, class Out>
status copy(const tensor_view<T, In>& in, const tensor_view<U, Out>& out, const part& which = {}) {
  constexpr bool always_agree = std::same_as<In, Out> && std::is_empty_v<In>;
  if constexpr (std::same_as<typename In::storage, typename Out::storage> && !std::is_const_v<U>) {
    // Shapes that differ are an error, and empty ones have no scales to compare.
    if (always_agree || !(in.shape() == out.shape()) || out.shape().elements() == 0 ||
        detail::same_meaning(in.format(), out.format(), out.shape())) {
      const detail::upper_halves_guard guard;
      std::byte* starts[] = {detail::start_of(in), detail::start_of(out)};
      if constexpr (!detail::small_code) {
        if (which.is_whole() &&
            detail::try_small_copy<Backend, sizeof(T)>(
                detail::view_access::layout_of(in), detail::view_access::layout_of(out), starts)) {
          return {};
        }
      }
      const detail::tensor both[] = {detail::bits_of_view(in), detail::bits_of_view(out)};
      return detail::check_and_copy<Backend, detail::size_set_of(sizeof(T))>({both, 1, 1}, starts,
                                                                             which);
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
