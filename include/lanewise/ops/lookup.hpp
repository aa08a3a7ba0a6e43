// lookup(table): from a code of 0 to 15 to one of up to 16 floats. A code is truncated, and clamped
// to the table; NaN counts as 0.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include "../core/config.hpp"
#include "op.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct lookup_op : op<lookup_op> {
  static constexpr std::int32_t codes = 16;

  std::int32_t entries[codes];  // the floats' bits; a shorter table's last entry fills the rest

  using op::operator();

  // The codes that a lambda has taken out of a byte.
  template <class B>
  LANEWISE_INLINE floats<B> operator()(const ints<B>& code) const {
    return from_bits(entry_at(greater_of(lesser_of(code, codes - 1), 0)));
  }

  template <class T, class B>
  [[nodiscard]] LANEWISE_INLINE lanes<T, B> evaluate(const lanes<T, B>& code) const {
    const ints<B> index = convert<std::int32_t>(greater_of(bounded(code, codes - 1), 0));
    return convert<T>(from_bits(entry_at(index)));
  }

 private:
  template <class B>
  [[nodiscard]] LANEWISE_INLINE ints<B> entry_at(const ints<B>& index) const {
    if constexpr (requires { B::pick_of_16(entries, index.raw.at[0]); }) {
      return per_register<ints<B>>([&](int i) { return B::pick_of_16(entries, index.raw.at[i]); });
    } else {
      return gather(entries, index & (codes - 1));  // the mask only spares a warning of GCC's
    }
  }
};

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// The op has its own copy of the table. If that has a size known only at run time, and the size is
// not from 1 to 16, every result is NaN.
template <std::convertible_to<std::span<const float>> Table>
constexpr detail::lookup_op lookup(const Table& table) noexcept {
  constexpr std::size_t codes = detail::lookup_op::codes;
  constexpr std::size_t extent = decltype(std::span{table})::extent;
  static_assert(extent == std::dynamic_extent || (extent >= 1 && extent <= codes),
                "lanewise: the table of lookup has 1 to 16 floats");
  const std::span<const float> given = table;
  const std::size_t size = given.size();
  detail::lookup_op result{};
  for (std::size_t i = 0; i < codes; ++i) {
    result.entries[i] = size == 0 || size > codes
                            ? detail::nan_bits
                            : __builtin_bit_cast(std::int32_t, given[i < size ? i : size - 1]);
  }
  return result;
}

// For a table in braces.
template <std::size_t Size>
constexpr detail::lookup_op lookup(const float (&table)[Size]) noexcept {
  return lanewise::lookup(std::span{table});
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
