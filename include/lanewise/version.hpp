#pragma once

// The Meson and CMake projects read their version from these three lines.
#define LANEWISE_VERSION_MAJOR 0
#define LANEWISE_VERSION_MINOR 3
#define LANEWISE_VERSION_PATCH 0
