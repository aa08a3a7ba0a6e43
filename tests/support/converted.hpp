#pragma once

#include "check_error.hpp"

#include <lanewise/lanewise.hpp>

#include <vector>

namespace support {

// The results of an op, or of a conversion alone, on the native back end.
template <class Out, class In, class Op = decltype(lanewise::identity)>
std::vector<Out> converted(const std::vector<In>& inputs, const Op& op = {}) {
  std::vector<Out> results(inputs.size());
  require_ok(lanewise::apply(op, lanewise::view(inputs), lanewise::view(results)));
  return results;
}

}  // namespace support
