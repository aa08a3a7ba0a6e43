// The program for a job, whose types and ops are run-time values.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../call/arithmetic.hpp"
#include "../core/config.hpp"
#include "../runtime/data_type.hpp"
#include "../runtime/functor.hpp"
#include "../runtime/job.hpp"
#include "../runtime/typed_op.hpp"
#include "device.hpp"
#include "fold_source.hpp"
#include "recording.hpp"
#include "source.hpp"
#include "stages.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

template <class Op, class V>
concept runs_on = (any_lanes<V> && !integers_only<Op>) || (!any_lanes<V> && integer_op<Op>);

// A typed op or a user's lambda that follows a job's chain, with its type erased. It borrows it.
class recordable_functor {
 public:
  template <class Op>
  explicit recordable_functor(const Op* op)
      : facts_{facts_of_functor<traced<float>, traced<double>>(*op)},
        forms_{&record<Op, traced<float>>, &record<Op, traced<double>>, &record<Op, traced_ints<1>>,
               &record<Op, traced_ints<2>>, &record<Op, traced_ints<max_limbs>>} {}

  [[nodiscard]] const functor_facts& facts() const { return facts_; }

  // The job has checked that the functor takes these values.
  template <class V>
  std::vector<V> operator()(std::span<const V> in) const {
    return std::get<form<V>>(forms_)(facts_.op, in);
  }

 private:
  template <class V>
  using form = std::vector<V> (*)(const void*, std::span<const V>);

  // Tries one input, then two, and so on.
  template <class Op, class V, std::size_t... Index>
  static std::vector<V> record([[maybe_unused]] const void* op,
                               [[maybe_unused]] std::span<const V> in) {
    using Lanes = std::conditional_t<any_lanes<V>, V, traced<float>>;
    constexpr std::size_t count = sizeof...(Index);
    if constexpr (count <= max_inputs && runs_on<Op, V>) {
      if constexpr (count != 0) {
        if constexpr (outputs_for<Op, Lanes>(std::index_sequence<Index...>{}) != 0) {
          if (in.size() == count) return record_op(*static_cast<const Op*>(op), in[Index]...);
        }
      }
      return record<Op, V, Index..., count>(op, in);
    } else {
      return {};
    }
  }

  functor_facts facts_;
  std::tuple<form<traced<float>>, form<traced<double>>, form<traced_ints<1>>, form<traced_ints<2>>,
             form<traced_ints<max_limbs>>>
      forms_;
};

// Calls use(format) with the typed interface's format for a tensor that has values V.
template <class V, class Use>
void with_typed_format(const job_tensor& tensor, const Use& use) {
  visit_type(tensor.type, [&]<class T>(std::type_identity<T>) {
    if constexpr (any_lanes<V> && narrow_integer<T>) {
      if (tensor.scaled == scheme::per_axis) return use(quantized_per_axis<T>{tensor.channels});
      if (tensor.scaled == scheme::per_tensor) return use(quantized<T>{tensor.whole});
    }
    if constexpr (any_lanes<V>) {
      use(plain<T>{});
    } else if constexpr (std::integral<T>) {
      if constexpr (integer_bits_of<plain<T>> <= 32 * std::extent_v<decltype(V::limb)>)
        use(plain<T>{});
    }
  });
}

template <class V>
V record_input(const job& work, int index) {
  std::optional<V> x;
  with_typed_format<V>(work.tensors[index], [&](const auto& format) {
    x.emplace(record_decode<V>(format, {job::lowered{work}, index}));
  });
  return x.value();
}

template <class V>
void record_output(const job& work, int index, const V& y) {
  with_typed_format<V>(work.tensors[index], [&](const auto& format) {
    record_encode(format, {job::lowered{work}, index}, y);
  });
}

// The results of the job's chain, and then of its functor if it has one.
template <class V>
std::vector<V> record_results(const job& work, const recordable_functor* functor) {
  std::vector<V> values{record_input<V>(work, 0)};
  for (const chain_link& link : std::span{work.links, work.links + work.link_count}) {
    link.visit([&]<class Op>([[maybe_unused]] const Op& op) {
      if constexpr (runs_on<Op, V>) {
        if constexpr (Op::inputs == 3) {
          const V if_true = record_input<V>(work, link.right);
          values = record_op(op, values[0], if_true, record_input<V>(work, link.right + 1));
        } else if constexpr (Op::inputs == 2) {
          values = record_op(op, values[0], record_input<V>(work, link.right));
        } else {
          values = record_op(op, values[0]);
        }
      }
    });
  }
  if (functor == nullptr) return values;
  for (int i = work.chained_inputs; i < work.inputs; ++i)
    values.push_back(record_input<V>(work, i));
  return (*functor)(std::span<const V>{values});
}

// Calls use(std::type_identity<V>{}) for the values of an arithmetic that computes.
template <class Use>
void with_values(const arithmetic& how, const Use& use) {
  visit_arithmetic<in_floats, in_doubles, in_integers(32), in_integers(64), in_integers(128)>(
      how, [&]<arithmetic How>() { use(std::type_identity<values_of<recorder, How>>{}); });
}

// The job's chain makes the values, and the inputs that it leaves are a norm's weights.
template <class V>
source fold_source_of(const opencl::device_info& device, const job& work) {
  const job::lowered c{work};
  fold_recording r{device, c, work.folded, work.chained_inputs};
  const V x = record_results<V>(work, nullptr).front();
  const auto encode = [&](const auto& y) { record_output(work, work.inputs, y); };
  if constexpr (any_lanes<V>) {
    const auto weigh_and_encode = [&](const V& y) {
      const int first = work.chained_inputs;
      if (first == work.inputs) return encode(y);
      const V weight = record_input<V>(work, first);
      encode(first + 1 == work.inputs ? weigh(y, weight)
                                      : weigh(y, weight, record_input<V>(work, first + 1)));
    };
    if (!work.fold.reduces) return r.rows(x, work.fold.row, work.fold.parameter, weigh_and_encode);
  }
  return r.reduction(x, work.fold.reduction, work.tensors[work.inputs].type == data_type::boolean,
                     encode);
}

// These two write the program of a valid job. Only the files that use one compile it.
using source_maker = source (*)(const opencl::device_info&, const job&, const recordable_functor*);

template <class = void>
source source_of_fold(const opencl::device_info& device, const job& work,
                      const recordable_functor* /*none*/) {
  source code;
  with_values(work.how,
              [&]<class V>(std::type_identity<V>) { code = fold_source_of<V>(device, work); });
  return code;
}

inline source source_of_map(const opencl::device_info& device, const job& work,
                            const recordable_functor* functor) {
  recording r;
  if (work.how.kind == lane_kind::none) {
    record_copy(work.tensors[0].element_size);
  } else {
    with_values(work.how, [&]<class V>(std::type_identity<V>) {
      int index = work.inputs;
      for (const V& y : record_results<V>(work, functor)) record_output(work, index++, y);
    });
  }
  return elementwise_source(device, r, job::lowered{work});
}

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
