// All that a CPU workload prepares once, and how it runs from that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>

#include "../call/plan.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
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
 public:
  job work;

  // Leaves the rest for prepare, so that there is time to give the job its own per-axis arrays.
  configured_job(const descriptor& what, list_of<tensor_info> in, list_of<tensor_info> out,
                 const functor_facts* functor) noexcept
      : work{what, in, out, functor} {}

  // add_ops(assembler) is called with one for the job's kind of values.
  template <class AddOps>
  void prepare(const AddOps& add_ops) noexcept {
    new (&plan_) plan{job::lowered{work}};
    if (work.how.kind == lane_kind::none || work.elements() == 0) return;
    visit_values<B>(work.how, [&]<class V>(std::type_identity<V>) {
      new (&composite_) composite<B>{plan_, sizeof(typename slot_format<V>::type::storage)};
      add_ops(assembler<B, V>{work, composite_});
    });
    walk_ = walk_for<B>(plan_);
    choose_shortcuts();
  }

  static status execute(const std::byte* storage, const reporter& report,
                        list_of<std::span<const std::byte>> in, list_of<std::span<std::byte>> out,
                        const part& which) {
    const auto& self = *std::launder(reinterpret_cast<const configured_job*>(storage));
    if (self.one_row_ && which.count == 1 && which.index == 0 && report.sink == nullptr) {
      if (self.plan_.tensors == 2 ? self.template run_row<1>(in, out)
                                  : self.template run_row<2>(in, out))
        return {};
    }
    return self.check_and_run(report, in, out, which);
  }

 private:
  [[gnu::noinline]] status check_and_run(const reporter& report,
                                         list_of<std::span<const std::byte>> in,
                                         list_of<std::span<std::byte>> out,
                                         const part& which) const {
    std::byte* starts[max_operands];
    if (const status s = work.check_buffers(in, out, starts); !s.ok()) return s;
    if (which.index < 0 || which.index >= which.count) return which.status();
    return report.sink != nullptr ? run_reported(report, starts, which) : run_plan(starts, which);
  }

  void choose_shortcuts() noexcept {
    one_row_ = !work.how.is_guarded && plan_.count == plan_.inputs + 1 && plan_.inputs <= 2 &&
               work.elements() < prefetch_threshold / plan_.element_bytes();
    for (int i = 0; i < plan_.tensors; ++i) {
      sizes_[i] = plan_.operands[i].size;
      one_row_ = one_row_ && plan_.is_dense(i) && plan_.operands[i].origin == 0;
    }
    const void* formats[max_tensors];
    const kernel k = computing_kernel(formats);
    uses_table_ = prefers_table(plan_.count, sizes_[0], sizes_[1], k.block > 1);
    if (!uses_table_) return;
    switch (sizes_[1]) {
      case 1:
        return table_.template fill<1>(k, work.elements());
      case 2:
        return table_.template fill<2>(k, INT64_MAX);
      case 4:
        return table_.template fill<4>(k, INT64_MAX);
      default:
        return table_.template fill<8>(k, INT64_MAX);
    }
  }

  LANEWISE_FOLDS kernel computing_kernel(const void** formats) const noexcept {
    for (int i = 0; i < work.count(); ++i) formats[i] = work.tensors[i].format();
    return composite_.erased(formats);
  }

  // The shortcut for a small call, whose checks would otherwise cost as much as its work. It
  // declines unless the buffers are plainly right: each is apart from the output, or in its very
  // place.
  template <int Inputs>
  LANEWISE_FOLDS bool run_row(list_of<std::span<const std::byte>> in,
                              list_of<std::span<std::byte>> out) const {
    if (in.size() != Inputs || out.size() != 1) return false;
    std::byte* starts[std::size_t{Inputs + 1}];
#pragma GCC unroll 3
    for (int i = Inputs; i >= 0; --i) {
      const job_tensor& t = work.tensors[i];
      const std::span<const std::byte> buffer = i < Inputs ? in[i] : out[0];
      if (!t.fits(buffer.data(), buffer.size())) return false;
      starts[i] = const_cast<std::byte*>(buffer.data()) + t.first_byte();
      if (i == Inputs && !t.is_aligned(starts[i])) return false;
      if (i == Inputs) continue;
      const std::int64_t distance = distance_between(starts[i], starts[Inputs]);
      if (!are_apart_or_in_place(distance, plan_.elements, sizes_[i], sizes_[Inputs])) return false;
    }
    run_as_row(starts, Inputs);
    return true;
  }

  LANEWISE_FOLDS void run_as_row(std::byte* const* starts, int inputs) const {
    const void* const formats[] = {&work.tensors[0].whole, &work.tensors[1].whole,
                                   &work.tensors[2].whole};
    const kernel k = uses_table_ ? table_.erased() : composite_.erased(formats);
    alignas(64) std::byte scratch[std::size_t{scratch_bytes<B>(3 * sizeof(double)) + 1}];
    const bool in_place = is_in_place(starts, inputs, inputs + 1);
    row_runner<B>{
        k, sizes_, inputs + 1, inputs, inputs + 1, in_place, scratch}({starts, plan_.elements});
  }

  [[gnu::noinline]] status run_plan(std::byte** starts, const part& which) const {
    if (work.elements() == 0) return {};
    const share own = share_of(plan_, starts[work.inputs], which);
    if (work.how.kind == lane_kind::none) {
      run_copy<B>(plan_, starts, own);
      return {};
    }
    if (plan_.count != plan_.tensors) add_channel_starts(job::lowered{work}, starts);
    const void* formats[max_tensors];
    const kernel k = uses_table_ ? table_.erased() : computing_kernel(formats);
    if (work.how.is_guarded) {
      const status s = check_guarded(job::lowered{work}, plan_, k, starts, own, walk_);
      if (!s.ok()) return s;
    }
    walk_(plan_, k, starts, own);
    return {};
  }

  [[gnu::noinline]] status run_reported(const reporter& report, std::byte** starts,
                                        const part& which) const {
    const std::int64_t count = share_of(plan_, starts[work.inputs], which).count;
    const scoped_event event{report, event_kind::execute, work.bytes_moved(count), which};
    if (!one_row_ || which.count != 1) return run_plan(starts, which);
    run_as_row(starts, work.inputs);
    return {};
  }

  bool one_row_ = false;  // small and dense, with one or two inputs and one output
  bool uses_table_ = false;
  walk_function walk_ = nullptr;
  std::int64_t sizes_[max_tensors];
  union {
    plan plan_;
  };
  union {
    composite<B> composite_;
  };
  result_table<B, sizeof(double)> table_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
