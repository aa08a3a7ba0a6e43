// From views to the plain data of a call.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../codecs/exact_integer.hpp"
#include "../codecs/per_axis.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/quantization.hpp"
#include "../core/status.hpp"
#include "../views/tensor_view.hpp"
#include "call.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class T, class Format>
LANEWISE_FOLDS tensor tensor_of(const tensor_view<T, Format>& v) noexcept {
  using S = typename Format::storage;
  tensor lowered{&view_access::layout_of(v), sizeof(T), nullptr, nullptr, {},
                 integer_bits_of<Format>,    alignof(T)};
  if constexpr (per_axis_format<Format>) {
    lowered.channels = &v.format().channels;
    lowered.limits = limits_of<S>;
  } else if constexpr (std::derived_from<Format, quantization> && narrow_integer<S>) {
    lowered.whole = &v.format();
    lowered.limits = limits_of<S>;
  }
  return lowered;
}

// Inputs are never written, though one array holds the starts of all operands.
template <class T, class Format>
LANEWISE_FOLDS std::byte* start_of(const tensor_view<T, Format>& v) noexcept {
  return static_cast<std::byte*>(const_cast<void*>(static_cast<const void*>(v.data())));
}

// All that can be wrong with a call on views, bar its scales.
inline status check_call(const call& c, std::byte* const* starts, const part& which) noexcept {
  if (const status s = check_layouts(c); !s.ok()) return s;
  if (const status s = which.status(); !s.ok() || c.result().elements == 0) return s;
  if (const status s = check_alignment(c, starts); !s.ok()) return s;
  return check_overlaps(c, starts);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
