// Hides the macros of common headers that would break ours, xsimd's or the standard library's,
// until restore_macros.hpp: `min` and `max` of <windows.h>, and `I` of <complex.h>. Each top-level
// header stands between the two, so neither has a guard.

// libstdc++ drops `min` and `max` in its first header. They must stay dropped.
#include <cstddef>

#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("I")
#undef min
#undef max
#undef I
