// All that a CPU workload with a fold_step prepares once, and how it runs from that.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../reduce/passages.hpp"
#include "../reduce/run_reduction.hpp"
#include "../reduce/run_rows.hpp"
#include "assembler.hpp"
#include "composite.hpp"
#include "job.hpp"
#include "list_of.hpp"
#include "profile_sink.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A passage whose kernel is a composite. It is assembled from a job of its own: some of the fold's
// tensors, and one that stands for the tile.
template <class B>
class assembled_passage {
 public:
  // The tile holds T.
  template <class T>
  void prepare(const job& work, bool is_sink) noexcept {
    constexpr data_type type = std::same_as<T, float>          ? data_type::float32
                               : std::same_as<T, double>       ? data_type::float64
                               : std::same_as<T, std::int32_t> ? data_type::int32
                               : std::same_as<T, std::int64_t> ? data_type::int64
                                                               : data_type::boolean;
    job_tensor values{{type, {}}, "tile"};
    values.element_size = sizeof(T);
    const int first = is_sink ? work.chained_inputs : 0;
    const int end = is_sink ? work.count() : work.chained_inputs;
    elementwise_step own{{}, end - first, 1, work.links, is_sink ? 0 : work.link_count, work.how};
    own.tensors[is_sink ? 0 : end] = &values;
    is_plain_ = own.link_count == 0 && type != data_type::boolean;
    for (int i = first; i < end; ++i) {
      own.tensors[i - first + (is_sink ? 1 : 0)] = &work.tensors[i];
      is_plain_ &= work.tensors[i].type == type && work.tensors[i].scaled == scheme::plain;
    }
    if (is_plain_ && own.inputs == 1) return;
    walk_ = &run_kernel<B>;

    using V = std::conditional_t<std::floating_point<T>, real_lanes<B, T>,
                                 std::conditional_t<sizeof(T) == 4, exact_ints<1, B>,
                                                    exact_ints<max_limbs, one_register<B>>>>;
    has_composite_ = true;
    assembler<B, V> stages{own, parts};
    if constexpr (std::floating_point<T>) {
      if (is_sink && own.inputs > 1) return stages.add_functor(weigh);
    }
    stages.template add_chain<std::conditional_t<(sizeof(T) > 8), wide_format, void>>();
  }

  [[nodiscard]] LANEWISE_FOLDS passage erased(const bound_composite& bound) const noexcept {
    return {walk_, has_composite_ ? bound.erased<B>() : kernel{}, is_plain_};
  }

  composite parts;

 private:
  walk_function walk_ = &walk_with_copy<B, all_sizes>;
  bool is_plain_ = false;
  bool has_composite_ = false;
};

template <class B>
class configured_fold {
 public:
  job work;

  // Leaves the rest for prepare, so that there is time to give the job its own per-axis arrays.
  configured_fold(const fold_descriptor& what, list_of<tensor_info> in,
                  list_of<tensor_info> out) noexcept
      : work{what, in, out} {}

  void prepare() noexcept {
    if (work.how.kind == lane_kind::floats) return prepare_on<float>();
    if (work.how.kind == lane_kind::doubles) return prepare_on<double>();
    if (work.how.bits == 32) return prepare_on<std::int32_t>();
    if (work.how.bits == 64) return prepare_on<std::int64_t>();
    prepare_on<whole_number>();
  }

  static status execute(const std::byte* storage, const reporter& report,
                        list_of<std::span<const std::byte>> in, list_of<std::span<std::byte>> out,
                        const part& which) {
    const auto& self = *std::launder(reinterpret_cast<const configured_fold*>(storage));
    std::byte* starts[max_operands];
    if (const status s = self.work.check_buffers(in, out, starts); !s.ok()) return s;
    if (const status s = which.status(); !s.ok()) return s;
    const std::uint64_t bytes =
        report.sink == nullptr
            ? 0
            : self.work.bytes_moved(self.work.elements()) / static_cast<std::uint64_t>(which.count);
    const scoped_event event{report, event_kind::execute, bytes, which};
    if (self.work.elements() != 0) self.run(starts, which);
    return {};
  }

 private:
  template <class T>
  void prepare_on() noexcept {
    source_.template prepare<T>(work, false);
    if constexpr (std::floating_point<T>) sink_.template prepare<T>(work, true);
    if (work.fold.reduces) {
      reduction_ = {work.fold.reduction, kernels_of<T>(), !std::floating_point<T>,
                    work.tensors[work.inputs].facts().integer_bits,
                    work.tensors[work.inputs].type == data_type::boolean};
      if (std::same_as<T, float> && base_of(work.fold.reduction) == reduce_op::sum) find_summer();
    } else if constexpr (std::floating_point<T>) {
      using V = real_lanes<B, T>;
      const auto use = [&]<row_op How>() {
        if (How != work.fold.row) return;
        run_rows_ = &rows_on<V, How>::run;
        run_dense_ = &rows_on<V, How>::run_dense;
      };
      use.template operator()<row_op::softmax>();
      use.template operator()<row_op::log_softmax>();
      use.template operator()<row_op::rms_norm>();
      use.template operator()<row_op::layer_norm>();
    }
    const int rank = work.folded.whole.rank();
    if (rank != 0 && work.folded.axes == 1U << (rank - 1)) {
      dense_ = {job::lowered{work}, work.fold.reduces, B::width};
    }
  }

  template <class T, reduce_op How = reduce_op::sum>
  [[nodiscard]] const reduction_kernels* kernels_of() const noexcept {
    if constexpr (How != reduce_op::mean || std::floating_point<T>) {
      if (How == work.fold.reduction)
        return kernels_for<B, T, How>(work.value_bits, work.folded.length);
    }
    if constexpr (How != reduce_op::argmin) {
      return kernels_of<T, reduce_op{static_cast<int>(How) + 1}>();
    } else {
      return nullptr;
    }
  }

  // The sums that models are full of skip the tile: of 16-bit floats, and of products with them.
  void find_summer() noexcept {
    const bool multiplies = work.link_count == 1 && work.links[0].is(binary_op::mul);
    const data_type left = work.tensors[0].type;
    const data_type right = work.tensors[1].type;
    const auto try_on = [&]<class T>(std::type_identity<T>, data_type type) {
      using V = floats<B>;
      if (left != type) return;
      if (work.link_count == 0) sum_source_ = source_summer<V, identity_op, plain<T>>();
      if (multiplies && right == type) sum_source_ = source_summer<V, mul_op, plain<T>, plain<T>>();
      if (multiplies && right == data_type::float32)
        sum_source_ = source_summer<V, mul_op, plain<T>, plain<float>>();
    };
    try_on(std::type_identity<float>{}, data_type::float32);
    try_on(std::type_identity<float16>{}, data_type::float16);
    try_on(std::type_identity<bfloat16>{}, data_type::bfloat16);
  }

  void run(std::byte** starts, const part& which) const {
    // The tile stands between the source's tensors and the sink's. Any format will do for it.
    const int sources = work.chained_inputs;
    bound_composite source{source_.parts, work.links};
    bound_composite sink{sink_.parts, work.links};
    source.formats[sources] = sink.formats[0] = work.tensors[0].format();
    for (int i = 0; i < work.count(); ++i)
      (i < sources ? source.formats[i] : sink.formats[i - sources + 1]) = work.tensors[i].format();
    const passages ways{sources, source_.erased(source), sink_.erased(sink), sum_source_};
    if (dense_.rows != 0) {
      if (work.fold.reduces && suits_dense_rows(work.fold.reduction, ways))
        return reduce_dense_rows(dense_, ways, reduction_.kernels->fold, starts, which);
      if (!work.fold.reduces && ways.source.is_plain && ways.sink.is_plain)
        return run_dense_(dense_, starts, which, work.fold.parameter);
    }
    const job::lowered c{work};
    add_channel_starts(c, starts);
    alignas(64) std::byte arena[fold_arena_bytes<B>];
    const fold_call whole{c, work.folded, ways, starts, which, arena, sizeof(arena)};
    if (work.fold.reduces) return run_reduction(whole, reduction_);
    run_rows_(whole, work.fold.parameter);
  }

  assembled_passage<B> source_;
  assembled_passage<B> sink_;
  decltype(passages::sum_source) sum_source_ = nullptr;
  reduction reduction_{};
  void (*run_rows_)(const fold_call&, double epsilon) = nullptr;
  dense_rows dense_;
  void (*run_dense_)(const dense_rows&, std::byte* const*, const part&, double epsilon) = nullptr;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
