// Infos and descriptors as text.
#pragma once

#include <cstddef>
#include <string>

#include "../core/config.hpp"
#include "../core/range.hpp"
#include "../views/print.hpp"
#include "descriptor.hpp"
#include "fold_descriptor.hpp"
#include "index_descriptor.hpp"
#include "tensor_info.hpp"

namespace lanewise::inline LANEWISE_ISA {

// As "int8[1, 3, 640] scale 0.05 zero point -3".
inline std::string to_string(const tensor_info& info) {
  std::string result = name_of(info.type);
  result += lanewise::to_string(info.shape);
  if (const quantization* const q = info.format.per_tensor())
    result += detail::text(" scale {} zero point {}", q->scale, q->zero_point);
  if (const per_axis* const q = info.format.per_axis())
    result += detail::text(" quantized on axis {}", q->axis);
  if (info.strides.length() != 0)
    result.append(" strides ").append(lanewise::to_string(info.strides));
  if (info.offset != 0) result += detail::text(" offset {}", info.offset);
  return result;
}

// As "slice[:, 2:4] | exp | affine(8, 0)".
inline std::string to_string(const descriptor& what) {
  std::string result;
  if (const slice_descriptor* const s = what.slice()) {
    result.append("slice(").append(lanewise::to_string(s->begin)).append(", ");
    result.append(lanewise::to_string(s->size)).push_back(')');
  }
  if (const range_slice_descriptor* const s = what.range_slice()) {
    for (std::size_t i = 0; i < s->count && i < max_rank; ++i) {
      const range& r = s->ranges[i];
      result += i == 0 ? "slice[" : ", ";
      result += detail::text(r.start.open ? ":" : "{}:", r.start.value);
      if (!r.stop.open) result += detail::text("{}", r.stop.value);
      if (r.step != 1) result += detail::text(":{}", r.step);
    }
    result += ']';
  }
  int place = 0;
  for (const unary_descriptor& step : what.ops()) {
    if (!result.empty()) result += " | ";
    const binary_op* const binary = what.binary(place);
    if (what.is_where(place++) || binary != nullptr) {
      result += binary != nullptr ? name_of(*binary) : "where";
      continue;
    }
    constexpr const char* patterns[] = {"{}", "{}({})", "{}({}, {})"};
    result += detail::text(patterns[step.parameter_count()], name_of(step.op),
                           static_cast<float>(step.parameters[0]),
                           static_cast<float>(step.parameters[1]));
  }
  return result.empty() ? "copy" : result;
}

}  // namespace lanewise::inline LANEWISE_ISA

namespace lanewise::detail::inline LANEWISE_ISA {

inline std::string steps_as_text(const descriptor& what, const fold_step* fold) {
  std::string result = lanewise::to_string(what);
  if (fold == nullptr) return result;
  result = result == "copy" ? "" : result + " | ";
  if (fold->reduces) return result + text("reduce({})", name_of(fold->reduction));
  const char* const softmax = fold->parameter == 1 ? "{}(axis {})" : "{}(axis {}, beta {})";
  return result + text(is_norm(fold->row) ? "{}(axis {}, epsilon {})" : softmax, name_of(fold->row),
                       fold->axis, static_cast<float>(fold->parameter));
}

}  // namespace lanewise::detail::inline LANEWISE_ISA

namespace lanewise::inline LANEWISE_ISA {

// As "mul | reduce(sum)" or "softmax(axis -1, beta 0.5)".
template <detail::any_fold What>
std::string to_string(const What& what) {
  return detail::steps_as_text(what.first(), &what.step());
}

// As "gather(axis 0)" or "top_k".
template <detail::any_index What>
std::string to_string(const What& what) {
  const bool has_axis = what.op == index_op::gather || what.op == index_op::scatter;
  return detail::text(has_axis ? "{}(axis {})" : "{}", name_of(what.op), what.axis);
}

}  // namespace lanewise::inline LANEWISE_ISA
