// A tile holds values of several sequences side by side, as the kernels of reductions see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Its rows are contiguous. A kernel works "along" a tile if each row is a piece of one sequence,
// and "across" it if each column is.
//
// Along, a row of less than a register has room for one, which kernels may read and write. Across,
// a row has at least one block.
struct tile {
  std::byte* at = nullptr;
  std::int64_t pitch = 0;  // bytes from row to row
  std::int64_t columns = 0;
  std::int64_t rows = 0;

  [[nodiscard]] LANEWISE_FOLDS std::byte* row(std::int64_t index) const noexcept {
    return at + index * pitch;
  }
};

// The type in which memory holds one of V's lanes.
template <class V>
struct held_as : std::type_identity<typename V::value_type> {};
template <has_narrow_lanes N>
struct held_as<lanes<std::int32_t, N>> : std::type_identity<typename N::lane> {};

template <class V>
using held_type = typename held_as<V>::type;

template <class V>
LANEWISE_INLINE V load_values(const std::byte* row, std::int64_t column) {
  return load<held_type<V>, typename V::backend>(row + column * std::int64_t{sizeof(held_type<V>)});
}

template <class V>
LANEWISE_INLINE void store_values(std::byte* row, std::int64_t column, const V& x) {
  store<held_type<V>, typename V::backend>(row + column * std::int64_t{sizeof(held_type<V>)}, x);
}

template <class T>
LANEWISE_INLINE T value_at(const std::byte* row, std::int64_t column) {
  return read_element<T>(row + column * std::int64_t{sizeof(T)});
}

template <class T>
LANEWISE_INLINE void set_value(std::byte* row, std::int64_t column, T x) {
  write_element(row + column * std::int64_t{sizeof(T)}, x);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
