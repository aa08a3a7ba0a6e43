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
#include "few_floats.hpp"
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

template <class B, class Op, class T, class In, class U, class Out>
[[gnu::noinline]] status plan_and_apply(const Op& op, const tensor_view<T, In>& in,
                                        const tensor_view<U, Out>& out, const part& which) {
  const call c{in, out, which};
  if (const status s = c.check(); !s.ok()) return s;
  if (const status s = check_format(in, "input"); !s.ok()) return s;
  if (const status s = check_format(out, "output"); !s.ok()) return s;

  const pipeline<B, In, Op, Out> steps{in.format(), op, out.format()};
  if constexpr (prefers_table<B, In, Out>) {
    if (c.elements() >= table_threshold * lesser(which.count, INT64_MAX / table_threshold)) {
      run_through_table<B, sizeof(U)>(c, steps.erased());
      return {};
    }
  }
  c.run<B>(steps.erased());
  return {};
}

// The shortcut for a small dense tensor. It says whether it applied.
template <class B, class Op, class T, class In, class U, class Out>
LANEWISE_FOLDS bool apply_to_one_row(const Op& op, const tensor_view<T, In>& in,
                                     const tensor_view<U, Out>& out, const part& which) {
  if constexpr (per_axis_format<In> || per_axis_format<Out>) {
    return false;
  } else {
    const std::int64_t count = view_access::layout_of(out).elements;
    if (!is_one_near_row(in, out, which) ||
        (prefers_table<B, In, Out> && count >= table_threshold) ||
        !check_format(in, "input").ok() || !check_format(out, "output").ok()) {
      return false;
    }
    const auto* const from = reinterpret_cast<const std::byte*>(in.data());
    auto* const to = reinterpret_cast<std::byte*>(out.data());
    if constexpr (runs_by_register<B, In, Op, Out>) {
      if (count < B::width) {
        transform_few_floats<B>(op, from, to, count);
        return true;
      }
    }
    const pipeline<B, In, Op, Out> steps{in.format(), op, out.format()};
    run_short_row(steps.erased(), from, to, count);
    return true;
  }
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
    if (!detail::apply_to_one_row<Backend>(op, in, out, which)) {
      return detail::plan_and_apply<Backend>(op, in, out, which);
    }
  }
  return {};
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
