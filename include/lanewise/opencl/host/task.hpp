// A built program with its numbers and per-axis scales: all that a call needs on the device but its
// tensors, whichever interface made it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "../../call/call.hpp"
#include "../../call/plan.hpp"
#include "../../core/config.hpp"
#include "../../core/layout.hpp"
#include "../../core/quantization.hpp"
#include "../../core/status.hpp"
#include "../../runtime/profile_sink.hpp"
#include "../buffer.hpp"
#include "../context.hpp"
#include "../kernels/fold_launch.hpp"
#include "../kernels/launch.hpp"
#include "../record/source.hpp"
#include "api.hpp"
#include "program.hpp"
#include "timeline.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// The elements from the lowest of a layout to its highest, gaps included.
inline std::int64_t span_of(const layout& places) {
  if (places.elements == 0) return 0;
  const offset_range reach = offsets_of(places);
  return reach.high - reach.low + 1;
}

// What a device may lack for a call that is valid.
inline status check_device(const opencl::device_info& device, const source& code, const call& c) {
  if (code.uses_double && !device.has_double) {
    return {errc::unsupported,
            "{} lacks cl_khr_fp64, and this call computes in float64, as those do that have a "
            "double, or are not exact on integers of 32 or 64 bits",
            lasting(device.name)};
  }
  if (code.argument_bytes > device.max_argument_bytes) {
    return {errc::unsupported,
            "the op's {} numbers make {} bytes of kernel arguments, above the device's limit of {}",
            code.numbers.size(), code.argument_bytes, device.max_argument_bytes};
  }
  for (int i = c.count() - 1; i >= 0 && c.result().elements != 0; --i) {
    const tensor& t = c.tensors[i];
    const auto bytes =
        static_cast<std::uint64_t>(lesser(span_of(*t.where), t.where->elements) * t.element_size);
    if (bytes <= device.max_buffer_bytes) continue;
    return {errc::unsupported, "the {} needs a buffer of {} bytes, above the device's limit of {}",
            c.name(i), bytes, device.max_buffer_bytes};
  }
  if (c.result().elements == 0) return {};
  return code.folds ? fold_launch_list{c, *code.folds, code.shapes}.check()
                    : check_walk(plan_for<>{c});
}

// Buffers of our own, which last as long as this object or the commands that use them.
class own_buffers {
 public:
  explicit own_buffers(const connection& device) : context_{device.context.get()} {}

  // Room for a layout as it lies, gaps included. If `start` is not null, it addresses the host's
  // element whose indices are all 0, and the buffer gets a copy.
  status add(const layout& places, std::int64_t size, const std::byte* start, place& result) {
    const std::int64_t below = -offsets_of(places).low * size;
    const cl_mem_flags flags =
        start != nullptr ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    cl_int code = CL_SUCCESS;
    buffers_.emplace_back(
        clCreateBuffer(context_, flags, static_cast<std::size_t>(span_of(places) * size),
                       start != nullptr ? const_cast<std::byte*>(start - below) : nullptr, &code));
    result = {buffers_.back().get(), below};
    return check(code, "clCreateBuffer");
  }

 private:
  cl_context context_;
  std::vector<owned<cl_mem>> buffers_;
};

class task {
 public:
  // The call has results, and has passed check_device. Nothing is borrowed but the device.
  task(connection& device, const source& code, const call& c, const reporter& to)
      : device_{device}, numbers_{code.numbers}, folds_{code.folds}, buffers_{device} {
    error_ = device.programs.get(code, to, program_);
    if (!error_.ok()) return;
    shapes_ = program_->fitted(code.shapes);
    error_ = upload_other_operands(c);
  }

  [[nodiscard]] const status& error() const { return error_; }
  [[nodiscard]] const connection& device() const { return device_; }

  // The call may differ from the constructor's in its tensors' strides. If `events` is not null, it
  // gets those of the run.
  status enqueue(const call& c, const place* tensors, std::span<const cl_event> wait,
                 run_events* events) const {
    const auto count = static_cast<std::size_t>(scales_operand(c, c.count()));
    cl_mem memories[max_operands + 1]{};
    std::int64_t first_bytes[max_operands];
    operand_set aligned = 0;
    for (int i = 0; i < static_cast<int>(count); ++i) {
      const place& at = i < c.count() ? tensors[i] : others_[i - c.count()];
      memories[i] = at.memory;
      first_bytes[i] = at.first_byte;
      aligned |= operand_set{at.is_aligned} << i;
    }
    const auto run = [&](const auto& cut) {
      // Runs on a queue that is out of order may overlap, so each needs scratch memory of its own.
      scratch_buffer own;
      scratch_buffer& scratch =
          device_.is_in_order && cut.scratch_bytes() != 0 ? device_.scratch : own;
      const std::lock_guard lock{scratch.guard};
      const status s = scratch.reserve(device_.context.get(), cut.scratch_bytes());
      memories[count] = scratch.memory.get();
      return s.ok() ? enqueue(cut.all(), {memories, count + 1}, wait, events) : s;
    };
    if (!folds_) return run(launch_list{placed(plan_for<>{c}, first_bytes), shapes_, aligned});

    fold_launch_list cut{c, *folds_, shapes_};
    if (const status s = cut.check(); !s.ok()) return s;
    cut.place(first_bytes, aligned);
    return run(cut);
  }

 private:
  // Each launch follows the one before, so that the last event stands for all. On a queue that is
  // out of order, that takes an event for each.
  status enqueue(std::span<const launch> launches, std::span<const cl_mem> memories,
                 std::span<const cl_event> wait, run_events* events) const {
    run_events made;
    cl_event previous = nullptr;
    for (const launch& next : launches) {
      const bool is_last = &next == &launches.back();
      const bool wants_event = (!device_.is_in_order && !is_last) ||
                               (events != nullptr && (is_last || &next == &launches.front()));
      cl_event done = nullptr;
      const status s = program_->enqueue(device_.queue.get(), next, memories, numbers_, wait,
                                         wants_event ? &done : nullptr);
      if (!s.ok()) return s;
      if (!made.first) made.first = std::move(made.last);
      made.last.reset(done);
      previous = done;
      wait = {&previous, device_.is_in_order ? 0U : 1U};
    }
    if (events != nullptr) *events = std::move(made);
    return {};
  }

  // The operands after the tensors, which are scales and zero points, go up once and as they lie.
  status upload_other_operands(const call& c) {
    std::byte* starts[max_operands];
    add_channel_starts(c, starts);
    status s;
    for (int i = 0; i < c.count() && s.ok(); ++i) {
      const channel_map* const map = c.tensors[i].channels;
      if (map == nullptr || c.tensors[i].where->elements == 0) continue;
      const shape count{channel_count(*map, c.tensors[i].where->extents)};
      const auto add = [&](int operand, std::int64_t step) {
        return buffers_.add({count, strides{step}}, 4, starts[operand],
                            others_[operand - c.count()]);
      };
      s = add(scales_operand(c, i), map->step);
      if (s.ok()) s = add(scales_operand(c, i) + 1, map->zero_points == nullptr ? 0 : map->step);
    }
    return s;
  }

  connection& device_;
  status error_;
  const program* program_ = nullptr;
  std::vector<std::uint32_t> numbers_;
  std::optional<fold_facts> folds_;
  kernel_shapes shapes_{};
  own_buffers buffers_;
  place others_[max_operands - max_tensors]{};
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
