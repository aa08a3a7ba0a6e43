// f | g: f, then g, with no encoding between them.
#pragma once

#include <type_traits>

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class F, class G>
struct chain_rule {};

template <exact_on_integers F, exact_on_integers G>
struct chain_rule<F, G> {
  static constexpr sign_rule on_integers = F::on_integers.then(G::on_integers);
};

template <class F, class G>
struct chain : op<chain<F, G>>, chain_rule<F, G> {
  F first;
  G second;

  template <class V>
  [[nodiscard]] LANEWISE_INLINE V evaluate(const V& x) const {
    constexpr bool both_take_lanes = functor_on<F, V> && functor_on<G, V>;
    static_assert(both_take_lanes,
                  "lanewise: a functor must take and return lanes: write [](auto v) { ... }");
    if constexpr (both_take_lanes) {
      const V between = first(x);
      return second(between);
    } else {
      return x;
    }
  }
};

template <class F>
inline constexpr bool has_library_ops_only = library_op<F>;
template <class F, class G>
inline constexpr bool has_library_ops_only<chain<F, G>> =
    has_library_ops_only<F> && has_library_ops_only<G>;

template <class F, class G>
  requires(library_op<F> || library_op<G>) && std::is_class_v<F> && std::is_class_v<G>
constexpr chain<F, G> operator|(F first, G second) {
  return {{}, {}, static_cast<F&&>(first), static_cast<G&&>(second)};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
