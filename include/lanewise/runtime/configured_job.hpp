// All that a CPU workload prepares once, and how it runs from that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>

#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../engine/plan.hpp"
#include "../engine/run.hpp"
#include "../engine/table.hpp"
#include "job.hpp"
#include "profile_sink.hpp"
#include "program.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class B>
class configured_job {
 public:
  job work;

  // Leaves the rest for prepare, so that there is time to give the job its own per-axis arrays.
  configured_job(const descriptor& what, const tensor_info& in, const tensor_info& out) noexcept
      : work{what, in, out} {}

  void prepare() noexcept {
    new (&plan_) plan{work.in.as_operand(), work.out.as_operand()};
    if (work.how == method::copy || work.elements() == 0) return;
    program_.assemble(work);
    const bool per_axis = work.in.scaled == scheme::per_axis || work.out.scaled == scheme::per_axis;
    one_row_ = !per_axis && work.in.where.dense && work.out.where.dense &&
               work.elements() < prefetch_threshold / (plan_.in_size + plan_.out_size);
    // Results wider than a byte are looked up one by one, which vectors of float32 outrun.
    uses_table_ = work.in.element_size == 1 && !per_axis && work.how != method::logical &&
                  (work.out.element_size == 1 || B::width == 1 || work.how == method::doubles);
    if (uses_table_) {
      typename program<B>::state state;
      fill_table(program_.erased(work, state), table_);
    }
  }

  static status execute(const std::byte* storage, const reporter& report,
                        std::span<const std::byte> in, std::span<std::byte> out,
                        const part& which) {
    const auto& self = *std::launder(reinterpret_cast<const configured_job*>(storage));
    if (!self.work.plainly_accepts(in, out) || which.index < 0 || which.index >= which.count)
        [[unlikely]] {
      status s = self.work.check_buffers(in, out);
      s.update(which.status());
      if (!s.ok()) return s;
    }
    if (report.sink != nullptr) [[unlikely]] {
      self.run_reported(report, in.data(), out.data(), which);
    } else {
      self.run(in.data(), out.data(), which);
    }
    return {};
  }

 private:
  [[gnu::noinline]] void run(const std::byte* in, std::byte* out, const part& which) const {
    if (work.elements() == 0) return;
    in += work.in.offset * work.in.element_size;
    out += work.out.offset * work.out.element_size;
    if (work.how == method::copy) return run_copy<B>(plan_, in, out, which);
    typename program<B>::state state;
    const kernel k = uses_table_ ? table() : program_.erased(work, state);
    if (one_row_ && which.count == 1) return run_short_row(k, in, out, work.elements());
    run_kernel<B>(plan_, k, in, out, {work.in.channels_or_null(), work.out.channels_or_null()},
                  which);
  }

  [[gnu::noinline]] void run_reported(const reporter& report, const std::byte* in, std::byte* out,
                                      const part& which) const {
    const std::int64_t count =
        share_of(plan_, out + work.out.offset * work.out.element_size, which).count;
    const scoped_event event{report, event_kind::execute,
                             static_cast<std::uint64_t>(count) *
                                 static_cast<std::uint64_t>(plan_.in_size + plan_.out_size),
                             which};
    run(in, out, which);
  }

  [[nodiscard]] kernel table() const noexcept {
    switch (work.out.element_size) {
      case 1:
        return table_kernel<B, 1>(table_);
      case 2:
        return table_kernel<B, 2>(table_);
      case 4:
        return table_kernel<B, 4>(table_);
      default:
        return table_kernel<B, 8>(table_);
    }
  }

  union {
    plan plan_;
  };
  program<B> program_;
  bool one_row_ = false;  // small and dense
  bool uses_table_ = false;
  std::byte table_[256 * sizeof(double)];
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
