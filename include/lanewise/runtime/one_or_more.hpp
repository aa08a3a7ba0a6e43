// A parameter that takes one info or buffer, or a list of them, which it borrows.
#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>

#include "../core/config.hpp"
#include "list_of.hpp"
#include "tensor_info.hpp"

namespace lanewise {

template <class T>
class one_or_more {
 public:
  LANEWISE_SHARED constexpr one_or_more(std::initializer_list<T> entries) noexcept
      : more_{entries}, is_one_{false} {}

  template <class Range>
    requires std::convertible_to<const Range&, std::span<const T>>
  LANEWISE_SHARED constexpr one_or_more(const Range& entries) noexcept
      : more_{entries}, is_one_{false} {}

  template <std::convertible_to<T> One>
  LANEWISE_SHARED constexpr one_or_more(One&& one) : one_(static_cast<One&&>(one)) {}

  // The braces that make a single span or info. Inherited constructors would be symbols that files
  // with different -m flags share.
  LANEWISE_SHARED constexpr one_or_more() noexcept : one_{} {}

  template <class At>
    requires(!std::same_as<T, tensor_info>) && std::constructible_from<T, At, std::size_t>
  LANEWISE_SHARED constexpr one_or_more(At first, std::size_t size) : one_(first, size) {}

  template <class At>
    requires std::constructible_from<T, At, At>
  LANEWISE_SHARED constexpr one_or_more(At first, At end) : one_(first, end) {}

  template <detail::integer Offset = int>
    requires std::same_as<T, tensor_info>
  LANEWISE_SHARED constexpr one_or_more(data_type type, const shape& extents,
                                        const tensor_format& format = {}, const strides& steps = {},
                                        Offset first = 0) noexcept
      : one_{type, extents, format, steps, first} {}

  [[nodiscard]] LANEWISE_SHARED constexpr list_of<T> list() const noexcept {
    return is_one_ ? list_of<T>::one(one_) : more_;
  }

 private:
  union {
    T one_;
    list_of<T> more_;
  };
  bool is_one_ = true;
};

}  // namespace lanewise
