// The two outputs of a functor that returns a std::pair.
#pragma once

#include <concepts>

#include "../core/config.hpp"
#include "tensor_view.hpp"

namespace lanewise {

template <class First, class Second>
struct output_pair {
  First first;
  Second second;
};

inline namespace LANEWISE_ISA {

// They must have one shape, and share no element.
template <class T, class First, class U, class Second>
[[nodiscard]] output_pair<tensor_view<T, First>, tensor_view<U, Second>> outputs(
    const tensor_view<T, First>& first, const tensor_view<U, Second>& second) {
  return {first, second};
}

}  // namespace LANEWISE_ISA

namespace detail {

template <class T, class Format>
void takes_view(const tensor_view<T, Format>&);

template <class V>
concept any_view = requires(const V& v) { detail::takes_view(v); };

// A view, or two.
template <class D>
concept destination =
    any_view<D> || std::same_as<D, output_pair<decltype(D::first), decltype(D::second)>>;

}  // namespace detail
}  // namespace lanewise
