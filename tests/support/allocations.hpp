// Counts the uses of operator new, which a program that links the test support has replaced.
#pragma once

#include <cstddef>

namespace support {

// So far, on the calling thread.
std::size_t allocation_count();

}  // namespace support
