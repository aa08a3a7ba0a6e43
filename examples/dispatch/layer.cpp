#include "layer.hpp"

#include <lanewise/workload.hpp>

lanewise::any_workload MAKE_LAYER(const lanewise::descriptor& what, const lanewise::tensor_info& in,
                                  const lanewise::tensor_info& out) {
  return lanewise::workload{what, in, out};
}
