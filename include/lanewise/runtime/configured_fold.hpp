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
#include "../lanes/upper_halves.hpp"
#include "../reduce/direct_rows.hpp"
#include "../reduce/run_reduction.hpp"
#include "../reduce/run_rows.hpp"
#include "../reduce/typed_maps.hpp"
#include "assembler.hpp"
#include "composite.hpp"
#include "job.hpp"
#include "list_of.hpp"
#include "profile_sink.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A tile map whose kernel is a composite.
template <class B>
class assembled_map {
 public:
  composite parts;

  // `values` describes the tile's elements, and V is the lanes that the map computes on.
  template <class V, class Tile = void>
  void prepare(const job& work, const job_tensor& values, bool is_sink) noexcept {
    const int first = is_sink ? work.chained_inputs : 0;
    const int end = is_sink ? work.count() : work.chained_inputs;
    elementwise_step own{{}, end - first, 1, work.links, is_sink ? 0 : work.link_count, work.how};
    own.tensors[is_sink ? 0 : end] = &values;
    is_plain_ = own.link_count == 0 && values.type != data_type::boolean;
    for (int i = first; i < end; ++i) {
      const job_tensor& t = work.tensors[i];
      own.tensors[i - first + (is_sink ? 1 : 0)] = &t;
      is_plain_ &= t.type == values.type && t.scaled == values.scaled &&
                   t.whole.scale == values.whole.scale &&
                   t.whole.zero_point == values.whole.zero_point;
    }
    if (is_plain_ && own.inputs == 1) return;
    assembler<B, V> stages{own, parts};
    if constexpr (any_lanes<V>) {
      if (is_sink && own.inputs > 1) return stages.add_functor(weigh);
    }
    stages.template add_chain<Tile>();
  }

  // One that was never prepared only copies.
  [[nodiscard]] LANEWISE_FOLDS tile_map erased(const bound_composite& bound) const noexcept {
    if (parts.count == 0) return {&move_rectangle<B, all_sizes>, {}, true};
    kernel k = bound.erased<B>();
    const bool has_slots = parts.count > 1;
    k.room = tile_map::room<B> / (!has_slots ? 1 : B::width < 64 ? 2 : 3);
    // Long ops on floats spill registers, and so do 128-bit integers.
    const int for_limbs = B::width < 64 ? 2048 : 8192;
    const int for_floats = B::width > 1 && has_slots && parts.value_size == 4 ? 1024 : 0;
    return {&move_rectangle<B, all_sizes>, k, is_plain_, has_slots,
            parts.value_size > 8 ? for_limbs : for_floats};
  }

  [[nodiscard]] LANEWISE_FOLDS bool is_plain() const noexcept { return is_plain_; }

 private:
  bool is_plain_ = true;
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
    // A tile holds 64-bit integers as they are, though a composite computes on 128 bits.
    visit_arithmetic<in_floats, in_doubles, in_integers(32), in_integers(64),
                     in_integers(max_exact_bits)>(work.how, [&]<arithmetic How>() {
      using V = std::conditional_t<(How.kind == lane_kind::integers && How.bits > 32),
                                   exact_ints<max_limbs, one_register<B>>, values_of<B, How>>;
      prepare_on<V, typename tile_format_of<values_of<B, How>>::storage>();
    });
    const job::lowered c{work};
    const int last = work.folded.whole.rank() - 1;
    has_direct_rows_ = !small_code && last >= 0 && work.folded.axes == 1U << last &&
                       c.operands() == c.count() && c.count() <= most_direct_tensors &&
                       !work.how.is_guarded && direct_.find_rows(c, work.fold.reduces, B::width);
  }

  static status execute(const std::byte* storage, const reporter& report,
                        list_of<std::span<const std::byte>> in, list_of<std::span<std::byte>> out,
                        const part& which) {
    const upper_halves_guard guard;
    const auto& self = *std::launder(reinterpret_cast<const configured_fold*>(storage));
    std::byte* starts[max_fold_operands];
    status s = self.check(in, out, which, starts);
    if (!s.ok()) return s;
    const std::uint64_t bytes =
        report.sink == nullptr
            ? 0
            : self.work.bytes_moved(self.work.elements()) / static_cast<std::uint64_t>(which.count);
    const scoped_event event{report, event_kind::execute, bytes, which};
    if (self.work.elements() == 0) return s;
    share rest{0, 0};
    if (self.has_direct_rows_ && self.rows_ != nullptr && self.source_.is_plain() &&
        self.sink_.is_plain()) {
      rest = self.direct_.rescale(self.rows_->run, self.work.fold.parameter, self.work.inputs - 1,
                                  starts, which);
      if (rest.count == 0) return s;
    }
    self.run(starts, which, rest, s);
    return s;
  }

 private:
  static constexpr int most_direct_tensors = 4;

  // The tile holds T, unless the input is folded as it is stored.
  template <class V, class T>
  void prepare_on() noexcept {
    const format_facts output = work.tensors[work.inputs].facts();
    reduction_ = {work.fold.reduction, !any_lanes<V>, {output.integer_bits, output.has_bool}};
    const bool has_sink = !work.fold.reduces || !gives_index(work.fold.reduction);
    job_tensor values{{tile_type<T>, {}}, "tile"};
    values.element_size = sizeof(T);
    const bool is_stored = choose_stored_kernels();
    if (!is_stored)
      source_.template prepare<V, std::conditional_t<(sizeof(T) > 8), wide_format, void>>(
          work, values, false);
    if constexpr (any_lanes<V>) {
      if (has_sink) sink_.template prepare<V>(work, is_stored ? work.tensors[0] : values, true);
      if (!work.fold.reduces) return choose_rows<V>();
    }
    if (is_stored) return;
    reduction_.kernels = kernels_of<T>();
    if (!small_code && std::same_as<T, float> && join_of(work.fold.reduction) == join::sum)
      choose_sums();
  }

  // Wider integers than a data_type has are given as bool, whose size is then put right.
  template <class T>
  static constexpr data_type tile_type = std::same_as<T, float>          ? data_type::float32
                                         : std::same_as<T, double>       ? data_type::float64
                                         : std::same_as<T, std::int32_t> ? data_type::int32
                                         : std::same_as<T, std::int64_t> ? data_type::int64
                                                                         : data_type::boolean;

  template <class T, reduce_op How = reduce_op::sum>
  [[nodiscard]] const reduction_kernels* kernels_of() const noexcept {
    if constexpr (How != reduce_op::argmin) {
      if (How != work.fold.reduction) return kernels_of<T, reduce_op{static_cast<int>(How) + 1}>();
    }
    return kernels_for<B, T, How>(work.value_bits, work.folded.length);
  }

  // Says whether there are any; see folds_stored.
  bool choose_stored_kernels() noexcept {
    if constexpr (B::width > 1) {
      const job_tensor& in = work.tensors[0];
      if (!work.fold.reduces || work.link_count != 0 || in.scaled == scheme::per_axis ||
          !folds_stored<B>(work.fold.reduction, work.how.kind) || !keeps_order(in.lowered())) {
        return false;
      }
      reduction_.kernels =
          visit_type(in.type, [&]<class T>(std::type_identity<T>) -> const reduction_kernels* {
            if constexpr (stores_narrow_integers<plain<T>>) return kernels_of<T>();
            return nullptr;
          });
    }
    return reduction_.kernels != nullptr;
  }

  template <class V, row_op How = row_op::softmax>
  void choose_rows() noexcept {
    if (How == work.fold.row) rows_ = &row_kernels_of<rows_on<V, How, weights_of(How), true>>;
    if constexpr (How != row_op::layer_norm) choose_rows<V, row_op{static_cast<int>(How) + 1}>();
  }

  // The sums that models are full of skip the tile: of 16-bit floats and products with them, and
  // across, of quantized bytes.
  void choose_sums() noexcept {
    using V = floats<B>;
    const bool multiplies = work.link_count == 1 && work.links[0].is(binary_op::mul);
    const job_tensor& left = work.tensors[0];
    const data_type right = work.tensors[1].type;
    visit_type(left.type, [&]<class T>(std::type_identity<T>) {
      if constexpr (one_of<T, float, float16, bfloat16>) {
        if (work.link_count == 0) sums_ = source_sums_of<V, identity_op, plain<T>>();
        if (multiplies && right == left.type)
          sums_ = source_sums_of<V, mul_op, plain<T>, plain<T>>();
        if (multiplies && right == data_type::float32)
          sums_ = source_sums_of<V, mul_op, plain<T>, plain<float>>();
      } else if constexpr (one_of<T, std::int8_t, std::uint8_t> && B::width > 1) {
        if (work.link_count == 0 && left.scaled == scheme::per_tensor)
          sums_.across = &sum_across<V, term::value, quantized<T>>;
      }
    });
  }

  // Out of line, to keep its frame from under the arena.
  [[gnu::noinline]] status check(list_of<std::span<const std::byte>> in,
                                 list_of<std::span<std::byte>> out, const part& which,
                                 std::byte** starts) const {
    const status s = work.check_buffers(in, out, starts);
    return s.ok() ? which.status() : s;
  }

  [[gnu::noinline]] void run(std::byte** starts, const part& which, share rest,
                             status& found) const {
    // The tile stands between the source's tensors and the sink's. If it has a format at all, that
    // is the first input's.
    const int sources = work.chained_inputs;
    bound_composite source{source_.parts, work.links};
    bound_composite sink{sink_.parts, work.links};
    source.formats[sources] = sink.formats[0] = work.tensors[0].format();
    for (int i = 0; i < work.count(); ++i)
      (i < sources ? source.formats[i] : sink.formats[i - sources + 1]) = work.tensors[i].format();
    tile_maps ways{sources, source_.erased(source), sink_.erased(sink), sums_,
                   B::width == 1 ? 0 : 1280};
    if (has_direct_rows_ && rows_ == nullptr && reduction_.is_direct(ways, direct_.columns()))
      return direct_.reduce(ways, reduction_.kernels->fold, starts, which);

    const job::lowered c{work};
    add_channel_starts(c, starts);
    const fold_call whole{c, work.folded, ways, starts, which, rest};
    const auto carry_out = [&](const fold_call& own) {
      if (rows_ == nullptr) return run_reduction<B>(own, reduction_);
      run_rows<B>(own, *rows_, work.fold.parameter);
    };
    if (!work.how.is_guarded || check_guarded_fold(whole, carry_out, found)) carry_out(whole);
  }

  assembled_map<B> source_;
  assembled_map<B> sink_;
  source_sums sums_;
  reduction reduction_{};
  const row_kernels* rows_ = nullptr;  // unless it reduces
  bool has_direct_rows_ = false;
  direct_rows<most_direct_tensors> direct_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
