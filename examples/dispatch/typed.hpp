// A function of typed calls, in a form for each kind of CPU.
#pragma once

#include <lanewise/lanewise.hpp>

// out = relu(x + bias). It sets `backend` to the name of the one that ran.
using biased_relu = lanewise::status(lanewise::tensor_view<const float> x,
                                     lanewise::tensor_view<const float> bias,
                                     lanewise::tensor_view<float> out, const char*& backend);

// typed.cpp is built once for each of these, with that back end's flags.
biased_relu run_sse2, run_avx2, run_avx512;
