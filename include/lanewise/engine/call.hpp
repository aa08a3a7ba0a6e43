// A call of apply or copy, lowered from its views to plain data, and its checks.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../codecs/per_axis.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/quantization.hpp"
#include "../core/status.hpp"
#include "../views/tensor_view.hpp"
#include "overlap.hpp"
#include "plan.hpp"
#include "run.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class T, class Format>
LANEWISE_FOLDS operand operand_of(const tensor_view<T, Format>& v) {
  operand side{&view_access::layout_of(v), sizeof(T), nullptr};
  if constexpr (per_axis_format<Format>) side.channels = &v.format().channels;
  return side;
}

// A scale is checked only where it is used: a bit-for-bit copy accepts any.
template <class T, class Format>
LANEWISE_FOLDS status check_format([[maybe_unused]] const tensor_view<T, Format>& v,
                                   [[maybe_unused]] const char* side) {
  using S = typename Format::storage;
  if constexpr (per_axis_format<Format>) {
    return check_channels(v.format().channels, v.shape(), limits_of<S>, side);
  } else if constexpr (std::derived_from<Format, quantization> && narrow_integer<S>) {
    return check_quantization(v.format(), limits_of<S>, side);
  } else {
    return {};
  }
}

// Whether the views make a valid call over one row that the caches hold, which needs no plan.
template <class T, class In, class U, class Out>
LANEWISE_FOLDS bool is_one_near_row(const tensor_view<T, In>& in, const tensor_view<U, Out>& out,
                                    const part& which) {
  constexpr auto in_size = static_cast<std::int64_t>(sizeof(T));
  constexpr auto out_size = static_cast<std::int64_t>(sizeof(U));
  const layout& from = view_access::layout_of(in);
  const layout& to = view_access::layout_of(out);
  const std::int64_t count = to.elements;  // 0 on a view with an error
  if (count == 0 || count >= prefetch_threshold / (in_size + out_size) || !from.dense ||
      !to.dense || from.extents != to.extents || which.index != 0 || which.count != 1) {
    return false;
  }
  const std::int64_t distance = distance_between(reinterpret_cast<const std::byte*>(in.data()),
                                                 reinterpret_cast<const std::byte*>(out.data()));
  return distance >= count * in_size || distance <= -count * out_size ||
         (distance == 0 && in_size == out_size);
}

struct call {
  operand in;
  operand out;
  const std::byte* in_data;
  std::byte* out_data;
  part which;

  template <class InView, class OutView>
  LANEWISE_FOLDS call(const InView& from, const OutView& to, const part& share)
      : in{operand_of(from)},
        out{operand_of(to)},
        in_data{reinterpret_cast<const std::byte*>(from.data())},
        out_data{reinterpret_cast<std::byte*>(to.data())},
        which{share} {}

  [[nodiscard]] LANEWISE_FOLDS std::int64_t elements() const { return out.where->elements; }

  status check() const {
    if (!in.where->error.ok()) return in.where->error;
    if (!out.where->error.ok()) return out.where->error;
    if (in.where->extents != out.where->extents)
      return check_same_shape(in.where->extents, out.where->extents);
    if (const status s = which.status(); !s.ok() || elements() == 0) return s;
    if (const status s = check_output_layout(*out.where); !s.ok()) return s;
    return check_overlap(*in.where, in.element_size, *out.where, out.element_size,
                         distance_between(in_data, out_data));
  }

  template <class B>
  void run(const kernel& k) const {
    if (elements() == 0) return;
    run_kernel<B>(plan{in, out}, k, in_data, out_data, {in.channels, out.channels}, which);
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
