#include "runtime/backends.hpp"

namespace runtime_test {

constinit const backend native_backend = backend_of<lw::native>();

}  // namespace runtime_test
