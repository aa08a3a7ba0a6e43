// The program for a job, whose types and ops are run-time values.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../call/arithmetic.hpp"
#include "../../core/config.hpp"
#include "../../runtime/data_type.hpp"
#include "../../runtime/functor.hpp"
#include "../../runtime/job.hpp"
#include "../../runtime/typed_op.hpp"
#include "../device.hpp"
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

// The formats of a job's tensors, as record_input takes them.
struct job_formats {
  const job& work;

  template <class Use>
  void operator()(int index, const Use& use) const {
    const job_tensor& tensor = work.tensors[index];
    visit_type(tensor.type, [&]<class T>(std::type_identity<T>) {
      if constexpr (narrow_integer<T>) {
        if (tensor.scaled == scheme::per_axis) return use(quantized_per_axis<T>{tensor.channels});
        if (tensor.scaled == scheme::per_tensor) return use(quantized<T>{tensor.whole});
      }
      use(plain<T>{});
    });
  }
};

// The results of the job's chain, and then of its functor if it has one.
template <class V>
std::vector<V> record_results(const job& work, const call& c, const recordable_functor* functor) {
  const auto input = [&](int index) { return record_input<V>(c, index, job_formats{work}); };
  std::vector<V> values{input(0)};
  for (const chain_link& link : std::span{work.links, work.links + work.link_count}) {
    link.visit([&]<class Op>([[maybe_unused]] const Op& op) {
      if constexpr (runs_on<Op, V> && Op::inputs == 3) {
        const V if_true = input(link.right);
        values = record_op(op, values[0], if_true, input(link.right + 1));
      } else if constexpr (runs_on<Op, V> && Op::inputs == 2) {
        values = record_op(op, values[0], input(link.right));
      } else if constexpr (runs_on<Op, V>) {
        values = record_op(op, values[0]);
      }
    });
  }
  if (functor == nullptr) return values;
  for (int i = work.chained_inputs; i < work.inputs; ++i) values.push_back(input(i));
  return (*functor)(std::span<const V>{values});
}

// The program of a valid job. Only the files that make a workload of a kind compile its recording.
template <bool Folds>
source job_source(const opencl::device_info& device, const job& work,
                  const recordable_functor* functor) {
  const job::lowered c{work};
  const job_formats formats{work};
  recording r;
  if (work.how.kind == lane_kind::none) {
    record_copy(work.tensors[0].element_size);
    return map_source(device, r, c);
  }
  return visit_arithmetic<in_floats, in_doubles, in_integers(32), in_integers(64),
                          in_integers(max_exact_bits)>(work.how, [&]<arithmetic How>() {
    using V = values_of<recorder, How>;
    const std::vector<V> results = record_results<V>(work, c, functor);
    if constexpr (Folds) {
      const int sources = work.chained_inputs;
      if constexpr (any_lanes<V>) {
        if (!work.fold.reduces)
          return fold_source<false>(device, r, c, work.fold, work.folded, sources, results[0],
                                    formats);
      }
      return fold_source<true>(device, r, c, work.fold, work.folded, sources, results[0], formats);
    } else {
      int index = c.inputs;
      for (const V& y : results) record_output(c, index++, formats, y);
      return map_source(device, r, c);
    }
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
