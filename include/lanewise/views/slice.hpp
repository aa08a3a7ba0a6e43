// Views of a view: sliced, flipped, reshaped, permuted or broadcast. None touches the elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "../core/config.hpp"
#include "../core/range.hpp"
#include "../core/rearrange.hpp"
#include "../core/shape.hpp"
#include "../core/slicing.hpp"
#include "../core/status.hpp"
#include "tensor_view.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// Runs change(layout, channels), which gives a status, on a view that has no error yet.
template <class View, class Change>
void alter(View& v, const Change& change) {
  if (!v.status().ok()) return;
  if constexpr (per_axis_format<typename View::format_type>) {
    view_access::fail_on(v, change(view_access::layout_of(v), view_access::format_of(v).channels));
  } else {
    channel_map none{nullptr, nullptr, 0, -1, {}};
    view_access::fail_on(v, change(view_access::layout_of(v), none));
  }
}

// Narrows a view to the window that choose(window), which gives a status, leaves.
template <class View, class Choose>
void narrow_view(View& v, const Choose& choose) {
  alter(v, [&](layout& l, channel_map& channels) {
    window kept{l.extents};
    const status s = choose(kept);
    if (s.ok()) {
      view_access::advance(v, cut(l, kept));
      cut(channels, kept);
    }
    return s;
  });
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// Arm NN and LiteRT rules: one entry for each axis, a size of -1 means the rest, and out of
// bounds is an error.
template <class T, class Format>
[[nodiscard]] tensor_view<T, Format> slice(tensor_view<T, Format> v, const index_list& begin,
                                           const index_list& size) {
  detail::narrow_view(
      v, [&](detail::window& kept) { return detail::resolve(v.shape(), begin, size, kept); });
  return v;
}

// NumPy rules. Axes left out at the end stay whole.
template <class T, class Format>
[[nodiscard]] tensor_view<T, Format> slice(tensor_view<T, Format> v,
                                           std::span<const range> ranges) {
  detail::narrow_view(v, [&](detail::window& kept) {
    return detail::resolve(v.shape(), ranges.data(), ranges.size(), kept);
  });
  return v;
}

template <class T, class Format>
[[nodiscard]] tensor_view<T, Format> slice(const tensor_view<T, Format>& v,
                                           std::initializer_list<range> ranges) {
  return lanewise::slice(v, std::span<const range>{ranges.begin(), ranges.size()});
}

template <class T, class Format>
[[nodiscard]] tensor_view<T, Format> slice_axis(tensor_view<T, Format> v, detail::integer auto axis,
                                                const range& r) {
  detail::narrow_view(v, [&](detail::window& kept) {
    int which = 0;
    const status s = detail::normalize_axis(detail::saturate_index(axis), v.shape().rank(), which);
    return s.ok() ? detail::resolve(v.shape(), which, r, kept) : s;
  });
  return v;
}

// The elements in reverse order along one axis.
template <class T, class Format>
[[nodiscard]] tensor_view<T, Format> flip(const tensor_view<T, Format>& v,
                                          detail::integer auto axis) {
  return lanewise::slice_axis(v, axis, {{}, {}, -1});
}

// Keeps one index of an axis, and drops the axis. Both count from the end if negative.
template <class T, class Format>
[[nodiscard]] tensor_view<T, Format> index_axis(tensor_view<T, Format> v, detail::integer auto axis,
                                                detail::integer auto index) {
  detail::alter(v, [&](detail::layout& l, detail::channel_map& channels) {
    std::int64_t offset = 0;
    const status s = detail::drop_axis(l, channels, detail::saturate_index(axis),
                                       detail::saturate_index(index), offset);
    detail::view_access::advance(v, offset);
    return s;
  });
  return v;
}

// The same elements in row-major order; one extent may be -1. Strides that cannot express the new
// shape are an error, as nothing is copied.
template <class T, class Format>
[[nodiscard]] tensor_view<T, Format> reshape(tensor_view<T, Format> v, const shape& extents) {
  detail::alter(v, [&](detail::layout& l, detail::channel_map& channels) {
    return detail::reshape(l, channels, extents);
  });
  return v;
}

// Axis i of the result is axis order[i] of the view.
template <class T, class Format>
[[nodiscard]] tensor_view<T, Format> permute(tensor_view<T, Format> v, const index_list& order) {
  detail::alter(v, [&](detail::layout& l, detail::channel_map& channels) {
    return detail::permute(l, channels, order);
  });
  return v;
}

// NumPy's rules: the elements repeat along new leading axes, and along axes of extent 1.
template <class T, class Format>
[[nodiscard]] tensor_view<T, Format> broadcast_to(tensor_view<T, Format> v, const shape& extents) {
  detail::alter(v, [&](detail::layout& l, detail::channel_map& channels) {
    return detail::broadcast(l, channels, extents);
  });
  return v;
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
