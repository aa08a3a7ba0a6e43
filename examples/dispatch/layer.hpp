#pragma once

#include <lanewise/runtime/any_workload.hpp>
#include <lanewise/runtime/validate.hpp>

using layer_factory = lanewise::any_workload(const lanewise::descriptor& what,
                                             const lanewise::tensor_info& in,
                                             const lanewise::tensor_info& out);

// layer.cpp is built once for each of these, with that back end's flags.
layer_factory make_layer_sse2, make_layer_avx2, make_layer_avx512;
