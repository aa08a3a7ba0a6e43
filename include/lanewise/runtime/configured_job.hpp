// All that an elementwise CPU workload prepares once, and how it runs from that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>

#include "../call/boxes.hpp"
#include "../call/plan.hpp"
#include "../call/small_call.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/stack.hpp"
#include "../core/status.hpp"
#include "../lanes/upper_halves.hpp"
#include "../map/copy_walk.hpp"
#include "../map/single_pass.hpp"
#include "../map/table.hpp"
#include "../map/walk.hpp"
#include "assembler.hpp"
#include "composite.hpp"
#include "job.hpp"
#include "list_of.hpp"
#include "profile_sink.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class B>
class configured_job {
  using input_buffers = list_of<std::span<const std::byte>>;
  using output_buffers = list_of<std::span<std::byte>>;

 public:
  job work;

  // Leaves the rest for prepare, so that there is time to give the job its own per-axis arrays.
  configured_job(const descriptor& what, list_of<tensor_info> in, list_of<tensor_info> out,
                 const functor_facts* functor) noexcept
      : work{what, in, out, functor} {}

  // add_ops(assembler) is called with one for the job's kind of values.
  template <class AddOps>
  void prepare(const AddOps& add_ops) noexcept {
    const upper_halves_guard guard;
    if (work.elements() == 0) return;
    if (!copies()) {
      const auto step = elementwise_step::of(work);
      new (&composite_) composite;
      visit_values<B>(work.how, [&]<class V>(std::type_identity<V>) {
        add_ops(assembler<B, V>{step, composite_});
      });
    }
    choose_shortcuts();
  }

  static status execute(const std::byte* storage, const reporter& report, input_buffers in,
                        output_buffers out, const part& which) {
    const upper_halves_guard guard;
    const auto& self = *std::launder(reinterpret_cast<const configured_job*>(storage));
    if (report.sink == nullptr && self.try_small(in, out, which)) return {};
    return self.check_and_run(report, in, out, which);
  }

 private:
  [[nodiscard]] LANEWISE_FOLDS bool copies() const noexcept {
    return work.how.kind == lane_kind::none;
  }

  void choose_shortcuts() noexcept {
    const job::lowered c{work};
    const std::int64_t out_size = work.tensors[1].element_size;
    if (!copies() && prefers_table(c.operands(), work.tensors[0].element_size, out_size,
                                   composite_.traits.block > 1)) {
      const composite stages = composite_;  // the table takes its place
      const bound_composite bound = bind(stages, 2);
      const kernel k = bound.erased<B>();
      new (&table_) result_table<B, sizeof(double)>;
      if (out_size == 1) table_.template fill<1>(k, work.elements());
      if (out_size == 2) table_.template fill<2>(k, INT64_MAX);
      if (out_size == 4) table_.template fill<4>(k, INT64_MAX);
      if (out_size == 8) table_.template fill<8>(k, INT64_MAX);
      uses_table_ = true;
    }
    if (c.operands() != c.count() || work.how.is_guarded || work.watched != 0) return;
    if (!small_.find_row(c) && !small_.find(c)) return;
    is_small_ =
        copies() || is_single_pass(small_, uses_table_ ? table_.erased() : composite_.traits,
                                   work.inputs, work.count(), false, classes_);
  }

  [[nodiscard]] LANEWISE_FOLDS bound_composite bind(const composite& stages,
                                                    int tensors) const noexcept {
    bound_composite bound{stages, work.links};
    for (int i = 0; i < tensors; ++i) bound.formats[i] = work.tensors[i].format();
    return bound;
  }

  // Runs a small call, unless its buffers are not plainly right, and says whether it did.
  LANEWISE_FOLDS bool try_small(input_buffers in, output_buffers out, const part& which) const {
    if (!is_small_ || !which.is_whole() || in.size() != static_cast<std::size_t>(work.inputs) ||
        out.size() != static_cast<std::size_t>(work.outputs)) {
      return false;
    }
    // With the commonest numbers of tensors known, the loops over them unroll.
    return work.count() == 2                       ? run_small<1>(in, out)
           : work.count() == 3 && work.inputs == 2 ? run_small<2>(in, out)
                                                   : run_small<0>(in, out);
  }

  template <int KnownInputs>
  [[gnu::noinline, gnu::flatten]] bool run_small(input_buffers in, output_buffers out) const {
    const int inputs = KnownInputs != 0 ? KnownInputs : work.inputs;
    const int count = KnownInputs != 0 ? KnownInputs + 1 : work.count();
    std::byte* starts[max_tensors];
    for (int i = 0; i < count; ++i) {
      const std::span<const std::byte> buffer = i < inputs ? in[i] : out[i - inputs];
      if (!work.tensors[i].fits(buffer.data(), buffer.size())) return false;
      starts[i] = const_cast<std::byte*>(buffer.data()) + work.tensors[i].first_byte();
    }
    if (KnownInputs == 1 && copies()) return copy_small<B, all_sizes>(small_, starts);
    bool in_place = false;
    if (!small_.suits(starts, inputs, count, in_place)) return false;
    const bound_composite bound = bind(composite_, count);
    const kernel k = uses_table_ ? table_.erased() : bound.erased<B>();
    run_single_pass<B>(small_, classes_, k, starts, inputs, count, in_place);
    return true;
  }

  [[gnu::noinline]] status check_and_run(const reporter& report, input_buffers in,
                                         output_buffers out, const part& which) const {
    std::byte* starts[max_operands];
    if (const status s = work.check_buffers(in, out, starts); !s.ok()) return s;
    if (const status s = which.status(); !s.ok()) return s;
    const job::lowered c{work};
    auto* const room = LANEWISE_STACK_ARRAY(plan::operand, c.operands());
    const plan p{room, c};
    const share own = share_of(p, starts[c.inputs], which);
    const std::uint64_t bytes = report.sink == nullptr ? 0 : work.bytes_moved(own.count);
    const scoped_event event{report, event_kind::execute, bytes, which};
    if (p.elements == 0 || (report.sink != nullptr && try_small(in, out, which))) return {};
    if (copies()) {
      run_copy<B>(p, starts, own);
      return {};
    }
    add_channel_starts(c, starts);
    const bound_composite bound = bind(composite_, c.count());
    kernel k = uses_table_ ? table_.erased() : bound.erased<B>();
    if (work.how.is_guarded) {
      if (const status s = check_guarded(c, p, k, starts, own, &run_kernel<B>); !s.ok()) return s;
    }
    if (work.watched != 0) {
      dry_run dry{nullptr, {}};
      k.dry = &dry;
      run_kernel<B>(p, k, starts, own);
      if (!dry.found.ok()) return dry.found;
      k.dry = nullptr;
    }
    run_kernel<B>(p, k, starts, own);
    return {};
  }

  bool uses_table_ = false;
  bool is_small_ = false;  // only then do the next two hold anything
  row_classes classes_;
  small_call<max_tensors> small_;
  union {
    composite composite_;
    result_table<B, sizeof(double)> table_;
  };
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
