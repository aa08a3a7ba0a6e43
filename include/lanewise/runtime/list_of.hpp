// The infos, shapes or buffers of several tensors, from braces or from a contiguous range.
#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>

#include "../core/config.hpp"

namespace lanewise {

// It borrows its entries, so it is meant as a parameter only.
//
// Each function that takes one has a twin for a single tensor. It is declared as a template
// so that the twin wins wherever braces suit both, as `{}` and `{info}` do.
template <class T>
class list_of {
 public:
  LANEWISE_SHARED constexpr list_of(std::initializer_list<T> entries) noexcept
      : list_of(entries.begin(), entries.size()) {}

  template <class Range>
    requires std::convertible_to<const Range&, std::span<const T>>
  LANEWISE_SHARED constexpr list_of(const Range& entries) noexcept
      : list_of(std::ranges::data(entries), std::ranges::size(entries)) {}

  [[nodiscard]] LANEWISE_SHARED constexpr std::size_t size() const noexcept { return size_; }
  [[nodiscard]] LANEWISE_SHARED constexpr const T* begin() const noexcept { return first_; }
  [[nodiscard]] LANEWISE_SHARED constexpr const T* end() const noexcept { return first_ + size_; }
  LANEWISE_SHARED constexpr const T& operator[](int index) const noexcept { return first_[index]; }

  LANEWISE_SHARED static constexpr list_of one(const T& entry) noexcept {
    return list_of(&entry, 1);
  }

 private:
  LANEWISE_SHARED constexpr explicit list_of(const T* first, std::size_t size) noexcept
      : first_{first}, size_{size} {}

  const T* first_;
  std::size_t size_;
};

}  // namespace lanewise
