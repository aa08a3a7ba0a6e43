#pragma once

#include <array>
#include <cstdint>

namespace bench {

// Bit patterns that a strided sweep would step over, to be tried with both signs.
inline constexpr auto edge_magnitudes = std::to_array<std::uint32_t>({
    0x0000'0000,  // zero
    0x0000'0001,  // the smallest subnormal
    0x007f'ffff,  // the largest subnormal
    0x0080'0000,  // the smallest normal
    0x3f80'0000,  // one
    0x3fc9'0fdb,  // pi / 2
    0x4049'0fdb,  // pi
    0x42b1'7217,  // the last input whose exp is finite
    0x42b1'7218,  // the first whose exp overflows
    0x42cf'f1b4,  // negated, the last whose exp is not zero
    0x42cf'f1b5,  // negated, the first whose exp underflows
    0x7f7f'ffff,  // the largest finite value
    0x7f80'0000,  // infinity
    0x7f80'0001,  // a signalling NaN
    0x7fc0'0000,  // a quiet NaN
});

}  // namespace bench
