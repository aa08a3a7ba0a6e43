// Gives every element of a view one value.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../codecs/block.hpp"
#include "../codecs/exact_integer.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../core/whole_number.hpp"
#include "../lanes/native.hpp"
#include "../views/slice.hpp"
#include "../views/view.hpp"
#include "copy.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// Converts one number to a format: exactly from an integer to a plain integer, and to a float with
// one rounding.
template <class Format, class N>
LANEWISE_FOLDS auto encode_number(const Format& format, N value) {
  using S = typename Format::storage;
  std::byte stored[sizeof(S)];
  if constexpr (plain_integer<Format> && std::integral<N>) {
    const whole_number whole = whole_number::of(value);
    store<S, scalar>(stored, encode_exactly<S>(exact_ints<max_limbs, scalar>::from(whole)));
  } else if constexpr (std::same_as<Format, plain<bfloat16>> && std::integral<N>) {
    write_element(stored, bfloat16{value});  // a double would round a large one first
  } else {
    using Real =
        std::conditional_t<std::same_as<N, float> || (std::integral<N> && std::same_as<S, float>),
                           float, double>;
    encode_block(format, stored, lanes<Real, scalar>{value}, false);
  }
  return read_element<S>(stored);
}

// Fills a view that is one row of at least a vector, and says whether it was.
template <class B, class S>
LANEWISE_FOLDS bool fill_row([[maybe_unused]] const tensor& out, [[maybe_unused]] std::byte* start,
                             [[maybe_unused]] const S& value) {
  if constexpr (B::width > 1 && size_set_of(sizeof(S)) != 0 && !small_code) {
    using Vectors = channel_shuffles_for<B, sizeof(S)>;
    small_call<1> small;
    bool in_place = false;
    if (small.find_row({&out, 0, 1}) && small.columns() >= Vectors::per_vector &&
        small.suits(&start, 0, 1, in_place)) {
      const upper_halves_guard guard;
      spread_row<Vectors>(start, small.columns() * small.sizes[0],
                          reinterpret_cast<const std::byte*>(&value));
      return true;
    }
  }
  return false;
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// The number is encoded once in the view's format, or with per-axis scales once for each element.
template <class Backend = native, class T, class Format, detail::number N>
status fill(const tensor_view<T, Format>& out, N value, const part& which = {}) {
  static_assert(!std::is_const_v<T>, "lanewise: the output view is const");
  static_assert(detail::writable_format<Format>,
                "lanewise: the output's format has no encode(); is its element type supported?");
  const auto everywhere = [&](const auto& one) {
    return lanewise::broadcast_to(lanewise::view(&one, shape{}), out.shape());
  };
  if (!out.status().ok()) return out.status();
  if constexpr (detail::per_axis_format<Format>) {
    using Real = std::conditional_t<std::same_as<N, float>, float, double>;
    return lanewise::copy<Backend>(everywhere(static_cast<Real>(value)), out, which);
  } else if constexpr (!std::is_const_v<T> && encoder<Format>) {
    const detail::tensor lowered = detail::tensor_of(out);
    if (lowered.whole != nullptr) {
      if (const status s = detail::check_quantization(*lowered.whole, lowered.limits, "output");
          !s.ok())
        return s;
    }
    const auto stored = detail::encode_number(out.format(), value);
    if (which.is_whole() && detail::fill_row<Backend>(lowered, detail::start_of(out), stored))
      return {};
    return lanewise::copy<Backend>(
        everywhere(stored),
        detail::view_access::make(out.data(), plain<typename Format::storage>{}, *lowered.where),
        which);
  } else {
    return {};
  }
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
