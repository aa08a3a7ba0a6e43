// A share of one call's work, for the caller's threads.
#pragma once

#include <cstdint>

#include "config.hpp"
#include "shape.hpp"
#include "status.hpp"

namespace lanewise {

// Parts 0 to count - 1 together write each element once, and may run at the same time.
struct part {
  std::int64_t index;
  std::int64_t count;

  LANEWISE_SHARED constexpr part() noexcept : index{0}, count{1} {}

  template <detail::integer I, detail::integer N>
  LANEWISE_SHARED constexpr part(I which, N of) noexcept
      : index{detail::saturate_index(which)}, count{detail::saturate_index(of)} {}

  [[nodiscard]] LANEWISE_SHARED constexpr bool is_whole() const noexcept {
    return index == 0 && count == 1;
  }

  LANEWISE_SHARED constexpr lanewise::status status() const noexcept {
    if (index >= 0 && index < count) return {};
    return {errc::invalid_argument, "there is no part {} of {}: the index runs from 0 to count - 1",
            index, count};
  }
};

}  // namespace lanewise
