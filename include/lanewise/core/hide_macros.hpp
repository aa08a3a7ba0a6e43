// Hides a user's `min` and `max` macros, which break the standard library's headers, until
// restore_macros.hpp. Each top-level header stands between the two, so neither has a guard.

// libstdc++ drops such macros in its first header. They must stay dropped.
#include <cstddef>

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
