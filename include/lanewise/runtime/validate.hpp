// The questions that an engine asks before it has any data.
#pragma once

#include "../core/config.hpp"
#include "../core/shape.hpp"
#include "../core/slicing.hpp"
#include "../core/status.hpp"
#include "descriptor.hpp"
#include "job.hpp"
#include "tensor_info.hpp"

namespace lanewise::inline LANEWISE_ISA {

// What the status of a workload made from the same arguments would be.
inline status validate(const descriptor& what, const tensor_info& in,
                       const tensor_info& out) noexcept {
  return detail::job{what, in, out}.error;
}

// On an error, `out` is left as it was.
inline status output_shape(const descriptor& what, const shape& in, shape& out) noexcept {
  status s = detail::check_ops(what);
  s.update(in.status());
  detail::window kept{in};
  if (s.ok()) s.update(detail::resolve(in, what, kept));
  if (!s.ok()) return s;
  out = in;
  for (int axis = 0; axis < out.rank(); ++axis) out[axis] = kept.axes[axis].count;
  return {};
}

}  // namespace lanewise::inline LANEWISE_ISA
