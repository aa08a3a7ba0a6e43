// Validate, configure once, run often: on the caller's device buffers, or on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../runtime/functor.hpp"
#include "../runtime/job_kinds.hpp"
#include "../runtime/one_or_more.hpp"
#include "../runtime/profile_sink.hpp"
#include "../runtime/tensor_info.hpp"
#include "buffer.hpp"
#include "context.hpp"
#include "host/configured.hpp"

namespace lanewise::opencl::inline LANEWISE_ISA {

// What lw::validate says, and then what this device cannot do. It builds nothing.
template <detail::any_descriptor What = descriptor>
status validate(const context& device, const What& what, const one_or_more<tensor_info>& in,
                const one_or_more<tensor_info>& out) {
  const detail::kind_of<What>& given = what;
  detail::cl::source code;
  return detail::cl::prepare<detail::any_fold<What>>(
      *detail::cl::context_access::of(device),
      detail::cl::job_for(given, in.list(), out.list(), nullptr), nullptr, code);
}

// A handle that any number of threads may use. Making one builds its program, unless the context
// has it already. It keeps no reference to its arguments, bar the profiler.
class workload {
  using infos = one_or_more<tensor_info>;
  using state = detail::cl::configured;

 public:
  // Braces stand for a plain descriptor. Those of gather, scatter, top_k and cumsum are refused, as
  // a queue cannot report a bad index before it writes.
  template <detail::any_descriptor What = descriptor>
  workload(const context& device, const What& what, const infos& in, const infos& out,
           const profiling& profile = {}) {
    const detail::kind_of<What>& given = what;
    shared_ = std::make_shared<state>(device, given, std::nullopt, in.list(), out.list(), profile);
  }

  // Only as a descriptor does `where` copy bits.
  template <std::same_as<detail::where_op> Where>
    requires detail::typed_op<Where>
  workload(const context& device, const Where& /*where*/, const infos& in, const infos& out,
           const profiling& profile = {})
      : workload(device, where_descriptor{}, in, out, profile) {}

  // From a typed op, a `|` chain or a generic lambda.
  template <detail::typed_op Op>
  workload(const context& device, const Op& op, const infos& in, const infos& out,
           const profiling& profile = {})
      : workload(device, descriptor{}, op, in, out, profile) {}

  // The same, after a descriptor's slice and ops. The op takes their result, and then the inputs
  // that they leave.
  template <detail::typed_op Op>
  workload(const context& device, const descriptor& first, const Op& op, const infos& in,
           const infos& out, const profiling& profile = {})
      : shared_{std::make_shared<state>(device, first, detail::cl::recordable_functor{&op},
                                        in.list(), out.list(), profile)} {}

  // Moving copies, so that no workload is ever empty.
  workload(const workload&) = default;
  workload& operator=(const workload&) = default;
  ~workload() = default;

  [[nodiscard]] const lanewise::status& status() const noexcept { return shared_->error(); }
  [[nodiscard]] std::uint64_t id() const noexcept { return shared_->id(); }

  // The least that each buffer must hold; 0 if the status is an error, or there is no such tensor.
  [[nodiscard]] std::size_t input_bytes() const { return input_bytes(0); }
  [[nodiscard]] std::size_t output_bytes() const { return output_bytes(0); }
  [[nodiscard]] std::size_t input_bytes(int index) const {
    return shared_->buffer_bytes(true, index);
  }
  [[nodiscard]] std::size_t output_bytes(int index) const {
    return shared_->buffer_bytes(false, index);
  }

  // Puts the work in the context's queue, behind the events in `wait`, and returns at once. If
  // `done` is not null it gets an event that the caller must release, or null on an error.
  lanewise::status enqueue(const one_or_more<buffer>& in, const one_or_more<buffer>& out,
                           std::span<const cl_event> wait = {}, cl_event* done = nullptr) const {
    return detail::cl::hand_out(shared_->enqueue(in.list(), out.list(), wait, done),
                                shared_->queue(), done);
  }

  // Uploads, runs, downloads and waits.
  lanewise::status execute(const one_or_more<std::span<const std::byte>>& in,
                           const one_or_more<std::span<std::byte>>& out) const {
    return shared_->execute(in.list(), out.list());
  }

 private:
  std::shared_ptr<const state> shared_;
};

}  // namespace lanewise::opencl::inline LANEWISE_ISA
