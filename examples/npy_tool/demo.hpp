#pragma once

namespace npy_tool {

// Prints the error and speed of a few ops beside a libm loop.
void run_demo();

}  // namespace npy_tool
