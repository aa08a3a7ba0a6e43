// Arm NN's reference back end as a peer.
#pragma once

#include <lanewise/runtime/op_enums.hpp>
#include <lanewise/runtime/tensor_info.hpp>

#include <functional>

namespace bench {

// A call of a one-layer network on dense tensors; empty if Arm NN lacks the op or the type.
std::function<void(const void* in, void* out)> armnn_call(lanewise::unary_op op,
                                                          const lanewise::tensor_info& in,
                                                          const lanewise::tensor_info& out);

}  // namespace bench
