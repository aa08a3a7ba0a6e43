// A program, its arguments and a plan: all that is needed to run, whichever interface made them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/quantization.hpp"
#include "../core/status.hpp"
#include "../engine/plan.hpp"
#include "../runtime/profile_sink.hpp"
#include "api.hpp"
#include "context.hpp"
#include "launch.hpp"
#include "program.hpp"
#include "source.hpp"
#include "timeline.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// The bytes from the lowest element of a side that is not empty to the end of its highest.
inline std::int64_t span_bytes(const operand& side) {
  const offset_range reach = offsets_of(*side.where);
  return (reach.high - reach.low + 1) * side.element_size;
}

inline status check_device(const opencl::device_info& device, const source& code, const operand& in,
                           const operand& out) {
  if (code.uses_double && !device.has_double) {
    return {errc::unsupported, "{} cannot compute in float64: it lacks cl_khr_fp64",
            lasting(device.name)};
  }
  if (const std::size_t bytes = kernel_arguments{{}, {}, {}, code.numbers}.bytes();
      bytes > device.max_argument_bytes) {
    return {errc::unsupported,
            "the op's {} numbers make {} bytes of kernel arguments, above the device's limit of {}",
            code.numbers.size(), bytes, device.max_argument_bytes};
  }
  const std::int64_t elements = out.where->elements;
  if (elements == 0) return {};
  const std::int64_t read = lesser(span_bytes(in) / in.element_size, elements) * in.element_size;
  const std::int64_t written = elements * out.element_size;
  const auto largest = static_cast<std::uint64_t>((std::max)(read, written));
  if (largest <= device.max_buffer_bytes) return {};
  return {errc::unsupported, "the {} needs a buffer of {} bytes, above the device's limit of {}",
          read > written ? "input" : "output", largest, device.max_buffer_bytes};
}

inline status create_buffer(const connection& device, cl_mem_flags flags, std::int64_t bytes,
                            const void* content, owned<cl_mem>& result) {
  if (content != nullptr) flags |= CL_MEM_COPY_HOST_PTR;
  cl_int code = CL_SUCCESS;
  result.reset(clCreateBuffer(device.context.get(), flags, static_cast<std::size_t>(bytes),
                              const_cast<void*>(content), &code));
  return check(code, "clCreateBuffer");
}

class task {
 public:
  // The operands are not empty, and have passed check_device. Nothing is borrowed but the device.
  task(connection& device, const source& code, const operand& in, const operand& out,
       const reporter& to)
      : device_{device}, numbers_{code.numbers}, width_{code.wide.width}, order_{in, out} {
    error_ = device.programs.get(code, to, program_);
    if (error_.ok() && (in.channels != nullptr || out.channels != nullptr)) {
      error_ = upload_channels(in, out);
    }
  }

  [[nodiscard]] const status& error() const { return error_; }
  [[nodiscard]] const connection& device() const { return device_; }

  // It counts from the elements whose indices are all 0.
  [[nodiscard]] const plan& order() const { return order_; }

  // `p` is order(), changed to count from the starts of the buffers. If `events` is not null, it
  // gets those of the run.
  status enqueue(const plan& p, cl_mem in, cl_mem out, bool vector_aligned,
                 std::span<const cl_event> wait, run_events* events) const {
    const launch_list launches{p, vector_aligned ? width_ : 1};
    const bool wants_events = events != nullptr || launches.all().size() > 1;
    run_events made;
    cl_event previous = nullptr;
    for (const launch& next : launches.all()) {
      cl_event done = nullptr;
      const status s =
          program_->enqueue(device_.queue.get(), next, {in, out, channels_.get(), numbers_}, wait,
                            wants_events ? &done : nullptr);
      if (!s.ok()) return s;
      if (!made.first) made.first = std::move(made.last);
      made.last.reset(done);
      // Each launch waits for the one before, so that the last event stands for all on any queue.
      previous = done;
      wait = {&previous, 1};
    }
    if (events != nullptr) *events = std::move(made);
    return {};
  }

 private:
  // One table of scales and zero points: the input's channels, then the output's.
  status upload_channels(operand in, operand out) {
    std::vector<std::uint32_t> table;
    const auto add = [&](operand& side, channel_map& packed) {
      if (side.channels == nullptr) return;
      for (std::int64_t i = 0; i < channel_count(*side.channels, side.where->extents); ++i) {
        const quantization q = side.channels->at(i);
        table.push_back(std::bit_cast<std::uint32_t>(q.scale));
        table.push_back(static_cast<std::uint32_t>(q.zero_point));
      }
      packed = *side.channels;
      packed.step = 1;
      side.channels = &packed;
    };
    channel_map packed[2];
    add(in, packed[0]);
    const auto first_of_output = static_cast<std::int64_t>(table.size() / 2);
    add(out, packed[1]);
    order_ = plan{in, out};
    order_.origin.out_channel += first_of_output;
    return create_buffer(device_, CL_MEM_READ_ONLY, 4 * std::ssize(table), table.data(), channels_);
  }

  connection& device_;
  status error_;
  const program* program_ = nullptr;
  std::vector<std::uint32_t> numbers_;
  std::int64_t width_;
  plan order_;
  owned<cl_mem> channels_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
