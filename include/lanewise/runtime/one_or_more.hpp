// A parameter that takes one info or buffer, or a list of them.
#pragma once

#include <concepts>
#include <initializer_list>
#include <span>

#include "../core/config.hpp"
#include "list_of.hpp"

namespace lanewise {

// It derives from T so that braces can make a single one, as in {data_type::int8, {2, 3}}. It
// borrows a list.
template <class T>
class one_or_more : T {
 public:
  using T::T;
  LANEWISE_SHARED constexpr one_or_more() noexcept : T{} {}

  template <std::convertible_to<T> One>
  LANEWISE_SHARED constexpr one_or_more(One&& one) : T(static_cast<One&&>(one)) {}

  LANEWISE_SHARED constexpr one_or_more(std::initializer_list<T> entries) noexcept
      : T{}, more_{entries}, is_one_{false} {}

  template <class Range>
    requires std::convertible_to<const Range&, std::span<const T>>
  LANEWISE_SHARED constexpr one_or_more(const Range& entries) noexcept
      : T{}, more_{entries}, is_one_{false} {}

  [[nodiscard]] LANEWISE_SHARED constexpr list_of<T> list() const noexcept {
    return is_one_ ? list_of<T>::one(*this) : more_;
  }

 private:
  list_of<T> more_ = std::initializer_list<T>{};
  bool is_one_ = true;
};

}  // namespace lanewise
