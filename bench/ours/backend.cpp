#include "ours/float_ops.hpp"

#include <lanewise/lanes/native.hpp>

std::string_view bench::backend_name() { return lanewise::native::name; }
