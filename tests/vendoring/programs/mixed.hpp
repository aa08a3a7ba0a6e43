#pragma once

#include <lanewise/lanewise.hpp>

// mixed_kernel.cpp is built once for each of these, with that back end's flags.
using mixed_kernel = lanewise::status(lanewise::tensor_view<const float> in,
                                      lanewise::tensor_view<float> out, const char*& backend);
mixed_kernel run_sse2, run_avx2, run_avx512;
