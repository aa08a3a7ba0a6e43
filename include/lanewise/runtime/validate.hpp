// The questions that an engine asks before it has any data.
#pragma once

#include "../core/config.hpp"
#include "../core/shape.hpp"
#include "../core/slicing.hpp"
#include "../core/status.hpp"
#include "descriptor.hpp"
#include "job_kinds.hpp"
#include "list_of.hpp"
#include "one_or_more.hpp"
#include "tensor_info.hpp"

namespace lanewise::inline LANEWISE_ISA {

// What the status of a workload made from the same arguments would be.
template <detail::any_descriptor What = descriptor>
status validate(const What& what, const one_or_more<tensor_info>& in,
                const one_or_more<tensor_info>& out) noexcept {
  const detail::kind_of<What>& given = what;
  return detail::job_of<What>{given, in.list(), out.list()}.error;
}

// On an error, `out` is left as it was.
// It is a template so that {2, 3} means one shape, which the function below takes, and not two.
template <class = void>
status output_shape(const descriptor& what, list_of<shape> in, shape& out) noexcept {
  status s = detail::check_ops(what);
  s.update(detail::check_counts(what, in.size(), 1, nullptr));
  for (const shape& extents : in) s.update(extents.status());
  if (!s.ok()) return s;
  shape common = in[0];
  detail::window kept{common};
  s = detail::resolve(in[0], what, kept);
  for (int axis = 0; axis < common.rank(); ++axis) common[axis] = kept.axes[axis].count;
  for (int i = 1; i < what.inputs() && s.ok(); ++i)
    s = detail::broadcast_shapes(common, in[i], detail::tensor_name(i, what.inputs(), 1));
  s.update(common.status());
  if (s.ok()) out = common;
  return s;
}

inline status output_shape(const descriptor& what, const shape& in, shape& out) noexcept {
  return lanewise::output_shape(what, list_of<shape>::one(in), out);
}

}  // namespace lanewise::inline LANEWISE_ISA
