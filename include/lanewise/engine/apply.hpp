// out[i] = encode(op(decode(in[i])))
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "../codecs/format.hpp"
#include "../codecs/per_axis.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../lanes/native.hpp"
#include "../ops/op.hpp"
#include "../views/tensor_view.hpp"
#include "call.hpp"
#include "kernel.hpp"
#include "table.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <class Format>
concept readable_format = decoder<Format> || per_axis_format<Format>;
template <class Format>
concept writable_format = encoder<Format> || per_axis_format<Format>;

// Bytes are looked up a vector at a time, but wider results one by one, which beats only a kernel
// that also works one by one.
template <class B, class In, class Out>
concept prefers_table =
    sizeof(typename In::storage) == 1 && !std::same_as<typename In::storage, bool> &&
    !per_axis_format<In> && !per_axis_format<Out> && sizeof(typename Out::storage) <= 8 &&
    (sizeof(typename Out::storage) == 1 || backend_for<B, In, Out>::width == 1 ||
     !decodes_lanes<In, B> || !encodes_lanes<Out, B>);

template <class B, std::size_t Size>
[[gnu::noinline]] void run_through_table(const call& c, const kernel& k) {
  alignas(64) std::byte entries[256 * Size];
  fill_table(k, entries);
  c.run<B>(table_kernel<B, Size>(entries));
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// Runs a library op, a chain, or a pure generic functor over every element. The shapes must match;
// the element types need not. A call that fails has written nothing.
template <class Backend = native, class Op, class T, class In, class U, class Out>
status apply(const Op& op, const tensor_view<T, In>& in, const tensor_view<U, Out>& out,
             const part& which = {}) {
  using V = lanes<detail::real_of<In, Out>, detail::backend_for<Backend, In, Out>>;
  if constexpr (std::is_const_v<U>) {
    static_assert(!std::is_const_v<U>, "lanewise: the output view is const");
  } else if constexpr (!detail::readable_format<In>) {
    static_assert(decoder<In>,
                  "lanewise: the input's format has no decode(); is its element type supported?");
  } else if constexpr (!detail::writable_format<Out>) {
    static_assert(encoder<Out>,
                  "lanewise: the output's format has no encode(); is its element type supported?");
  } else if constexpr (!detail::functor_on<Op, V>) {
    static_assert(detail::functor_on<Op, V>,
                  "lanewise: a functor must take and return lanes: write [](auto v) { ... }");
  } else {
    static_assert(sizeof(T) <= detail::max_element_size && sizeof(U) <= detail::max_element_size,
                  "lanewise: a format's storage may have 16 bytes at most");
    const detail::call call{in, out, which};
    status s = call.check();
    if (s.ok()) s.update(detail::check_format(in, "input"));
    if (s.ok()) s.update(detail::check_format(out, "output"));
    if (!s.ok()) return s;

    const detail::pipeline<Backend, In, Op, Out> pipeline{in.format(), op, out.format()};
    if constexpr (detail::prefers_table<Backend, In, Out>) {
      if (call.elements() / which.count >= detail::table_threshold) {
        detail::run_through_table<Backend, sizeof(U)>(call, pipeline.erased());
        return {};
      }
    }
    call.run<Backend>(pipeline.erased());
  }
  return {};
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
