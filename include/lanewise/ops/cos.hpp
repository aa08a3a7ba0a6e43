// cos(x) = sin(x + pi / 2), where the quarter turn is added to the quadrant, and so is exact.
#pragma once

#include "../core/config.hpp"
#include "sin.hpp"

namespace lanewise::inline LANEWISE_ISA {

inline constexpr detail::sine_op<1> cos{};

}  // namespace lanewise::inline LANEWISE_ISA
