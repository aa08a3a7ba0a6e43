// How many tensors one call may have.
#pragma once

namespace lanewise {

inline constexpr int max_inputs = 6;
inline constexpr int max_outputs = 2;

}  // namespace lanewise
