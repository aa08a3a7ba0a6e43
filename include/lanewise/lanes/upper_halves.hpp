// Clears the upper halves of AVX's registers. While they are in use, code built for SSE, such as
// much of libm, runs up to 20 times slower. Clang clears them by itself, but GCC only at -O2 and
// -O3, and no macro tells those from -O1.
#pragma once

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

LANEWISE_FOLDS void clear_upper_halves() noexcept {
#if defined(__AVX__) && !defined(__clang__)
  __builtin_ia32_vzeroupper();
#endif
}

// Every public function that may run a kernel holds one of these.
struct [[maybe_unused]] upper_halves_guard {
  LANEWISE_FOLDS ~upper_halves_guard() { clear_upper_halves(); }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
