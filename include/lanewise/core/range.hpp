// NumPy's start:stop:step.
#pragma once

#include <cstdint>

#include "config.hpp"
#include "shape.hpp"

namespace lanewise {

struct range {
  // An integer, or `{}` for an open end.
  struct bound {
    std::int64_t value;
    bool open;

    LANEWISE_SHARED constexpr bound() noexcept : value{0}, open{true} {}
    template <detail::integer I>
    LANEWISE_SHARED constexpr bound(I index) noexcept
        : value{detail::saturate_index(index)}, open{false} {}
  };

  bound start;
  bound stop;
  std::int64_t step;

  LANEWISE_SHARED constexpr range() noexcept : step{1} {}
  LANEWISE_SHARED constexpr range(bound first, bound last, bound stride = {}) noexcept
      : start{first}, stop{last}, step{stride.open ? 1 : stride.value} {}
};

inline constexpr range all{};

}  // namespace lanewise
